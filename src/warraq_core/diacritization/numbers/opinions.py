"""Asks the model what the rules cannot tell: a number's case, and what kind of word follows it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from warraq_core.diacritization import script
from warraq_core.diacritization.marking import Score
from warraq_core.diacritization.numbers.figures import Figure, context_bounds
from warraq_core.diacritization.numbers.inflection import CASE_VOWELS, TANWINS, Case, with_clitics
from warraq_core.diacritization.reading import Reading, read

_FIGURES_AT_ONCE = 500
_MARKS_BY_VOWEL = {vowel: [script.MARK_ID[vowel], script.MARK_ID[script.SHADDA + vowel]] for vowel in script.VOWELS}


@dataclass(frozen=True)
class Opinion:
    case: Case
    case_before: Case
    """That of the word before."""
    noun: float
    """The probability that the next word ends as a counted noun does, and no verb."""
    first_vowel: str
    """Of that word. It tells a preposition from a first letter."""
    doubled: bool
    annexed: bool


@dataclass(frozen=True)
class _Scored:
    reading: Reading
    probabilities: np.ndarray

    def word(self, offset: int, back: bool = False) -> np.ndarray:
        """The rows of the first word from `offset` on, or of the one before it. A final alif is left out."""
        ids = self.reading.ids
        number = int((self.reading.offsets[script.first_letters(ids)] < offset).sum()) - back
        places = np.flatnonzero((script.word_numbers(ids) == number) & script.is_letter(ids))
        if len(places) > 1 and ids[places[-1]] == script.LETTER_ID["ا"]:
            places = places[:-1]
        typed = self.reading.marks[places]
        settled = ~np.isin(typed, (script.NO_MARK, script.SHADDA_ID))
        rows = np.where(settled[:, None], np.eye(len(script.MARKS))[typed], self.probabilities[places])
        return rows if len(rows) else np.zeros((1, len(script.MARKS)))


def ask(text: str, figures: Sequence[Figure], score: Score) -> list[Opinion]:
    """The model reads each number's surroundings twice: with its digits, and with a stand-in that shows its case."""
    opinions = []
    for first in range(0, len(figures), _FIGURES_AT_ONCE):
        probes = [_probes(text, figure) for figure in figures[first : first + _FIGURES_AT_ONCE]]
        readings = [read(before + middle + after) for before, *middles, after in probes for middle in middles]
        scored = list(map(_Scored, readings, score(readings)))
        for (before, digits, words, _), as_digits, as_words in zip(probes, scored[::2], scored[1::2], strict=True):
            following, counted = as_digits.word(len(before + digits)), as_words.word(len(before + words))
            opinions.append(
                Opinion(
                    case=_case(as_words.word(len(before))[-1]),
                    case_before=_case(as_digits.word(len(before), back=True)[-1]),
                    noun=_chance(following[-1], script.KASRA, *TANWINS),
                    first_vowel=max(CASE_VOWELS, key=lambda vowel: _chance(following[0], vowel)),
                    doubled=bool(counted[-1, script.HAS_SHADDA].sum() > 0.5),
                    annexed=_chance(counted[-1], script.KASRA) > 0.6,
                )
            )
    return opinions


def _probes(text: str, figure: Figure) -> tuple[str, str, str, str]:
    """What comes before, the number as digits, its stand-in, and what comes after."""
    left, right = context_bounds(text, figure.start, figure.end)
    takes_plural = figure.after and 3 <= (figure.integer or 0) % 100 <= 10
    words = with_clitics(figure.clitics, "ثلاثة" if takes_plural else "ثلاثة آلاف")
    return f"{text[left : figure.start]} ", "1 ", f"{words} ", text[figure.end : right]


def _chance(row: np.ndarray, *vowels: str) -> float:
    return float(sum(row[_MARKS_BY_VOWEL[vowel]].sum() for vowel in vowels))


def _case(row: np.ndarray) -> Case:
    return max(Case, key=lambda case: _chance(row, CASE_VOWELS[case], TANWINS[case]))
