"""A punctuator's errors, for the reports."""

from warraq.punctuation.evaluation import PunctuationEvaluation
from warraq.reports.report import MOST_EXAMPLES, Example, Report, Span, Table, confusion_table
from warraq_core.punctuation.words import Word
from warraq_core.runtime.batching import groups

_PASSAGE_WORDS = 40


def punctuation_report(evaluation: PunctuationEvaluation, protocol: str) -> Report:
    counts, scores, spellings = evaluation.counts, evaluation.scores, evaluation.marks.spellings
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

    def example(number: int, pairs: list[tuple[Word, Word]]) -> Example:
        lines = {
            name: [Span(f"{pair[0].core}{spellings[pair[side].mark]} ", pair[0].mark != pair[1].mark) for pair in pairs]
            for side, name in enumerate(("Reference", "Output"))
        }
        return Example(f"From word {number * _PASSAGE_WORDS + 1}", lines)

    passages = enumerate(groups(zip(evaluation.expected, evaluation.predicted, strict=True), _PASSAGE_WORDS))
    worst = sorted(passages, key=lambda entry: -sum(theirs.mark != ours.mark for theirs, ours in entry[1]))
    return Report("Punctuation", scores, tables, [example(*entry) for entry in worst[:MOST_EXAMPLES]])
