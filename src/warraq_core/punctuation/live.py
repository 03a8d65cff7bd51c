"""Punctuates a document that arrives part by part."""

from collections import deque
from collections.abc import Iterable, Iterator

from warraq_core.documents.document import Document, Passage
from warraq_core.punctuation.session import Item, PunctuationSession


class LiveDocument:
    """Takes the parts of a text file, and gives each back once its words are final."""

    def __init__(self, session: PunctuationSession) -> None:
        self._session = session
        self._parts: deque[Document] = deque()
        self._final: deque[str] = deque()

    @property
    def is_waiting(self) -> bool:
        return bool(self._parts)

    def feed(self, parts: Iterable[Document]) -> str:
        final: list[Item] = []
        for part in parts:
            self._parts.append(part)
            for number, passage in enumerate(part.passages):
                if number or not part.continues:
                    final += self._session.close()
                self._session.take(passage)
        return self._written(final + self._session.feed(""))

    def flush(self) -> str:
        return self._written(self._session.flush())

    def close(self) -> str:
        return self._written(self._session.close())

    def write_all(self, parts: Iterable[Document]) -> Iterator[str]:
        yield from (self.feed([part]) for part in parts)
        yield self.close()

    def _written(self, items: Iterable[Item]) -> str:
        self._final.extend(item.text for item in items if isinstance(item, Passage))
        written = []
        while self._parts and len(self._parts[0].passages) <= len(self._final):
            part = self._parts.popleft()
            written.append(str(part.write([self._final.popleft() for _ in part.passages])))
        return "".join(written)
