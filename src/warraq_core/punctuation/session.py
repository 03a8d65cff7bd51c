"""A live stream that its caller feeds, flushes and closes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from warraq_core.punctuation.stream import Decider, Stream, text_of, warn_of
from warraq_core.punctuation.words import Word

Item = str | Mapping[str, Any]


@dataclass
class _Carried:
    """A dict that was streamed in, which goes out again when all its words are final."""

    item: Mapping[str, Any]
    key: str
    words: list[Word] = field(default_factory=list)


class PunctuationSession:
    def __init__(self, decider: Decider, stream: Stream) -> None:
        self.decider, self.stream = decider, stream
        self._reported: set[str] = set()

    def feed(self, item: Item) -> list[Item]:
        """Takes one or more whole words, and returns those that became final.

        A string comes back word by word. A dict with `text` or `word` comes back whole, with its other fields.
        """
        return feed_many(self.decider, [self], [item])[0]

    def flush(self) -> list[Item]:
        """Decides the waiting words now, without ending the sentence."""
        self.stream.draining = True
        self.decider.advance([self.stream])
        self.stream.draining = False
        return self.final_items()

    def close(self) -> list[Item]:
        """Decides the waiting words, and ends the sentence."""
        self.stream.close()
        return self.flush()

    def take(self, item: Item) -> None:
        text, key = text_of(item)
        if key is None:
            self.stream.push(text)
        else:
            carried = _Carried(item, key)
            carried.words = self.stream.push(text, carried) or self.stream.hold(carried)
        warn_of(self.stream.unknown_scripts - self._reported)
        self._reported |= self.stream.unknown_scripts

    def final_items(self) -> list[Item]:
        items: list[Item] = []
        for word in self.stream.release():
            if not isinstance(word.source, _Carried):
                items.append(word.final_text)
            elif word is word.source.words[-1]:
                text = " ".join(each.final_text or "" for each in word.source.words)
                items.append({**word.source.item, word.source.key: text})
        return items


def feed_many(decider: Decider, sessions: Sequence[PunctuationSession], items: Sequence[Item]) -> list[list[Item]]:
    for session, item in zip(sessions, items, strict=True):
        session.take(item)
    decider.advance([session.stream for session in sessions])
    return [session.final_items() for session in sessions]
