"""A punctuator's errors, for the reports."""

from warraq.punctuation.evaluation import PunctuationEvaluation
from warraq.reports.report import MOST_EXAMPLES, Example, Pair, Report, Span, Table, confusion_table
from warraq_core.punctuation.words import Word
from warraq_core.runtime.batching import groups

_PASSAGE_WORDS = 40
_TERMS = {
    "Precision": "Of the marks that the model wrote, those that the reference has there.",
    "Recall": "Of the reference's marks, those that the model wrote.",
    "F1": "The harmonic mean of the two. The macro F1 is the mean of each class's, with no mark as a class.",
}


def punctuation_report(evaluation: PunctuationEvaluation, protocol: str) -> Report:
    counts, scores = evaluation.counts, evaluation.scores
    prefixes = {**{name: f"{name}_" for name in counts.names[1:]}, "all marks": ""}
    rates = [
        [name, *(scores[f"{prefix}{rate}"] for rate in ("precision", "recall", "f1"))]
        for name, prefix in prefixes.items()
    ]
    overall = [[f"macro F1 over {len(counts.names)} classes", scores["macro_f1"]]]
    overall += [["casing accuracy", scores["casing_accuracy"]]] if "casing_accuracy" in scores else []
    tables = [
        Table(f"Marks, %, {protocol}", ["Mark", "Precision", "Recall", "F1"], rates),
        Table("Overall, %", ["Figure", "Value"], overall),
        confusion_table(counts.names, counts.confusion, in_terminal=True),
    ]

    def example(number: int, words: list[tuple[Word, Word]]) -> Example:
        return Example(f"From word {number * _PASSAGE_WORDS + 1}", [_pair(*both) for both in words])

    passages = enumerate(groups(zip(evaluation.expected, evaluation.predicted, strict=True), _PASSAGE_WORDS))
    worst = sorted(passages, key=lambda entry: -sum(theirs.mark != ours.mark for theirs, ours in entry[1]))
    return Report("Punctuation", scores, tables, [example(*entry) for entry in worst[:MOST_EXAMPLES]], _TERMS)


def _pair(theirs: Word, ours: Word) -> Pair:
    wrong = theirs.mark != ours.mark
    return Pair([Span(theirs.text, wrong)], [Span(ours.final_text or ours.text, wrong)])
