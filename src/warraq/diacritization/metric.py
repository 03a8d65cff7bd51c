"""Diacritic, word and sentence error rates, each in its four variants."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from warraq_core.diacritization import script
from warraq_core.diacritization.reading import read
from warraq_core.errors import InputError

VARIANTS = {"": (True, True), "_no_case": (False, True), "_marked": (True, False), "_marked_no_case": (False, False)}
"""Each figure's suffix, and whether it counts case endings and the letters that the reference leaves bare."""


@dataclass(frozen=True)
class Comparison:
    """Predicted and reference classes, one entry a token of all the sentences."""

    ids: np.ndarray
    predicted: np.ndarray
    expected: np.ndarray
    sentences: np.ndarray

    def select(self, sentences: Sequence[int]) -> "Comparison":
        kept = np.isin(self.sentences, sentences)
        return Comparison(self.ids[kept], self.predicted[kept], self.expected[kept], self.sentences[kept])

    def scores(self) -> dict[str, float]:
        """In percent. Every word and sentence counts in its denominator, whichever letters are scored."""
        words, letters = script.word_numbers(self.ids), script.is_letter(self.ids)
        endings = script.last_letters(self.ids)
        # Tanwin typed on a final alif was read as the letter's before it; that is still the word's ending.
        endings |= script.carries_ending(self.ids, self.expected)
        scores = {}
        for suffix, (with_endings, with_bare) in VARIANTS.items():
            counted = letters & (with_endings | ~endings) & (with_bare | (self.expected != script.NO_MARK))
            wrong = counted & (self.predicted != self.expected)
            scores[f"der{suffix}"] = _percent(wrong.sum(), counted.sum())
            scores[f"wer{suffix}"] = _percent(len(np.unique(words[wrong])), (~letters).sum())
            scores[f"ser{suffix}"] = _percent(len(np.unique(self.sentences[wrong])), len(np.unique(self.sentences)))
        return scores

    def confusion(self) -> np.ndarray:
        """Counts of letters, with a row for each reference class."""
        letters, size = script.is_letter(self.ids), len(script.MARKS)
        return np.bincount(self.expected[letters] * size + self.predicted[letters], minlength=size**2).reshape(size, -1)


def _percent(count: float, total: float) -> float:
    return float(100 * count / total) if total else 0.0


def compare(predictions: Sequence[str], references: Sequence[str]) -> Comparison:
    if len(predictions) != len(references) or not len(references):
        raise InputError(f"there are {len(predictions)} predictions for {len(references)} references")
    parts = []
    for number, (prediction, reference) in enumerate(zip(predictions, references, strict=True)):
        predicted, expected = read(prediction), read(reference)
        if not np.array_equal(predicted.ids.clip(min=script.PLACEHOLDER), expected.ids.clip(min=script.PLACEHOLDER)):
            raise InputError(f"row {number + 1}: the prediction and the reference do not have the same letters")
        parts.append((expected.ids, predicted.marks, expected.marks, np.full(len(expected.ids), number)))
    return Comparison(*map(np.concatenate, zip(*parts, strict=True)))


def diacritization_errors(predictions: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    return compare(predictions, references).scores()
