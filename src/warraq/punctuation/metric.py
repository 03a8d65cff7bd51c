"""Precision, recall and F1 of the marks, and the accuracy of the casing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from warraq_core.errors import InputError
from warraq_core.languages.marks import NOTHING, MarkSet
from warraq_core.punctuation.words import Word, read_reference


@dataclass(frozen=True)
class PunctuationCounts:
    names: list[str]
    confusion: np.ndarray
    """Counts of boundaries, with a row for each reference label."""
    cased_right: int | None = None
    """How many words have the reference's case, or None if the reference has no capitals."""

    @property
    def scores(self) -> dict[str, float]:
        """In percent. `f1` pools the marks; `macro_f1` is the mean over all classes, no mark included."""
        right, predicted, expected = self.confusion.diagonal(), self.confusion.sum(0), self.confusion.sum(1)
        marks = slice(NOTHING + 1, None)
        scores = _rates("", right[marks].sum(), predicted[marks].sum(), expected[marks].sum())
        for label, name in enumerate(self.names):
            scores |= _rates(f"{name}_", right[label], predicted[label], expected[label])
        scores["macro_f1"] = float(np.mean([scores[f"{name}_f1"] for name in self.names]))
        if self.cased_right is not None:
            scores["casing_accuracy"] = float(100 * self.cased_right / self.confusion.sum())
        return scores


def _rates(prefix: str, right: int, predicted: int, expected: int) -> dict[str, float]:
    return {
        f"{prefix}precision": float(100 * right / max(predicted, 1)),
        f"{prefix}recall": float(100 * right / max(expected, 1)),
        f"{prefix}f1": float(200 * right / max(predicted + expected, 1)),
    }


def count_labels(predicted: np.ndarray, expected: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(expected * size + predicted, minlength=size**2).reshape(size, size)


def count_marks(
    predictions: Sequence[str], references: Sequence[str], marks: Sequence[str] = (",", ".", "?")
) -> PunctuationCounts:
    mark_set = MarkSet(marks)
    pairs: list[tuple[Word, Word]] = []
    for number, (prediction, reference) in enumerate(zip(predictions, references, strict=True), start=1):
        predicted, expected = read_reference(prediction, mark_set), read_reference(reference, mark_set)
        if [word.core for word in predicted] != [word.core for word in expected]:
            raise InputError(f"row {number}: the prediction and the reference do not have the same words")
        pairs += zip(predicted, expected, strict=True)
    labels = np.array([(ours.mark, theirs.mark) for ours, theirs in pairs], dtype=np.int64).reshape(-1, 2)
    cased = any(theirs.case for _, theirs in pairs)
    cased_right = sum(ours.spelled == theirs.spelled for ours, theirs in pairs) if cased else None
    return PunctuationCounts(mark_set.names, count_labels(labels[:, 0], labels[:, 1], len(mark_set)), cased_right)


def punctuation_scores(
    predictions: Sequence[str], references: Sequence[str], marks: Sequence[str] = (",", ".", "?")
) -> dict[str, float]:
    return count_marks(predictions, references, marks).scores
