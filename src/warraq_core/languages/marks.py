"""The marks that a model writes, and what the marks that people type count as."""

from collections.abc import Sequence
from enum import IntEnum

import regex

NOTHING = 0
USUAL_MARKS = (",", ".", "?")
_QUESTION_MARKS = "?؟？፧\u037e"
# Unicode counts the Burmese comma as the end of a sentence.
_ENDS_SENTENCE = regex.compile(r"(?!၊)[\p{Sentence_Terminal}…\u037e]")
_SEMICOLONS = (";", "؛", "；", "፤")
# Signs that mean something else in one language.
_LOCAL_SIGNS = {"el": str.maketrans(";·\u0387", "?;;"), "hy": str.maketrans(":.․", "։,,")}
_KNOWN_NAMES = {",": "comma", "،": "comma", ".": "period", "?": "question", "؟": "question"}


class Case(IntEnum):
    LOWER = 0
    CAPITAL = 1
    UPPER = 2


def ends_sentence(mark: str) -> bool:
    return bool(_ENDS_SENTENCE.search(mark))


class MarkSet:
    """Label 0 is no mark, and label n is `marks[n - 1]`."""

    def __init__(self, marks: Sequence[str], language: str | None = None) -> None:
        self.spellings, self.language = ("", *marks), language
        self.endings = [label for label, mark in enumerate(self.spellings) if ends_sentence(mark)]
        self.question = next((label for label in self.endings if self.spellings[label] in _QUESTION_MARKS), None)
        self.period = next((label for label in self.endings if label != self.question), NOTHING)
        self.comma = next((label for label in range(1, len(self)) if label not in self.endings), NOTHING)

    def __len__(self) -> int:
        return len(self.spellings)

    @property
    def names(self) -> list[str]:
        return ["none", *(_KNOWN_NAMES.get(mark, mark) for mark in self.spellings[1:])]

    def label(self, typed: str) -> int:
        """The usual mapping: `!` and `;` count as a period, and `:` and dashes as a comma."""
        typed = typed.translate(_LOCAL_SIGNS.get(self.language or "", {}))
        if typed in self.spellings:
            return self.spellings.index(typed)
        if any(sign in _QUESTION_MARKS for sign in typed):
            return self.question or self.period
        if (ends_sentence(typed) and not typed.endswith(",")) or typed in _SEMICOLONS:
            return self.period
        return self.comma


def case_of(word: str) -> Case:
    letters = [letter for letter in word.partition("'")[0] if letter.isalpha()]
    if len(letters) > 1 and sum(map(str.isupper, letters)) > max(1, len(letters) - 2):
        return Case.UPPER
    return Case.CAPITAL if letters and letters[0].isupper() else Case.LOWER


def set_case(word: str, case: Case) -> str:
    """Changes only letters that have one counterpart each way, so that ß never becomes SS."""
    lowered = "".join(_counterpart(letter, letter.lower()) for letter in word)
    if case == Case.LOWER:
        return lowered
    raised = regex.match(r"[^'’]*" if case == Case.UPPER else r"\p{L}?", lowered)[0]
    return "".join(_counterpart(letter, letter.upper()) for letter in raised) + lowered[len(raised) :]


def _counterpart(letter: str, other: str) -> str:
    return other if len(other) == 1 and other.swapcase() == letter else letter
