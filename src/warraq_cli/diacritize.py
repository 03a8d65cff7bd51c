"""`warraq diacritize`."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from warraq_cli.corpus import json_lines, run_corpus
from warraq_cli.failures import Refusal
from warraq_cli.options import InputOptions, ModelNames, Output, Overwrite, Passes, Running, Text
from warraq_cli.outputs import check_output, check_suffix
from warraq_cli.parsing import Argument, Option
from warraq_cli.terminal import check_sources, emit, say

if TYPE_CHECKING:
    from warraq_core.diacritization.diacritizer import DiacritizationOptions
    from warraq_core.documents.document import Document

_FORMATS = (
    "json adds each word's confidence and time; ipa gives phonemes; html is a page for correcting the marks; "
    "ksaa is that task's submission."
)


def diacritize(
    file: Annotated[str | None, Argument(help="A document or a speech corpus. Standard input if left out.")] = None,
    *,
    text: Text = None,
    audio: Annotated[Path | None, Option(exists=True, dir_okay=False, help="A recording of the text.")] = None,
    models: ModelNames = None,
    passes: Passes = None,
    all_passes: Annotated[bool, Option("--all-passes", help="Never stop the passes early.")] = False,
    pausal: Annotated[bool, Option("--pausal", help="No ending before a pause.")] = False,
    no_endings: Annotated[bool, Option("--no-endings", help="No case endings at all.")] = False,
    lexicon: Annotated[Path | None, Option(exists=True, help="Vowelled names, one a line.")] = None,
    spell_numbers: Annotated[bool, Option("--spell-numbers", help="Write numbers and dates as words.")] = False,
    kind: Annotated[Literal["text", "json", "ipa", "html", "ksaa"], Option("--format", help=_FORMATS)] = "text",
    output: Output = None,
    overwrite: Overwrite = False,
    reading: InputOptions,
    running: Running,
) -> None:
    """Add Arabic vowel marks, listening to a recording if there is one.

    Example: warraq diacritize --text "كتب الطالب الدرس" --audio clip.mp3
    """
    if pausal and no_endings:
        raise Refusal("choose --pausal or --no-endings")
    check_sources([] if file is None or file == "-" else [file])
    from warraq_core.diacritization.diacritizer import DiacritizationOptions
    from warraq_core.diacritization.lexicon import parse_lexicon
    from warraq_core.documents.corpus_kinds import is_speech_corpus
    from warraq_core.documents.text import read_lines

    is_corpus = file is not None and is_speech_corpus(file, reading.audio_column, reading.encoding)
    if file is not None and is_corpus and kind != "ksaa" and reading.audio_column is None:
        is_corpus = not _is_transcript(Path(file), reading.encoding)
    rewrites = file if kind == "text" and not is_corpus and not spell_numbers else None
    check_output(output, overwrite, [file, audio, lexicon, *(models or ())], rewrites)
    if kind == "html":
        if is_corpus:
            raise Refusal("--format html needs a document, not a corpus")
        check_suffix(output, ".html", ".htm", what="a page")
    elif is_corpus:
        check_suffix(output, ".json" if kind == "ksaa" else ".jsonl", what="JSON" if kind == "ksaa" else "JSON lines")
    elif kind == "json":
        check_suffix(output, ".json", ".jsonl", what="JSON")
    options = DiacritizationOptions(
        endings="pausal" if pausal else "none" if no_endings else "all",
        lexicon=parse_lexicon(read_lines(lexicon, reading.encoding)) if lexicon else None,
        return_words=kind == "json",
        passes=passes,
        all_passes=all_passes,
        spell_numbers=spell_numbers,
        return_ipa=kind == "ipa",
        return_html=kind == "html",
        save_as=_saved_name(file) if kind == "html" else None,
    )
    if file is not None and is_corpus:
        if text is not None or audio is not None:
            raise Refusal("a corpus brings its own text and audio")
        from warraq.corpora.speech import read_speech_corpus

        rows = read_speech_corpus([file], reading.corpus_options())
        return _diacritize_corpus(running, models or [], rows, kind, output, options)
    if kind == "ksaa":
        raise Refusal("--format ksaa needs a corpus")
    from warraq_cli.documents import check_destination, emit_document, open_input
    from warraq_core.documents.kinds import BINARY
    from warraq_core.runtime.progress import track

    path, in_blocks = None if file is None else Path(file), audio is None and kind in ("text", "ipa")
    document = open_input(path, text, reading.encoding, reading.text_column, "blocks" if in_blocks else "whole")
    if kind in ("text", "ipa"):
        check_destination(document, output)
    elif kind == "json" and document.kind in BINARY:
        raise Refusal("--format json needs a text file, since it gives each word's place in the text")
    diacritizer = running.models().diacritizer(*models or ())

    def diacritized(part: "Document") -> dict[str, Any]:
        result = diacritizer.diacritize([(part, audio)], options)[0]
        if audio is not None and result["words"] and not result["used_audio"]:
            say(f"{audio} does not fit the text, so the marks come from the text alone")
        return result

    in_parts = in_blocks and text is None and document.kind == "text"
    results = map(diacritized, track(document.parts, "Diacritizing", None if in_parts else 1))
    if kind == "json":
        return emit(json_lines(results), output)
    if kind == "html":
        return emit((result["html"] for result in results), output)
    if kind == "ipa" and document.kind != "html" and not document.byte_order_mark:
        document.encoding = "utf-8"  # no older encoding has the phonetic letters
    return emit_document(document, (result[kind] for result in results), output)


def _saved_name(file: str | None) -> str | None:
    from warraq_core.documents.kinds import suffix_of

    if file is None or file == "-":
        return None
    return f"{Path(file).name.partition('.')[0]}-vowelled{suffix_of(Path(file)) or '.txt'}"


def _is_transcript(path: Path, encoding: str | None) -> bool:
    """What `warraq transcribe --format json` wrote names its recording too, but it is a document."""
    from warraq_core.documents.table_files import first_rows

    return path.suffix.lower() == ".json" and any("chunks" in row for row in first_rows(path, ["chunks"], 1, encoding))


def _diacritize_corpus(
    running: Running, names: list[str], rows: Any, kind: str, output: Path | None, options: "DiacritizationOptions"
) -> None:
    models = running.models()
    diacritizer = models.diacritizer(*names)

    def work(batch: list[dict[str, Any]]) -> list[dict[str, Any]]:
        inputs = [(row["text"], row["audio"] if diacritizer.listens else None) for row in batch]
        results = diacritizer.diacritize(inputs, options)
        return [{key: value for key, value in each.items() if key != "words" or kind == "json"} for each in results]

    run_corpus(rows, work, output, lambda: (models.opened, options), _submission if kind == "ksaa" else json_lines)


def _submission(results: Iterable[dict[str, Any]]) -> Iterator[str]:
    rows = [{"id": result["file_name"], "text_diacritized": result["text"]} for result in results]
    yield json.dumps(rows, ensure_ascii=False, indent=1) + "\n"
