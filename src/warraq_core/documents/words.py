"""Timed words, and their grouping into utterances."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import regex

from warraq_core.languages.splitting import never_spaced

_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"'\s]*$")
_TITLE = regex.compile(r"(?:Mrs?|Ms|Dr|Prof|Sra?|Mme)\.")
_CLAUSE_END = regex.compile(r"[\p{Terminal_Punctuation}—][\p{Pe}\p{Pf}\"']*$")
_NO_WIDTH = regex.compile(r"[\p{Mn}\p{Me}\p{Cf}]")
LONG_PAUSE = 1.0


@dataclass(frozen=True)
class TimedWord:
    text: str
    start: float
    end: float
    confidence: float | None = None
    language: str | None = None
    spaced: bool | None = None
    """Whether a space precedes it. None leaves that to the scripts: there is one, but for Chinese and Japanese."""
    keeps_case: bool = False
    """Whether it is a listed term among a recogniser's capitals, which the punctuator would recase."""

    @classmethod
    def from_chunk(cls, chunk: dict[str, Any]) -> Self:
        start, end = chunk["timestamp"]
        return cls(chunk["text"], start, end, chunk.get("confidence"), chunk.get("language"), chunk.get("spaced"))

    def as_chunk(self) -> dict[str, Any]:
        chunk: dict[str, Any] = {"text": self.text, "timestamp": (round(self.start, 3), round(self.end, 3))}
        confidence = None if self.confidence is None else round(self.confidence, 3)
        optional = {"confidence": confidence, "language": self.language, "spaced": self.spaced}
        return chunk | {name: value for name, value in optional.items() if value is not None}


def space_between(before: TimedWord, after: TimedWord) -> str:
    spaced = not never_spaced(before.text, after.text) if after.spaced is None else after.spaced
    return " " if spaced else ""


def joined(words: Sequence[TimedWord]) -> str:
    rest = (space_between(before, word) + word.text for before, word in pairwise(words))
    return words[0].text + "".join(rest) if words else ""


def width(text: str) -> int:
    """Marks such as Arabic vowels take no room on the line, and Chinese, Japanese and Korean characters take double."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(letter) in ("W", "F")) for letter in _NO_WIDTH.sub("", text))


def ends_sentence(word: str) -> bool:
    return bool(_SENTENCE_END.search(word)) and not _TITLE.fullmatch(word)


def ends_clause(word: str) -> bool:
    return bool(_CLAUSE_END.search(word)) and not _TITLE.fullmatch(word)


def group_words(words: Sequence[TimedWord], max_width: int, max_seconds: float) -> Iterator[Sequence[TimedWord]]:
    """Groups that end with a sentence or a long pause, and otherwise at the best break that fits."""
    start = 0
    while start < len(words):
        best, best_score, used = start + 1, -1.0, -1
        for end in range(start + 1, len(words) + 1):
            last = words[end - 1]
            used += 1 + width(last.text)
            if end > start + 1 and (used > max_width or last.end - words[start].start > max_seconds):
                break
            pause = words[end].start - last.end if end < len(words) else LONG_PAUSE
            if pause >= LONG_PAUSE or ends_sentence(last.text):
                best = end
                break
            # A break is better for a comma, a pause and a fuller group, and worse for stranding a sentence's last word.
            strands = ends_clause(words[end].text)
            score = 0.7 * ends_clause(last.text) + pause + used / max_width - 0.5 * strands
            if score > best_score:
                best, best_score = end, score
        yield words[start:best]
        start = best
