"""`warraq transcribe`."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from warraq_cli.corpus import run_corpus
from warraq_cli.failures import Refusal
from warraq_cli.options import AllSound, Greedy, InputOptions, Language, Model, Overwrite, Running
from warraq_cli.outputs import check_output, check_outputs, check_suffix, names_folder, output_file
from warraq_cli.parsing import Argument, Option
from warraq_cli.terminal import check_sources, emit, say

Transcribe = Callable[[list[Any]], list[dict[str, Any]]]
Write = Callable[[dict[str, Any], str, str, Path], str]
Format = Literal["txt", "srt", "vtt", "json", "eaf", "textgrid"]
_SUFFIXES = {kind: f".{kind}" for kind in Format.__args__} | {"textgrid": ".TextGrid"}  # type: ignore[attr-defined]
_LIMITS_NEED_CUES = "--line-length, --lines and --reading-speed are for subtitles: --format srt or vtt"


def transcribe(
    audio: Annotated[list[str], Argument(help="Audio or video files, or a speech corpus.")],
    *,
    model: Model = None,
    language: Language = None,
    kind: Annotated[Format | None, Option("--format", help="By default from --output's suffix, or txt.")] = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="PATH", help="A file, or a folder for several.")
    ] = None,
    overwrite: Overwrite = False,
    punctuator: Annotated[str | None, Option(help="A folder or Hub id, or none.")] = None,
    diacritizer: Annotated[str | None, Option(help="large (the default), compact, a folder, a Hub id or none.")] = None,
    greedy: Greedy = False,
    vocabulary: Annotated[Path | None, Option(exists=True, help="Names and terms to listen for, one a line.")] = None,
    all_sound: AllSound = False,
    line_length: Annotated[int | None, Option(min=1, help="Characters in a subtitle's line; 42 by default.")] = None,
    lines: Annotated[int | None, Option(min=1, help="Lines in a subtitle; 2 by default.")] = None,
    reading_speed: Annotated[float | None, Option(min=1, help="Most characters a second in a subtitle.")] = None,
    reading: InputOptions,
    running: Running,
) -> None:
    """Turn recordings into finished text. The default model is openai/whisper-large-v3-turbo, a download of 1.6 GB.

    Example: warraq transcribe interview.m4a --output interview.srt
    """
    check_sources(audio if len(audio) == 1 else [])  # one of several is reported beside those that work
    from warraq_core.documents.corpus_kinds import TABLE_SUFFIXES, is_speech_corpus
    from warraq_core.documents.cueing import CueLimits
    from warraq_core.documents.transcripts import format_transcript
    from warraq_core.recognition.vocabulary import read_vocabulary

    inputs = [*audio, model, punctuator, diacritizer, vocabulary]
    stages = [False if stage == "none" else stage for stage in (punctuator, diacritizer)]
    models = running.models()

    options: dict[str, object] = {"language": language, "greedy": greedy, "detect_speech": False if all_sound else None}
    options |= {"vocabulary": read_vocabulary(vocabulary, reading.encoding)}

    limits = CueLimits(line_length or CueLimits.line_length, lines or CueLimits.lines, reading_speed)
    has_limits = any((line_length, lines, reading_speed))

    def load(recordings: Sequence[Any]) -> Transcribe:
        return models.transcriber(model, *stages).for_recordings(recordings, **options)

    # No table is a recording, and the corpus's reader says what one lacks.
    if not any(
        name.lower().endswith(TABLE_SUFFIXES) or is_speech_corpus(name, reading.audio_column, reading.encoding)
        for name in audio
    ):
        written, targets = _targets(audio, kind, output)
        if has_limits and written not in ("srt", "vtt"):
            raise Refusal(_LIMITS_NEED_CUES)
        check_outputs([path for _, path in targets if path], overwrite, inputs)
        return _transcribe_files(load(audio), targets, written, partial(format_transcript, limits=limits))
    if kind not in (None, "json"):
        raise Refusal(f"a corpus gives JSON lines; for {kind} files, name the recordings themselves")
    if has_limits:
        raise Refusal(_LIMITS_NEED_CUES)
    table = None if output is None else output_file(output)
    check_output(table, overwrite, inputs)
    check_suffix(table, ".jsonl", ".ndjson", what="JSON lines")
    from warraq.corpora.speech import read_speech_corpus

    rows = read_speech_corpus(audio, reading.corpus_options(needs_text=False))
    run = load(rows["audio"])

    def work(batch: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [result if kind else {"text": result["text"]} for result in run([row["audio"] for row in batch])]

    return run_corpus(rows, work, table, lambda: (models.opened, stages, options, kind))


def _targets(audio: list[str], kind: str | None, output: str | None) -> tuple[str, list[tuple[str, Path | None]]]:
    """The format to write, and each recording with its file."""
    if output is None:
        if len(audio) > 1 and kind not in (None, "txt", "json"):
            raise Refusal(f"several {kind} files need a folder: give --output")
        return kind or "txt", [(name, None) for name in audio]
    path = Path(output)
    by_suffix = {suffix.lower(): name for name, suffix in _SUFFIXES.items()} | {".jsonl": "json"}
    named = None if names_folder(output) else by_suffix.get(path.suffix.lower())
    kind = kind or named or "txt"
    if len(audio) == 1 and not names_folder(output):
        check_suffix(path, *(suffix for suffix, name in by_suffix.items() if name == kind), what=kind)
        return kind, [(audio[0], path)]
    if named or path.is_file():
        raise Refusal(f"the transcripts need a folder, and {output} names a file")
    paths = [path / (Path(name).stem + _SUFFIXES[kind]) for name in audio]
    for target, writers in Counter(each.resolve() for each in paths).items():
        if writers > 1:
            raise Refusal(f"two recordings would both be written to {target}")
    return kind, list(zip(audio, paths, strict=True))


def _transcribe_files(run: Transcribe, targets: list[tuple[str, Path | None]], kind: str, write: Write) -> None:
    from warraq_core.errors import InputError

    failed = 0
    for name, path in targets:
        try:
            emit([write(run([name])[0], kind, name, path.parent if path else Path())], path)
        except InputError as error:
            if len(targets) == 1:
                raise
            say(str(error))
            emit(["\n"] if path is None and kind == "txt" else [])  # line n stays the text of recording n
            failed += 1
    if failed:
        raise Refusal(f"{failed} of {len(targets)} recordings failed")
