"""`warraq transcribe`."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from warraq_cli.corpus import run_corpus, weights_of
from warraq_cli.failures import Refusal
from warraq_cli.options import Greedy, Language, Model, Overwrite, Reading, Running, grouped
from warraq_cli.terminal import check_output, check_sources, emit, say

Format = Literal["txt", "srt", "vtt", "json", "eaf", "textgrid"]
_SUFFIXES = {kind: f".{kind}" for kind in Format.__args__} | {"textgrid": ".TextGrid"}  # type: ignore[attr-defined]


@grouped
def transcribe(
    audio: Annotated[list[str], Argument(help="Audio or video files, or a speech corpus.")],
    *,
    model: Model = None,
    language: Language = None,
    kind: Annotated[Format | None, Option("--format", help="By default from --output's suffix, or txt.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A file, or a folder for several.")] = None,
    overwrite: Overwrite = False,
    punctuator: Annotated[str | None, Option(help="A folder or Hub id, or none.")] = None,
    diacritizer: Annotated[str | None, Option(help="A folder or Hub id, or none.")] = None,
    greedy: Greedy = False,
    reading: Reading,
    running: Running,
) -> None:
    """Turn recordings into finished text. The default model is openai/whisper-small.

    Example: warraq transcribe interview.m4a --output interview.srt
    """
    check_sources(audio if len(audio) == 1 else [])  # one of several is reported beside those that work
    from warraq.corpora.speech import is_speech_corpus, read_speech_corpus

    stages = {"punctuator": punctuator, "diacritizer": diacritizer}
    options = {name: False if stage == "none" else stage for name, stage in stages.items()}
    options |= {"language": language, "greedy": greedy}

    def load() -> Any:
        from warraq.transcription.pipeline import TranscriptionPipeline

        return TranscriptionPipeline.load(model, **options, **running.pipeline_options())

    if not any(map(is_speech_corpus, audio)):
        named = output and next((name for name, end in _SUFFIXES.items() if end.lower() == output.suffix.lower()), None)
        targets = _targets(audio, kind or named or "txt", output, overwrite)
        return _transcribe_files(load(), targets, kind or named or "txt")
    if kind not in (None, "json"):
        raise Refusal(f"a corpus gives JSON lines; for {kind} files, name the recordings themselves")
    check_output(output, overwrite)
    rows, pipeline = read_speech_corpus(audio, reading.corpus_options(needs_text=False)), load()

    def work(batch: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [result if kind else {"text": result["text"]} for result in pipeline([row["audio"] for row in batch])]

    return run_corpus(rows, work, output, lambda: (weights_of(pipeline), options, kind))


def _targets(audio: list[str], kind: str, output: Path | None, overwrite: bool) -> list[tuple[str, Path | None]]:
    if output is None:
        if len(audio) > 1 and kind not in ("txt", "json"):
            raise Refusal(f"several {kind} files need a folder: give --output")
        return [(name, None) for name in audio]
    in_folder = output.is_dir() or len(audio) > 1
    if in_folder and not output.is_dir() and (output.exists() or output.suffix.lower()[1:] in _SUFFIXES):
        raise Refusal(f"several recordings need a folder, and {output} names a file")
    paths = [output / (Path(name).stem + _SUFFIXES[kind]) if in_folder else output for name in audio]
    writers = Counter(paths)
    for name, path in zip(audio, paths, strict=True):
        if writers[path] > 1:
            raise Refusal(f"two recordings would both be written to {path}")
        if path.exists() and Path(name).exists() and path.samefile(name):
            raise Refusal(f"{path} is the recording itself")
        check_output(path, overwrite)
    return list(zip(audio, paths, strict=True))


def _transcribe_files(pipeline: Any, targets: list[tuple[str, Path | None]], kind: str) -> None:
    from warraq_core.documents.transcripts import format_transcript
    from warraq_core.errors import InputError

    failed = 0
    for name, path in targets:
        try:
            emit([format_transcript(pipeline(name), kind, name)], path)
        except InputError as error:
            if len(targets) == 1:
                raise
            say(str(error))
            emit(["\n"] if path is None and kind == "txt" else [])  # line n stays the text of recording n
            failed += 1
    if failed:
        raise Refusal(f"{failed} of {len(targets)} recordings failed")
