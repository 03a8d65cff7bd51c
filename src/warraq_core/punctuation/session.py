"""A live stream that its caller feeds, flushes and closes."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from warraq_core.documents.document import Document, Passage, WordTime
from warraq_core.documents.formats import plain
from warraq_core.errors import InputError
from warraq_core.languages.identification import UNDETERMINED
from warraq_core.punctuation.stream import Decider, Stream
from warraq_core.punctuation.words import Word

logger = logging.getLogger(__name__)

_MARKUP_SIGN = re.compile(r"[<&{]")

Item = str | Passage | Mapping[str, Any]


@dataclass
class _Carried:
    """What was streamed in, which goes out again when all its words are final."""

    item: Item
    text: str
    words: list[Word] = field(default_factory=list)
    document: Document | None = None
    """What puts its markup back."""

    def finished(self) -> Item:
        text = "".join(word.before + (word.final_text or "") for word in self.words)
        text += self.text[len(self.text.rstrip()) :]
        if self.document is not None:
            text = str(self.document.write(text for _ in self.document.passages))
        if isinstance(self.item, Mapping):
            return {**self.item, "text" if "text" in self.item else "word": text}
        return text.strip() if isinstance(self.item, str) else Passage(text)


class PunctuationSession:
    def __init__(self, decider: Decider, stream: Stream) -> None:
        self.decider, self.stream = decider, stream
        self._reported: set[str] = set()

    @property
    def language(self) -> str | None:
        """The one that was given, or that of the latest words."""
        return self.stream.follower.language

    def feed(self, item: Item) -> list[Item]:
        """Takes one or more whole words, and returns those that became final.

        A string comes back word by word. A dict with `text` or `word` comes back whole, with its spacing and its other
        fields. If it is one word with a `start` and an `end`, or a `timestamp`, the pauses are heard.
        """
        return feed_many(self.decider, [self], [item])[0]

    def flush(self, silent_until: float | None = None) -> list[Item]:
        """Decides the waiting words now, without ending the sentence. A silence after timed words is heard."""
        if silent_until is not None:
            self.stream.note_silence(silent_until)
        self.stream.draining = True
        self.decider.advance([self.stream])
        items = self.final_items()
        self.stream.draining = False
        return items

    def close(self) -> list[Item]:
        """Decides the waiting words, and ends the sentence. Words that are fed later start a new one."""
        self.stream.close()
        return self.flush()

    def take(self, item: Item) -> None:
        """Like `feed`, but leaves the deciding to the next `feed`, `flush` or `close`."""
        passage = passage_of(item)
        if isinstance(item, Passage) or not _MARKUP_SIGN.search(passage.text):
            return self._take(item, passage, None)
        for part in plain.spaced_words(item) if isinstance(item, str) else [item]:
            document = plain.read(passage_of(part).text)
            text = "".join(each.text for each in document.passages)
            times = [time._replace(end=len(text.rstrip())) for time in passage.times]
            self._take(part, Passage(text, times), document)
        return None

    def _take(self, item: Item, passage: Passage, document: Document | None) -> None:
        carried = _Carried(item, passage.text, document=document)
        by_word = isinstance(item, str) and document is None
        for word in self.stream.read(passage):
            if by_word and not word.attached:
                carried = _Carried(item, "")
            word.source = carried
            carried.words.append(word)
        if not carried.words and not by_word:
            carried.words.append(self.stream.hold(carried))

    def final_items(self) -> list[Item]:
        stream = self.stream
        warn_of(stream.unknown_scripts - self._reported, stream.unknown_languages - self._reported)
        self._reported |= stream.unknown_scripts | stream.unknown_languages
        return [word.source.finished() for word in stream.release() if word is word.source.words[-1]]


def feed_many(decider: Decider, sessions: Sequence[PunctuationSession], items: Sequence[Item]) -> list[list[Item]]:
    for session, item in zip(sessions, items, strict=True):
        session.take(item)
    decider.advance([session.stream for session in sessions])
    return [session.final_items() for session in sessions]


def passage_of(item: object) -> Passage:
    if isinstance(item, Passage):
        return item
    text = item.get("text", item.get("word")) if isinstance(item, Mapping) else item
    if not isinstance(text, str):
        raise InputError(f"punctuation takes strings, or dicts with a 'text' or 'word' string, not {item!r:.60}")
    if not isinstance(item, Mapping):
        return Passage(text)
    match item.get("timestamp"), item.get("start"), item.get("end"):
        case [(start, end), _, _] | [_, start, end] if start is not None and end is not None:
            return Passage(text, [WordTime(0, len(text.rstrip()), start, end)])
    return Passage(text)


def warn_of(scripts: Iterable[str], languages: Iterable[str]) -> None:
    if names := ", ".join(sorted(scripts)):
        logger.warning("This punctuator does not know %s script; those words are left as they are", names)
    for code in sorted(languages):
        logger.warning(
            "This punctuator does not know the text's language%s, and leaves it as it is; name a language to insist",
            "" if code == UNDETERMINED else f" ({code})",
        )
