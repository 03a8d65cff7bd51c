"""Timed words, and their grouping into utterances and subtitle cues."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import regex

_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"']*$")
_CLAUSE_END = regex.compile(r"[\p{Terminal_Punctuation}—][\p{Pe}\p{Pf}\"']*$")
_NO_WIDTH = regex.compile(r"\p{M}")
_LONG_PAUSE = 1.0


@dataclass(frozen=True)
class TimedWord:
    text: str
    start: float
    end: float
    confidence: float | None = None

    @classmethod
    def from_chunk(cls, chunk: dict[str, Any]) -> Self:
        return cls(chunk["text"], chunk["timestamp"][0], chunk["timestamp"][1], chunk.get("confidence"))

    def as_chunk(self) -> dict[str, Any]:
        chunk: dict[str, Any] = {"text": self.text, "timestamp": (round(self.start, 3), round(self.end, 3))}
        return chunk if self.confidence is None else chunk | {"confidence": round(self.confidence, 3)}


def joined(words: Sequence[TimedWord]) -> str:
    return " ".join(word.text for word in words)


def width(text: str) -> int:
    """Marks such as Arabic vowels take no room on the line."""
    return len(_NO_WIDTH.sub("", text))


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
            pause = words[end].start - last.end if end < len(words) else _LONG_PAUSE
            if pause >= _LONG_PAUSE or _SENTENCE_END.search(last.text):
                best = end
                break
            # A break is better for a comma, a pause and a fuller group, and worse for stranding a sentence's last word.
            strands = bool(_CLAUSE_END.search(words[end].text))
            score = 0.7 * bool(_CLAUSE_END.search(last.text)) + pause + used / max_width - 0.5 * strands
            if score > best_score:
                best, best_score = end, score
        yield words[start:best]
        start = best
