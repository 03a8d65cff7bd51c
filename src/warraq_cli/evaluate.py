"""`warraq evaluate`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from warraq_cli.failures import Refusal
from warraq_cli.options import (
    Encoding,
    Greedy,
    InputOptions,
    KeepArabicMarks,
    Language,
    Lookahead,
    Model,
    ModelNames,
    Output,
    Overwrite,
    Passes,
    Running,
)
from warraq_cli.outputs import Source, check_apart_from_corpus, check_output, check_suffix
from warraq_cli.parsing import Argument, Option, group
from warraq_cli.terminal import check_sources, emit, say


def _existing(sources: list[str]) -> list[str]:
    check_sources(sources)
    return sources


Data = Annotated[list[str], Argument(callback=_existing, help="The references.")]
By = Annotated[str, Option(help="Also give the errors for each value of this column.")]
_SUFFIXES = {"table": (".txt",), "json": (".json",), "html": (".html", ".htm")}


@dataclass(frozen=True)
class Reporting:
    kind: Annotated[Literal["table", "json", "html"] | None, Option("--format", help="A table by default.")] = None
    output: Output = None
    overwrite: Overwrite = False

    def check(self, *inputs: Source) -> None:
        check_output(self.output, self.overwrite, inputs)
        check_suffix(self.output, *_SUFFIXES[self._format()], what=f"a report in the {self._format()} format")

    def write(self, report: Any, model: str, data: Sequence[str | Path]) -> None:
        emit([replace(report, model=model, data=", ".join(map(str, data))).render(self._format())], self.output)

    def _format(self) -> str:
        suffix = self.output.suffix.lower() if self.output else ""
        return self.kind or next((kind for kind, suffixes in _SUFFIXES.items() if suffix in suffixes), "table")


def recognizer(
    data: Data,
    *,
    model: Model = None,
    language: Language = None,
    greedy: Greedy = False,
    keep_arabic_marks: KeepArabicMarks = False,
    by: By = "speaker",
    reporting: Reporting,
    reading: InputOptions,
    running: Running,
) -> None:
    """WER and CER on a speech corpus.

    Example: warraq evaluate recognizer held-out/ --model my-model --output errors.html
    """
    reporting.check(*data, model)
    from warraq.corpora.speech import read_speech_corpus
    from warraq.recognition.report import recognition_report
    from warraq.recognition.text import normalize
    from warraq.transcription.corpus_run import run_rows
    from warraq_core.runtime.names import DEFAULT_RECOGNIZER

    rows = read_speech_corpus(data, reading.corpus_options())
    check_apart_from_corpus(reporting.output, rows)
    groups, references, names = _column(rows, by), list(rows["text"]), list(rows["file_name"])
    transcriber = running.models().transcriber(model, False, None if keep_arabic_marks else False)
    transcribe = transcriber.for_recordings(rows["audio"], language=language, greedy=greedy)

    def work(batch: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return transcribe([row["audio"] for row in batch])

    transcribed = [row for row, text in enumerate(references) if normalize(text)]
    if len(transcribed) < len(rows):
        say(f"{len(rows) - len(transcribed)} rows have no transcript, and are left out")
    results = {row: result["text"] for row, result in run_rows(rows, transcribed, work) if "error" not in result}
    kept = ([column[row] for row in results] for column in (references, names, groups))
    report = recognition_report(list(results.values()), next(kept), next(kept), by, next(kept), keep_arabic_marks)
    reporting.write(report, model or DEFAULT_RECOGNIZER, data)
    if len(results) < len(transcribed):
        raise Refusal(f"{len(transcribed) - len(results)} rows failed, and are not in the figures")


def punctuator(
    data: Annotated[list[Path], Argument(exists=True, help="Punctuated text, or IWSLT's words and labels.")],
    *,
    model: Model = None,
    language: Language = None,
    lookahead: Lookahead = None,
    protocol: Annotated[
        Literal["unsegmented", "segmented"], Option(help="segmented tells the model where each sentence ends.")
    ] = "unsegmented",
    max_words: Annotated[int | None, Option(min=1, help="Read only the first so many.")] = None,
    reporting: Reporting,
    encoding: Encoding = None,
    running: Running,
) -> None:
    """Precision, recall and F1 of each mark, and the accuracy of the casing.

    Example: warraq evaluate punctuator transcripts.txt --lookahead 2
    """
    reporting.check(*data, model)
    from warraq.corpora.labelled_words import read_by_language
    from warraq.punctuation.evaluation import evaluate_punctuator
    from warraq.punctuation.report import punctuation_report

    texts = read_by_language(data, encoding, language)
    pipeline = running.pipeline("punctuation-restoration", model)
    report = punctuation_report(evaluate_punctuator(pipeline, texts, protocol, lookahead, max_words), protocol)
    reporting.write(report, model or "Warraq's default", data)


def diacritizer(
    data: Data,
    *,
    models: ModelNames = None,
    passes: Passes = None,
    text_only: Annotated[bool, Option("--text-only", help="Ignore the corpus's recordings.")] = False,
    one_convention: Annotated[
        bool, Option("--one-convention", help="Bring both sides to one spelling, so that إلَى and إِلَى are equal.")
    ] = False,
    by: By = "speaker",
    reporting: Reporting,
    reading: InputOptions,
    running: Running,
) -> None:
    """DER, WER and SER on vowelled text or on a speech corpus.

    Example: warraq evaluate diacritizer Dev/ --by nationality --output errors.html
    """
    reporting.check(*data, *(models or ()))
    from warraq.corpora.speech import read_speech_or_text
    from warraq.diacritization.evaluation import evaluate_diacritizer
    from warraq.diacritization.report import diacritization_report

    rows = read_speech_or_text(data, reading.corpus_options())
    check_apart_from_corpus(reporting.output, rows)
    groups = _column(rows, by)
    evaluation = evaluate_diacritizer(
        running.pipeline("diacritization", *models or ()), rows, not text_only, one_convention, passes=passes
    )
    reporting.write(diacritization_report(evaluation, by, groups), ", ".join(models or ["Warraq's default"]), data)


def _column(rows: Any, name: str) -> list[str]:
    from warraq_core.documents.tables import column_key

    if column_key(name) in rows.column_names:
        return list(rows[column_key(name)])
    if name != "speaker":
        raise Refusal(f"there is no column {name!r}; the data has {', '.join(rows.column_names)}")
    return [""] * len(rows)


commands = group(
    "evaluate",
    "Measure a model against references.\n\nExample: warraq evaluate diacritizer vowelled.txt",
    recognizer,
    punctuator,
    diacritizer,
)
