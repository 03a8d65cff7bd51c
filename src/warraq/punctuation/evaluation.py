"""Measures a punctuator on punctuated text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from warraq.punctuation.metric import PunctuationCounts, count_labels
from warraq_core.errors import InputError
from warraq_core.languages.casing import has_case
from warraq_core.languages.identification import sampled_words
from warraq_core.languages.marks import MarkSet
from warraq_core.punctuation.punctuator import Punctuator
from warraq_core.punctuation.stream import Stream
from warraq_core.punctuation.words import Word, read_reference
from warraq_core.runtime.batching import groups
from warraq_core.runtime.progress import track

if TYPE_CHECKING:
    from warraq.punctuation.pipeline import PunctuationPipeline

Protocol = Literal["unsegmented", "segmented"]
Texts = Iterable[str] | Mapping[str | None, Iterable[str]]
"""Lines of one language, or the lines of each. A language that is not named is found."""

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
        right = sum(map(_is_cased_alike, self.predicted, self.expected))
        cased = any(word.case for word in self.expected)
        confusion = count_labels(predicted, expected, len(self.marks))
        return PunctuationCounts(self.marks.names, confusion, right if cased else None)

    @property
    def scores(self) -> dict[str, float]:
        return self.counts.scores


def _is_cased_alike(ours: Word, theirs: Word) -> bool:
    written = Word(ours.final_text or "").spelled
    return not has_case(theirs.core) or list(map(str.isupper, written)) == list(map(str.isupper, theirs.spelled))


def evaluate_punctuator(
    punctuate: "PunctuationPipeline",
    texts: Texts,
    protocol: Protocol = "unsegmented",
    lookahead: int | None = None,
    max_words: int | None = None,
) -> PunctuationEvaluation:
    """Unsegmented, the text has no hint of its sentences. Segmented, each sentence is a text.

    With a `lookahead` it is read as a live stream. Languages share `max_words` evenly.
    """
    stage = punctuate.stage
    settings, by_language = stage.settings, texts if isinstance(texts, Mapping) else {None: texts}
    most = max_words and max(1, max_words // len(by_language))
    predicted: list[Word] = []
    expected: list[Word] = []
    for language, lines in by_language.items():
        text = "\n".join(lines)
        language = language or (settings.finder.find(sampled_words(text)) if settings.finder else None)
        reference = read_reference(text, MarkSet(settings.marks, language))[:most]
        predicted += _predicted(stage, reference, language, protocol, lookahead) if reference else []
        expected += reference
    if not any(word.mark for word in expected):
        raise InputError(f"the reference has none of the marks {' '.join(settings.marks)}")
    if sum(not word.core for word in predicted) > len(predicted) / 2:
        raise InputError(f"the model knows {', '.join(settings.scripts)} script, and this text is not")
    return PunctuationEvaluation(predicted, expected, MarkSet(settings.marks))


def _predicted(
    stage: Punctuator, expected: Sequence[Word], language: str | None, protocol: Protocol, lookahead: int | None
) -> list[Word]:
    if protocol == "segmented":
        endings = MarkSet(stage.settings.marks).endings
        stops = [index + 1 for index, word in enumerate(expected[:-1]) if word.mark in endings]
    else:
        # A scorer decides one word of each stream a pass, so it is given several streams.
        step = len(expected) if stage.settings.is_tagger else _STREAM_WORDS
        stops = list(range(step, len(expected), step))
    spans = list(zip([0, *stops], [*stops, len(expected)], strict=True))
    predicted: list[Word] = []
    for batch in track(groups(spans, _STREAMS_AT_ONCE), "Punctuating", len(spans) // _STREAMS_AT_ONCE + 1):
        streams = [Stream(stage.settings, lookahead, language=language, pace="whole", insists=False) for _ in batch]
        for stream, (start, stop) in zip(streams, batch, strict=True):
            predicted += _feed(stream, expected, start, stop, closes=protocol == "segmented" or stop == len(expected))
        stage.decider.advance(streams)
    return predicted


def _feed(stream: Stream, expected: Sequence[Word], start: int, stop: int, closes: bool) -> list[Word]:
    """A stream that is cut short of the text's end reads its lookahead from beyond the cut, and is left open."""
    beyond = 0 if closes else stream.lookahead
    language = stream.marks.language
    words = [stream.add(word.as_read(language), attached=word.attached) for word in expected[start : stop + beyond]]
    for word in words:
        word.typed, word.takes_mark = "", True
    if closes or stop + beyond > len(expected):
        stream.close()
    return words[: stop - start]
