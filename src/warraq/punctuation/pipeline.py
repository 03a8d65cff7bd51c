"""The `punctuation-restoration` pipeline, and its live sessions."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from warraq.errors import InputError
from warraq.formats.subtitles import is_subtitles, spoken_spans
from warraq.punctuation.lookahead import LookaheadScoring
from warraq.punctuation.model import Punctuator
from warraq.punctuation.stream import Stream, text_of
from warraq.punctuation.tagging import Tagging
from warraq.punctuation.words import Word, tokens
from warraq.runtime.batching import groups
from warraq.runtime.files import BUNDLED
from warraq.runtime.pipeline import WarraqPipeline
from warraq.runtime.progress import track

logger = logging.getLogger(__name__)

_WORDS_AT_ONCE = 2000


class PunctuationPipeline(WarraqPipeline):
    """Takes a text, or the content of an SRT or VTT file, and gives the `text` with marks and capitals.

    Words in a script that the model does not know are left alone, and the result lists `unknown_scripts`.

    Options:
        lookahead: Subword tokens for a scorer, and words for a tagger.
        keep_case: Add marks only.
    """

    task_name = "punctuation-restoration"
    default_model = str(BUNDLED / "punctuator")
    loader = Punctuator
    option_names = ("lookahead", "keep_case")
    inputs_at_once = 32

    def __init__(self, model: Any, **kwargs: Any) -> None:
        if not isinstance(model, Punctuator):
            raise InputError(f"a {type(model).__name__} is not a punctuator")
        super().__init__(model, **kwargs)
        kind = Tagging if model.config.is_tagger else LookaheadScoring
        self.decider = kind(self.model, self.precision)

    def new_stream(self, lookahead: int | None = None, keep_case: bool = False) -> Stream:
        config = self.model.config
        lookahead = config.lookahead if lookahead is None else lookahead
        if not 0 <= lookahead <= config.max_lookahead:
            raise InputError(f"this model's lookahead is from 0 to {config.max_lookahead}, not {lookahead}")
        return Stream(config, lookahead, keep_case)

    def run(self, inputs: list[Any], **options: Any) -> list[dict[str, Any]]:
        documents = [_Document(text_of(item)[0], self.new_stream(**options)) for item in inputs]
        rounds = max(len(document.text) for document in documents) // (6 * _WORDS_AT_ONCE) + 1
        for _ in track(iter(lambda: [each for each in documents if each.read_on()], []), "Punctuating", rounds):
            self.decider.advance([document.stream for document in documents])
        return [document.result() for document in documents]

    def session(self, **options: Any) -> "PunctuationSession":
        """A live stream that the caller feeds, flushes and closes."""
        return PunctuationSession(
            self, self.new_stream(**self._forward_params | self._sanitize_parameters(**options)[1])
        )

    def stream(self, words: Iterable[Any], **options: Any) -> Iterator[Any]:
        """Yields each word once it is final. See `PunctuationSession.feed` for what the items may be."""
        session = self.session(**options)
        for item in [words] if isinstance(words, str) else words:
            yield from session.flush() if item is None else session.feed(item)
        yield from session.close()

    def feed_many(self, sessions: Sequence["PunctuationSession"], items: Sequence[Any]) -> list[list[Any]]:
        """Feeds each session its item, and runs the model once for all of them."""
        for session, item in zip(sessions, items, strict=True):
            session.take(item)
        self.decider.advance([session.stream for session in sessions])
        return [session.final_items() for session in sessions]


@dataclass
class _Carried:
    """A dict that was streamed in, which goes out again when all its words are final."""

    item: Mapping[str, Any]
    key: str
    words: list[Word] = field(default_factory=list)


class PunctuationSession:
    def __init__(self, pipeline: PunctuationPipeline, stream: Stream) -> None:
        self.pipeline, self.stream = pipeline, stream
        self._reported: set[str] = set()

    def feed(self, item: Any) -> list[Any]:
        """Takes one or more whole words, and returns those that became final.

        A string comes back word by word. A dict with `text` or `word` comes back whole, with its other fields.
        """
        return self.pipeline.feed_many([self], [item])[0]

    def flush(self) -> list[Any]:
        """Decides the waiting words now, without ending the sentence."""
        self.stream.draining = True
        self.pipeline.decider.advance([self.stream])
        self.stream.draining = False
        return self.final_items()

    def close(self) -> list[Any]:
        """Decides the waiting words, and ends the sentence."""
        self.stream.close()
        return self.flush()

    def take(self, item: Any) -> None:
        text, key = text_of(item)
        if key is None:
            self.stream.push(text)
        else:
            carried = _Carried(item, key)
            carried.words = self.stream.push(text, carried) or self.stream.hold(carried)
        _warn_of(self.stream.unknown_scripts - self._reported)
        self._reported |= self.stream.unknown_scripts

    def final_items(self) -> list[Any]:
        items: list[Any] = []
        for word in self.stream.release():
            if not isinstance(word.source, _Carried):
                items.append(word.final_text)
            elif word is word.source.words[-1]:
                text = " ".join(each.final_text or "" for each in word.source.words)
                items.append({**word.source.item, word.source.key: text})
        return items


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
            _warn_of(self.stream.unknown_scripts)
            result["unknown_scripts"] = sorted(self.stream.unknown_scripts)
        return result


def _warn_of(scripts: set[str]) -> None:
    if scripts:
        logger.warning("This punctuator does not know %s script; those words are left as they are", ", ".join(scripts))
