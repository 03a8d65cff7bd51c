"""Warraq's one spelling, where vowelled texts differ in how they write the same speech.

It is what the diacritizer writes, what scoring can bring both sides to, and what training text is brought to.
"""

import numpy as np

from warraq_core.diacritization import script
from warraq_core.diacritization.linking import linking_vowels
from warraq_core.diacritization.reading import Reading, read, strip_marks
from warraq_core.diacritization.script import DAMMA, FATHA, KASRA, MARK_ID, NO_MARK, SHADDA, SHADDA_ID, SUKUN_ID

_IS_LONG_AFTER = np.zeros((script.VOCABULARY_SIZE, len(script.MARKS)), dtype=bool)
for _letter, _vowel in (("و", DAMMA), ("ي", KASRA)):
    _IS_LONG_AFTER[script.LETTER_ID[_letter], [MARK_ID[_vowel], MARK_ID[SHADDA + _vowel]]] = True


def respell(text: str) -> str:
    """A vowelled text in the convention. Only marks change, and a word that has none stays bare."""
    return read(strip_marks(text)).write(conventional(read(text)))


def conventional(reading: Reading) -> np.ndarray:
    """The typed marks in the convention, with those that their writer thought too obvious to write."""
    ids, words = reading.ids, script.word_numbers(reading.ids)
    marks = np.where(script.is_one_of(ids, "اآ"), NO_MARK, reading.marks)
    marks[script.is_one_of(ids, "إ") & (marks == NO_MARK) & ~script.last_letters(ids)] = MARK_ID[KASRA]

    def followed(places: np.ndarray, *letters: str) -> np.ndarray:
        for distance, choices in enumerate(letters, start=1):
            places = places[script.is_one_of(ids[places + distance], choices)]
        return places

    lams = _article_lams(ids, marks)
    moon = followed(lams, "".join(set(script.LETTERS) - set(f"ا{script.SUN_LETTERS}")))
    marks[moon[marks[moon] == NO_MARK]] = SUKUN_ID
    sun = followed(lams, script.SUN_LETTERS)
    marks[sun[(marks[sun] == SUKUN_ID) & script.HAS_SHADDA[marks[sun + 1]]]] = NO_MARK
    relative, allah = followed(lams, "ذت", "ي"), followed(lams, "ل", "ه", " ") + 1
    marks[relative[marks[relative] == SHADDA_ID]] = MARK_ID[SHADDA + FATHA]
    marks[allah[np.isin(marks[allah], (NO_MARK, SHADDA_ID))]] = MARK_ID[SHADDA + FATHA]
    is_vowelled = np.bincount(words, reading.marks != NO_MARK) > 0
    return settle_sukuns(reading, marks * is_vowelled[words])


def settle_sukuns(reading: Reading, marks: np.ndarray, neighbours: np.ndarray | None = None) -> np.ndarray:
    """No sukun on a long vowel, and a linking vowel for one that meets a hamzat al-wasl."""
    marks, still = marks.copy(), np.flatnonzero(marks == SUKUN_ID)
    is_long = _IS_LONG_AFTER[reading.ids[still], marks[still - 1]]
    marks[still[is_long]] = NO_MARK
    for place, vowel in linking_vowels(reading, marks, still[~is_long], neighbours):
        marks[place] = vowel
    return marks


def _article_lams(ids: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Where the lam of the article may stand, behind clitics too."""
    lams = np.flatnonzero(script.is_one_of(ids, "ل"))

    def back(distance: int, letters: str) -> np.ndarray:
        return script.is_one_of(ids.take(lams - distance, mode="wrap"), letters)

    def opens(distance: int) -> np.ndarray:
        return back(distance + 1, " ") | (back(distance + 1, "وف") & back(distance + 2, " "))

    with_alif = back(1, "ا") & (opens(1) | (back(2, "بك") & opens(2)))
    return lams[with_alif | (back(1, "ل") & (marks[lams - 1] == MARK_ID[KASRA]) & opens(1))]
