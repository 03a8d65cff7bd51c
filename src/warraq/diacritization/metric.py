"""Diacritic, word and sentence error rates, each in its four variants."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from warraq_core.diacritization import script
from warraq_core.diacritization.convention import conventional
from warraq_core.diacritization.reading import read, strip_marks
from warraq_core.errors import InputError

VARIANTS = {"": (True, True), "_no_case": (False, True), "_marked": (True, False), "_marked_no_case": (False, False)}
"""Each figure's suffix, and whether it counts case endings and the letters that the reference leaves bare."""
_FORMS = re.compile("[\u0621-\u0652]+(?:/[\u0621-\u0652]+)+")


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


def accepted_forms(reference: str) -> list[str]:
    """The reference with each word's first form, with its second, and so on. WikiNews lists them as حَسَبَ/حَسْبَ."""

    def forms(words: str) -> list[str]:
        found = words.split("/")
        return found if len(set(map(strip_marks, found))) == 1 and len(set(found)) > 1 else [words]

    def with_form(rank: int) -> str:
        return _FORMS.sub(lambda match: forms(match[0])[: rank + 1][-1], reference)

    if "/" not in reference:
        return [reference]
    return list(map(with_form, range(max((len(forms(each)) for each in _FORMS.findall(reference)), default=1))))


def compare(predictions: Sequence[str], references: Sequence[str], one_convention: bool = False) -> Comparison:
    """`one_convention` first brings both sides to Warraq's spelling. A word is held to its nearest accepted form."""
    if len(predictions) != len(references) or not len(references):
        raise InputError(f"there are {len(predictions)} predictions for {len(references)} references")
    parts = []
    for number, (prediction, reference) in enumerate(zip(predictions, references, strict=True)):
        predicted, readings = read(prediction), list(map(read, accepted_forms(reference)))
        if len(predicted.ids) > len(readings[0].ids):  # the text itself repeats a word around the slash
            readings = [read(reference)]
        ids = readings[0].ids
        if not np.array_equal(predicted.ids.clip(min=script.PLACEHOLDER), ids.clip(min=script.PLACEHOLDER)):
            raise InputError(f"row {number + 1}: the prediction and the reference do not have the same letters")
        marks, *forms = (conventional(each) if one_convention else each.marks for each in (predicted, *readings))
        parts.append((ids, marks, _nearest(ids, marks, forms), np.full(len(ids), number)))
    return Comparison(*map(np.concatenate, zip(*parts, strict=True)))


def _nearest(ids: np.ndarray, marks: np.ndarray, forms: list[np.ndarray]) -> np.ndarray:
    if len(forms) == 1:
        return forms[0]
    words = script.word_numbers(ids)
    # A difference on a letter that the form leaves bare only breaks ties, since some figures do not count it.
    errors = [np.bincount(words, (marks != form) * np.where(form == script.NO_MARK, 0.01, 1)) for form in forms]
    return np.array(forms)[np.argmin(errors, axis=0)[words], np.arange(len(ids))]


def diacritization_errors(
    predictions: Sequence[str], references: Sequence[str], one_convention: bool = False
) -> dict[str, float]:
    return compare(predictions, references, one_convention).scores()
