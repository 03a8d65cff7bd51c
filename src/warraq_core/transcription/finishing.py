"""Punctuation and diacritization of timed words, and the tests for whether they are needed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import regex

from warraq_core.diacritization.reading import strip_marks
from warraq_core.documents.words import TimedWord, joined

_CLOSING_MARK = regex.compile(r"\p{Terminal_Punctuation}(?!\w)")
# Persian, Urdu, Pashto, Kurdish, Uyghur and Ajami spellings all use letters that Arabic lacks.
_ARABIC_LETTER, _OTHER_LETTER = regex.compile("[ء-ي]"), regex.compile(r"(?![ء-ي])(?=\p{Arabic})\p{L}")


def is_punctuated(words: Sequence[TimedWord]) -> bool:
    return any(_CLOSING_MARK.search(word.text) for word in words)


def is_bare_arabic(words: Sequence[TimedWord], language: str | None) -> bool:
    text = joined(words)
    letters = len(_ARABIC_LETTER.findall(text))
    if not letters or len(text) - len(strip_marks(text)) > 0.6 * letters:
        return False
    if language is not None:
        return language.partition("-")[0].lower() in ("ar", "ara", "arb", "arabic")
    return letters > 0.5 * len(text) and len(_OTHER_LETTER.findall(text)) < 0.01 * letters


def punctuated(words: Sequence[TimedWord], punctuate: Any) -> list[TimedWord]:
    return _rewritten(words, punctuate(joined(words))["text"])


def diacritized(words: Sequence[TimedWord], diacritize: Any, audio: Any) -> list[TimedWord]:
    return _rewritten(
        words, diacritize({"text": joined(words), "audio": audio if diacritize.listens else None})["text"]
    )


def _rewritten(words: Sequence[TimedWord], text: str) -> list[TimedWord]:
    """Neither stage adds or removes a space."""
    parts = iter(text.split(" "))
    return [replace(word, text=" ".join(next(parts) for _ in word.text.split(" "))) for word in words]
