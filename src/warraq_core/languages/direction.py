"""Which way a text runs."""

import unicodedata
from collections import Counter

_DIRECTIONS = {"L": "L", "R": "R", "AL": "R"}


def runs_right_to_left(text: str) -> bool:
    """By most of its words, so that a foreign name at its start does not decide."""
    directions = Counter(map(_direction, text.split()))
    return directions["R"] >= max(1, directions["L"])


def _direction(word: str) -> str | None:
    """That of its first letter."""
    return next(filter(None, (_DIRECTIONS.get(unicodedata.bidirectional(letter)) for letter in word)), None)
