"""Punctuates whole texts and documents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from warraq_core.documents.document import Document, Passage
from warraq_core.documents.opening import read_string
from warraq_core.languages.codes import language_code
from warraq_core.languages.identification import sampled_words
from warraq_core.punctuation.session import warn_of
from warraq_core.punctuation.settings import PunctuatorSettings
from warraq_core.punctuation.stream import Decider, Stream
from warraq_core.runtime.progress import track

_WORDS_AT_ONCE, _PASSAGES_AT_ONCE = 2000, 32
# A shorter passage is taken to be in its document's language.
_WORDS_FOR_OWN_LANGUAGE = 40


def punctuate_texts(
    decider: Decider, texts: Sequence[str | Document], language: str | None = None, **options: Any
) -> list[dict[str, Any]]:
    documents = [read_string(text) if isinstance(text, str) else text for text in texts]
    language = language and language_code(language)
    Stream(decider.settings, **options)  # refuses wrong options even where there is nothing to read
    readings = [list(_readings(decider.settings, each.passages, language, options)) for each in documents]
    pending = [reading for each in readings for reading in each if reading.is_known]
    rounds = sum(len(reading.passage.text) for reading in pending) // (6 * _WORDS_AT_ONCE) + 1
    for streams in track(_rounds(pending), "Punctuating", rounds):
        decider.advance(streams)
    return [_result(*pair, language) for pair in zip(documents, readings, strict=True)]


class _Reading:
    """A passage, read a few thousand words at a time, and written back with all between its words unchanged."""

    def __init__(self, passage: Passage, stream: Stream, is_known: bool) -> None:
        self.passage, self.stream, self.is_known = passage, stream, is_known
        self._words = stream.read(passage)
        self._written: list[str] = []

    def read_on(self, count: int) -> None:
        if sum(1 for _ in islice(self._words, count)) < count:
            self.stream.close()

    def write(self) -> None:
        self._written.append("".join(word.before + (word.final_text or "") for word in self.stream.release()))

    @property
    def text(self) -> str:
        text = self.passage.text
        return "".join(self._written) + text[len(text.rstrip()) :] if self.is_known else text


def _readings(
    settings: PunctuatorSettings, passages: Sequence[Passage], given: str | None, options: dict[str, Any]
) -> Iterator[_Reading]:
    finder = None if given else settings.finder
    words = sampled_words(" ".join(passage.text for passage in passages)) if finder else []
    shared = finder.find(words) if finder and words else given
    for passage in passages:
        own = sampled_words(passage.text) if finder and len(passages) > 1 else []
        language = finder.find(own) if finder and len(own) >= _WORDS_FOR_OWN_LANGUAGE else shared
        stream = Stream(settings, language=language, pace="whole", insists=given is not None, **options)
        # A space before a French question mark would split a CTM's word in two.
        stream.writer.adds_spaces = not passage.times
        yield _Reading(passage, stream, not finder or language is None or settings.knows(language))


def _rounds(readings: Sequence[_Reading]) -> Iterator[list[Stream]]:
    """The streams that have new words, a bounded number of words at a time."""
    upcoming = iter(readings)
    active: list[_Reading] = []
    while active := [*active, *islice(upcoming, _PASSAGES_AT_ONCE - len(active))]:
        for reading in active:
            reading.read_on(max(_WORDS_AT_ONCE // len(active), _WORDS_AT_ONCE // 8))
        yield [reading.stream for reading in active]
        for reading in active:
            reading.write()
            if reading.stream.draining:
                reading.stream.memory = None
        active = [reading for reading in active if not reading.stream.draining]


def _result(document: Document, readings: Sequence[_Reading], given: str | None) -> dict[str, Any]:
    result: dict[str, Any] = {"text": document.write(reading.text for reading in readings)}
    sizes: Counter[str | None] = Counter()
    for reading in readings:
        sizes[reading.stream.follower.language] += len(reading.passage.text)
    if language := given or max(sizes, key=sizes.__getitem__, default=None):
        result["language"] = language
    scripts = {script for reading in readings for script in reading.stream.unknown_scripts}
    languages = {reading.stream.follower.language or "" for reading in readings if not reading.is_known}
    warn_of(scripts, languages)
    unknown = {"unknown_scripts": sorted(scripts), "unknown_languages": sorted(languages)}
    return result | {name: values for name, values in unknown.items() if values}
