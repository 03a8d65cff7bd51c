"""Punctuates whole texts and subtitle files."""

from collections.abc import Sequence
from typing import Any

from warraq_core.documents.subtitles import is_subtitles, spoken_spans
from warraq_core.punctuation.stream import Decider, Stream, warn_of
from warraq_core.punctuation.words import tokens
from warraq_core.runtime.batching import groups
from warraq_core.runtime.progress import track

_WORDS_AT_ONCE = 2000


def punctuate_texts(decider: Decider, texts: Sequence[str], **options: Any) -> list[dict[str, Any]]:
    documents = [_Document(text, Stream(decider.settings, **options)) for text in texts]
    rounds = max(map(len, texts)) // (6 * _WORDS_AT_ONCE) + 1
    for _ in track(iter(lambda: [each for each in documents if each.read_on()], []), "Punctuating", rounds):
        decider.advance([document.stream for document in documents])
    return [document.result() for document in documents]


class _Document:
    """A whole text, read a few thousand words at a time, and written back with all between its words unchanged."""

    def __init__(self, text: str, stream: Stream) -> None:
        self.text, self.stream = text, stream
        spans = spoken_spans(text) if is_subtitles(text) else [(0, len(text))]
        self._batches = groups((token for start, end in spans for token in tokens(text, start, end)), _WORDS_AT_ONCE)
        self._upcoming = next(self._batches, None)
        self._written: list[str] = []
        self._copied = 0

    def read_on(self) -> bool:
        """Writes what is final, and reads more if there is any."""
        pieces = []
        for word in self.stream.release():
            pieces += [self.text[self._copied : word.source[0]], word.final_text or ""]
            self._copied = word.source[1]
        self._written.append("".join(pieces))
        batch, self._upcoming = self._upcoming, next(self._batches, None)
        for match, starts_line in batch or ():
            self.stream.add(match[0], starts_line, match.span())
        if self._upcoming is None:
            self.stream.close()
        return batch is not None

    def result(self) -> dict[str, Any]:
        result: dict[str, Any] = {"text": "".join(self._written) + self.text[self._copied :]}
        if self.stream.unknown_scripts:
            warn_of(self.stream.unknown_scripts)
            result["unknown_scripts"] = sorted(self.stream.unknown_scripts)
        return result
