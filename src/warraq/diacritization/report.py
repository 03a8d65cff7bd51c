"""A diacritizer's errors, for the reports."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from warraq.diacritization.evaluation import DiacritizationEvaluation
from warraq.diacritization.metric import VARIANTS, Comparison
from warraq.reports.report import MOST_EXAMPLES, Example, Pair, Report, Span, Table, confusion_table, rows_by_group
from warraq_core.diacritization import script
from warraq_core.diacritization.reading import read, strip_marks

_VARIANT_NAMES = ("all letters", "no case endings", "marked letters", "marked letters, no case endings")
_TERMS = {
    "DER": "Diacritic error rate: the letters with a wrong mark.",
    "WER": "Word error rate: the words with at least one.",
    "SER": "Sentence error rate: the rows with at least one.",
    "Marked letters": "Only those that have a mark in the reference.",
}
_MARKED_CHARACTER = re.compile(".[\u064b-\u0652]*")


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
    examples = [_example(row, evaluation.predictions[row], comparison.select([row])) for row in worst]
    return Report("Diacritization", scores, tables, examples, _TERMS)


def _example(row: int, text: str, sentence: Comparison) -> Example:
    reading = read(strip_marks(text))
    expected, predicted = (reading.write(marks).split() for marks in (sentence.expected, sentence.predicted))
    return Example(f"Row {row + 1}", list(map(_pair, expected, predicted)))


def _pair(expected: str, predicted: str) -> Pair:
    letters = zip(_MARKED_CHARACTER.findall(expected), _MARKED_CHARACTER.findall(predicted), strict=True)
    pair = Pair([], [])
    for wrong, run in groupby(letters, key=lambda both: both[0] != both[1]):
        for spans, side in zip(pair, zip(*run, strict=True), strict=True):
            spans.append(Span("".join(side), wrong))
    return pair
