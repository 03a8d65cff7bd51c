"""Which writing systems a text is in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

import regex

_SCRIPTS = (
    "Latin Arabic Cyrillic Greek Hebrew Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam "
    "Sinhala Thai Lao Tibetan Myanmar Khmer Georgian Armenian Ethiopic Hangul Han Hiragana Katakana Mongolian Syriac "
    "Thaana Nko Tifinagh Adlam Vai Cherokee Canadian_Aboriginal Ol_Chiki Meetei_Mayek"
)
_LETTER = regex.compile(
    "|".join(rf"(?P<{name}>(?=\p{{L}})\p{{{name}}})" for name in _SCRIPTS.split()) + r"|(?P<Other>\p{L})"
)


def script_of(word: str) -> str | None:
    """That of the word's first letter, or None if it has no letter."""
    return next(filter(None, map(_script_of_letter, word)), None)


def main_scripts(word_counts: Mapping[str, int]) -> list[str]:
    counts: Counter[str | None] = Counter()
    for word, count in word_counts.items():
        counts[script_of(word)] += count
    return sorted(name for name, count in counts.items() if name and count >= 0.05 * counts.total())


@cache
def _script_of_letter(letter: str) -> str | None:
    match = _LETTER.match(letter)
    return match.lastgroup if match else None


def foreign_script(word: str, known: Sequence[str]) -> str | None:
    """The word's script, if it is not one of `known`."""
    name = script_of(word)
    return None if name in known else name
