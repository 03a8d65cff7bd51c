"""Words in Latin letters, for patterns that could not be read with marks among their brackets.

A mark is a, u or i, N for tanwin, o for sukun and ~ for shadda. The letters are Buckwalter's, but for V (ذ) and X (ش).
In a pattern, C is any consonant.
"""

import re
from functools import cache

import numpy as np

from warraq_core.diacritization import script

AND = "(?:[wf]a?)?"
LONGEST_WORD = 20
_LETTERS = " " * script.FIRST_LETTER + "'|>&<}AbptvjHxdVrzsXSDTZEgfqklmnhwYy"
_MARKS = ("", *"auiNNNo", "~", *(f"~{vowel}" for vowel in "auiNNN"))


def word_from(start: int, ids: np.ndarray, marks: np.ndarray) -> str:
    """The rest of a word, from the letter at `start`."""
    return _latin(ids, marks, start, start + LONGEST_WORD).partition(" ")[0]


def word_up_to(last: int, ids: np.ndarray, marks: np.ndarray) -> str:
    """A word as far as the letter at `last`, without that letter's marks."""
    return _latin(ids, marks, max(0, last - LONGEST_WORD), last).rpartition(" ")[2] + _LETTERS[ids[last]]


@cache
def shape(*patterns: str) -> re.Pattern[str]:
    """Matches what any of the patterns does."""
    return re.compile("|".join(patterns).replace("C", "[^aiuoN~AY]"))


def _latin(ids: np.ndarray, marks: np.ndarray, start: int, end: int) -> str:
    pairs = zip(ids[start:end].tolist(), marks[start:end].tolist(), strict=True)
    return "".join([_LETTERS[letter] + _MARKS[mark] for letter, mark in pairs])
