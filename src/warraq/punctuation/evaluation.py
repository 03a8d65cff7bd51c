"""Measures a punctuator on punctuated text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from warraq.punctuation.metric import PunctuationCounts, count_labels
from warraq_core.errors import InputError
from warraq_core.languages.marks import MarkSet
from warraq_core.punctuation.stream import Stream
from warraq_core.punctuation.words import Word, read_reference
from warraq_core.runtime.batching import groups
from warraq_core.runtime.progress import track

Protocol = Literal["unsegmented", "segmented"]
# Long enough for the one free full stop at each stream's end not to show, and short enough to batch.
_STREAM_WORDS = 1000
_STREAMS_AT_ONCE = 32


@dataclass(frozen=True)
class PunctuationEvaluation:
    predicted: list[Word]
    expected: list[Word]
    marks: MarkSet

    @property
    def counts(self) -> PunctuationCounts:
        predicted, expected = (np.array([word.mark for word in words]) for words in (self.predicted, self.expected))
        pairs = zip(self.predicted, self.expected, strict=True)
        right = sum((ours.final_text or "").startswith(theirs.spelled) for ours, theirs in pairs)
        cased = any(word.case for word in self.expected)
        confusion = count_labels(predicted, expected, len(self.marks))
        return PunctuationCounts(self.marks.names, confusion, right if cased else None)

    @property
    def scores(self) -> dict[str, float]:
        return self.counts.scores


def evaluate_punctuator(
    punctuate: Any,
    texts: Iterable[str],
    protocol: Protocol = "unsegmented",
    lookahead: int | None = None,
    max_words: int | None = None,
) -> PunctuationEvaluation:
    """Unsegmented, the text is a stream with no hint of its sentences. Segmented, each sentence is a stream."""
    stage = punctuate.stage
    marks = MarkSet(stage.settings.marks)
    expected = read_reference("\n".join(texts), marks)[:max_words]
    if not any(word.mark for word in expected):
        raise InputError(f"the reference has none of the marks {' '.join(marks.spellings[1:])}")
    if protocol == "segmented":
        stops = [index + 1 for index, word in enumerate(expected[:-1]) if word.mark in marks.endings]
    else:
        # A scorer decides one word of each stream a pass, so it is given several streams.
        step = len(expected) if stage.settings.is_tagger else _STREAM_WORDS
        stops = list(range(step, len(expected), step))
    spans = list(zip([0, *stops], [*stops, len(expected)], strict=True))

    predicted: list[Word] = []
    for batch in track(groups(spans, _STREAMS_AT_ONCE), "Punctuating", len(spans) // _STREAMS_AT_ONCE + 1):
        streams = [Stream(stage.settings, lookahead) for _ in batch]
        for stream, (start, stop) in zip(streams, batch, strict=True):
            predicted += _feed(stream, expected, start, stop, closes=protocol == "segmented" or stop == len(expected))
        stage.decider.advance(streams)
    if sum(not word.core for word in predicted) > len(predicted) / 2:
        raise InputError(f"the model knows {', '.join(stage.settings.scripts)} script, and this text is not")
    return PunctuationEvaluation(predicted, expected, marks)


def _feed(stream: Stream, expected: Sequence[Word], start: int, stop: int, closes: bool) -> list[Word]:
    """A stream that is cut short of the text's end reads its lookahead from beyond the cut, and is left open."""
    beyond = 0 if closes else stream.lookahead
    words = [stream.add(word.core, False, None) for word in expected[start : stop + beyond]]
    for word in words:
        word.typed, word.takes_mark = "", True
    if closes or stop + beyond > len(expected):
        stream.close()
    return words[: stop - start]
