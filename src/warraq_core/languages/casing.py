"""Capitals, part by part, so that O'Brien, l'Europe and US-Präsident can all be told."""

from collections.abc import Callable, Sequence
from enum import IntEnum

import regex

PARTS = 3
"""How many parts of a word have a shape of their own. Any later part takes the last shape."""
_JOINERS = regex.compile(r"([-‐‑'’]+)")
_DOTTED_I = ("tr", "az")


class Shape(IntEnum):
    LOWER = 0
    CAPITAL = 1
    UPPER = 2
    PLURAL_ACRONYM = 3
    SECOND = 4
    """As in iPhone, or Zulu's eThekwini."""
    FIRST_AND_THIRD = 5
    """As in McDonald."""


_IS_RAISED: dict[int, Callable[[int, int], bool]] = {
    Shape.LOWER: lambda place, length: False,
    Shape.CAPITAL: lambda place, length: place == 0,
    Shape.UPPER: lambda place, length: True,
    Shape.PLURAL_ACRONYM: lambda place, length: place < length - 1,
    Shape.SECOND: lambda place, length: place == 1,
    Shape.FIRST_AND_THIRD: lambda place, length: place in (0, 2),
}


def lower(word: str, language: str | None = None) -> str:
    """Keeps the length: `str.lower` makes two characters of İ."""
    return (word.replace("I", "ı") if language in _DOTTED_I else word).replace("İ", "i").lower()


def has_case(word: str) -> bool:
    return any(letter.title() != letter.lower() for letter in word)


def shapes_of(word: str, language: str | None = None) -> list[Shape | None]:
    """That of each part, or None where it has no case or no shape gives it."""
    return [_shape_of(part, language) for part in _JOINERS.split(word)[: 2 * PARTS : 2]]


def _shape_of(part: str, language: str | None) -> Shape | None:
    if not has_case(part):
        return None
    return next((shape for shape in Shape if _shaped(part, shape, language) == part), None)


def with_shapes(word: str, shapes: Sequence[int], language: str | None = None) -> str:
    """A few spellings that a model meets too seldom follow by rule."""
    parts, (first, *later) = _JOINERS.split(word), shapes
    lowered = lower(word, language).replace("’", "'")
    if language == "en" and lowered.partition("'")[0] == "i":
        first = Shape.CAPITAL
    if first == Shape.CAPITAL and lowered.startswith("mc") and len(parts[0]) > 3:
        first = Shape.FIRST_AND_THIRD
    if first == Shape.CAPITAL and language != "uz" and lowered.startswith("o'") and lowered != "o'clock":
        later[:1] = [Shape.CAPITAL]
    shapes = [first, *later]
    for number, part in enumerate(parts[::2]):
        parts[2 * number] = _shaped(part, shapes[min(number, len(shapes) - 1)], language)
    return "".join(parts)


def _shaped(part: str, shape: int, language: str | None) -> str:
    lowered = lower(part, language)
    if shape == Shape.LOWER:
        return lowered
    if shape == Shape.CAPITAL and language == "nl" and lowered.startswith("ij"):
        return "IJ" + lowered[2:]
    is_raised = _IS_RAISED[shape]
    return "".join(
        _raised(letter, language) if is_raised(place, len(part)) else lowered[place]
        for place, letter in enumerate(part)
    )


def _raised(letter: str, language: str | None) -> str:
    """Title case leaves Georgian alone. A letter without one counterpart stays, so that ß never becomes SS."""
    if letter.isupper():
        return letter
    if letter == "i" and language in _DOTTED_I:
        return "İ"
    raised = letter.title()
    return raised if len(raised) == 1 and lower(raised, language) == letter.replace("ς", "σ") else letter
