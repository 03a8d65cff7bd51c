"""The Arabic letters, the 15 classes of marks, and the token ids that every diacritizer shares."""

from functools import cache

import numpy as np

FATHATAN, DAMMATAN, KASRATAN, FATHA, DAMMA, KASRA, SHADDA, SUKUN = map(chr, range(0x064B, 0x0653))
VOWELS = (FATHA, DAMMA, KASRA, FATHATAN, DAMMATAN, KASRATAN)
MARKS = ("", *VOWELS, SUKUN, SHADDA, *(SHADDA + vowel for vowel in VOWELS))
_VOWEL_NAMES = ("fatha", "damma", "kasra", "fathatan", "dammatan", "kasratan")
MARK_NAMES = ("none", *_VOWEL_NAMES, "sukun", "shadda", *(f"shadda+{name}" for name in _VOWEL_NAMES))
MARK_ID = {mark: index for index, mark in enumerate(MARKS)}
NO_MARK, SUKUN_ID, SHADDA_ID = MARK_ID[""], MARK_ID[SUKUN], MARK_ID[SHADDA]
HAS_SHADDA = np.arange(len(MARKS)) >= SHADDA_ID
HAS_TANWIN = np.array([mark[-1:] in (FATHATAN, DAMMATAN, KASRATAN) for mark in MARKS])
IGNORED = -100

LETTERS = "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىي"
# A word is its letters and then one separator, the strongest of those typed before the next word.
PAD, SPACE, DIGIT, BRACKET, COMMA, COLON, STOP, PLACEHOLDER, FIRST_LETTER = range(9)
LETTER_ID = {letter: FIRST_LETTER + index for index, letter in enumerate(LETTERS)}
VOCABULARY_SIZE = FIRST_LETTER + len(LETTERS)
SUN_LETTERS = "تثدذرزسشصضطظلن"


@cache
def letter_table(letters: str) -> np.ndarray:
    """Which token ids are among `letters`. A space stands for every separator."""
    return np.array([letter in letters for letter in " " * FIRST_LETTER + LETTERS])


def is_one_of(ids: np.ndarray, letters: str) -> np.ndarray:
    return letter_table(letters)[ids]


def shifted(values: np.ndarray, places: int) -> np.ndarray:
    """`np.roll` by one place either way, in a tenth of its time for a sentence."""
    return np.concatenate((values[-places:], values[:-places]))


def is_letter(ids: np.ndarray) -> np.ndarray:
    return ids >= FIRST_LETTER


def word_numbers(ids: np.ndarray) -> np.ndarray:
    """The word that each token belongs to, counting from 0."""
    separators = ~is_letter(ids)
    return np.cumsum(separators) - separators


def first_letters(ids: np.ndarray) -> np.ndarray:
    return is_letter(ids) & ~shifted(is_letter(ids), 1)


def last_letters(ids: np.ndarray) -> np.ndarray:
    return is_letter(ids) & ~shifted(is_letter(ids), -1)


def word_bounds(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The place of each word's first letter, and of its separator."""
    return np.flatnonzero(first_letters(ids)), np.flatnonzero(~is_letter(ids))


def ending_letters(ids: np.ndarray) -> np.ndarray:
    """The letters that may carry a word's ending: its last, and the one before the alif of tanwin."""
    last = last_letters(ids)
    return last | (is_letter(ids) & shifted(last & is_one_of(ids, "اى"), -1))


def carries_ending(ids: np.ndarray, marks: np.ndarray) -> np.ndarray:
    tanwin_fath = (marks == MARK_ID[FATHATAN]) | (marks == MARK_ID[SHADDA + FATHATAN])
    return last_letters(ids) | (ending_letters(ids) & tanwin_fath)


def without_vowel(marks: np.ndarray) -> np.ndarray:
    return np.where(HAS_SHADDA[marks], SHADDA_ID, NO_MARK)


def pausal(ids: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The marks as spoken if a pause followed every word: no final vowel, and a long a for tanwin fath."""
    final = last_letters(ids) & (marks != NO_MARK) & ~first_letters(ids)
    before_alif = carries_ending(ids, marks) & ~last_letters(ids)
    stopped = np.where(HAS_SHADDA[marks], SHADDA_ID, SUKUN_ID)
    lengthened = without_vowel(marks) + MARK_ID[FATHA]
    return np.select([final, before_alif], [stopped, lengthened], marks)
