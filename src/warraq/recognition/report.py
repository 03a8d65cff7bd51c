"""A recogniser's errors, for the reports."""

from collections.abc import Sequence

import jiwer

from warraq.recognition.metric import recognition_errors
from warraq.recognition.text import normalize
from warraq.reports.report import MOST_EXAMPLES, Example, Report, Span, Table, rows_by_group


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
    examples = [_aligned(f"{names[row]}: CER {rates[row]:.1f}", expected[row], predicted[row]) for row in worst]
    return Report("Recognition", scores, tables, examples, aligned=True)


def _aligned(title: str, expected: str, predicted: str) -> Example:
    output = jiwer.process_words(expected, predicted)
    lines: dict[str, list[Span]] = {"Reference": [], "Output": []}
    for chunk in output.alignments[0]:
        theirs = output.references[0][chunk.ref_start_idx : chunk.ref_end_idx]
        ours = output.hypotheses[0][chunk.hyp_start_idx : chunk.hyp_end_idx]
        for spans, words in zip(lines.values(), (theirs, ours), strict=True):
            spans += [Span(word, chunk.type != "equal") for word in words or ["–"] * len(theirs + ours)]
    return Example(title, lines)
