"""A diacritizer's errors, for the reports."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from warraq.diacritization.evaluation import DiacritizationEvaluation
from warraq.diacritization.metric import VARIANTS, Comparison
from warraq.reports.report import MOST_EXAMPLES, Example, Report, Span, Table, confusion_table, rows_by_group
from warraq_core.diacritization import script

_VARIANT_NAMES = ("all letters", "no case endings", "marked letters", "marked letters, no case endings")


def diacritization_report(evaluation: DiacritizationEvaluation, column: str, groups: Sequence[str]) -> Report:
    comparison, scores = evaluation.comparison, evaluation.scores
    rates = [
        [name, *(scores[rate + suffix] for rate in ("der", "wer", "ser"))]
        for name, suffix in zip(_VARIANT_NAMES, VARIANTS, strict=True)
    ]
    spelling = "both sides in one convention" if evaluation.one_convention else "spelled as given"
    tables = [Table(f"Error rates, %, {spelling}", ["Scored on", "DER", "WER", "SER"], rates)]
    if any(groups):
        parts = [(name, len(rows), comparison.select(rows).scores()) for name, rows in rows_by_group(groups)]
        by_group = [[name, count, part["der"], part["wer"], part["wer_marked"]] for name, count, part in parts]
        tables.append(Table(f"By {column}", [column, "Rows", "DER", "WER", "WER, marked letters"], by_group))
    tables.append(confusion_table(script.MARK_NAMES, comparison.confusion(), in_terminal=False))
    wrong = np.bincount(comparison.sentences, comparison.predicted != comparison.expected)
    worst = [row for row in np.argsort(-wrong, kind="stable")[:MOST_EXAMPLES].tolist() if wrong[row]]
    return Report("Diacritization", scores, tables, [_example(row, comparison.select([row])) for row in worst], "rtl")


def _example(row: int, sentence: Comparison) -> Example:
    wrong = sentence.predicted != sentence.expected
    lines = {"Reference": sentence.expected, "Output": sentence.predicted}
    return Example(f"Row {row + 1}", {name: list(_spans(sentence.ids, marks, wrong)) for name, marks in lines.items()})


def _spans(ids: np.ndarray, marks: np.ndarray, wrong: np.ndarray) -> Iterator[Span]:
    spellings = " " * script.FIRST_LETTER + script.LETTERS
    for is_wrong, run in groupby(zip(ids, marks, wrong, strict=True), key=lambda token: token[2]):
        yield Span("".join(spellings[token] + script.MARKS[mark] for token, mark, _ in run), bool(is_wrong))
