"""A recogniser's errors, for the reports."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import jiwer
import regex

from warraq.recognition.metric import recognition_errors
from warraq.recognition.text import normalize
from warraq.reports.report import MOST_EXAMPLES, Example, Pair, Report, Span, Table, rows_by_group

_TERMS = {
    "WER": "Word error rate: the words that were changed, left out or added, for every 100 of the reference.",
    "CER": "Character error rate: the same for letters and spaces. Neither counts capitals or punctuation.",
}
# A sign that stands alone, as a French question mark does, is shown with the word before it.
_TOKEN = regex.compile(r"(?:^[\p{P}\s]+)?\S+(?:\s+\p{P}+(?!\S))*")
_PART = regex.compile(r"[\p{P}\p{S}]*[^\p{P}\p{S}]+[\p{P}\p{S}]*")


class _Word(NamedTuple):
    scored: str
    written: str


def recognition_report(
    predictions: Sequence[str],
    references: Sequence[str],
    names: Sequence[str],
    column: str,
    groups: Sequence[str],
    keep_arabic_marks: bool = False,
) -> Report:
    predicted, expected = (
        [normalize(text, keep_arabic_marks) for text in texts] for texts in (predictions, references)
    )

    def errors(rows: Sequence[int]) -> dict[str, float]:
        return recognition_errors([predicted[row] for row in rows], [expected[row] for row in rows], keep_arabic_marks)

    scores = errors(range(len(expected)))
    tables = [Table("Error rates, %", ["Clips", "WER", "CER"], [[len(expected), *scores.values()]])]
    if any(groups):
        by_group = [[name, len(rows), *errors(rows).values()] for name, rows in rows_by_group(groups)]
        tables.append(Table(f"By {column}", [column, "Clips", "WER", "CER"], by_group))
    rates = {row: errors([row])["cer"] for row in range(len(expected)) if predicted[row] != expected[row]}
    worst = sorted(rates, key=lambda row: -rates[row])[:MOST_EXAMPLES]
    titles = {row: f"{names[row]}: CER {rates[row]:.1f}" for row in worst}
    examples = [Example(titles[row], _pairs(references[row], predictions[row], keep_arabic_marks)) for row in worst]
    return Report("Recognition", scores, tables, examples, _TERMS)


def _pairs(reference: str, prediction: str, keep_arabic_marks: bool) -> list[Pair]:
    expected, predicted = (list(_words(text, keep_arabic_marks)) for text in (reference, prediction))
    scored = [" ".join(word.scored for word in words) for words in (expected, predicted)]
    pairs = []
    for chunk in jiwer.process_words(scored[0], scored[1]).alignments[0]:
        wrong = chunk.type != "equal"
        theirs = [[Span(word.written, wrong)] for word in expected[chunk.ref_start_idx : chunk.ref_end_idx]]
        ours = [[Span(word.written, wrong)] for word in predicted[chunk.hyp_start_idx : chunk.hyp_end_idx]]
        pairs += [Pair(above or [], below or []) for above, below in zip_longest(theirs, ours)]
    return pairs


def _words(text: str, keep_arabic_marks: bool) -> Iterator[_Word]:
    """The words that are scored, each with the capitals and signs that it was written with."""
    for token in _TOKEN.findall(text):
        scored = normalize(token, keep_arabic_marks).split()
        written = [token] if len(scored) == 1 else _PART.findall(token)
        yield from map(_Word, scored, written if len(written) == len(scored) else scored)
