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
    jobs = [list(_jobs(decider.settings, each.passages, language, options)) for each in documents]
    pending = [job for each in jobs for job in each if job.is_known]
    rounds = sum(len(job.passage.text) for job in pending) // (6 * _WORDS_AT_ONCE) + 1
    for streams in track(_rounds(pending), "Punctuating", rounds):
        decider.advance(streams)
    return [_result(*pair, language) for pair in zip(documents, jobs, strict=True)]


class _PassageJob:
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


def _jobs(
    settings: PunctuatorSettings, passages: Sequence[Passage], given: str | None, options: dict[str, Any]
) -> Iterator[_PassageJob]:
    finder = None if given else settings.finder
    words = sampled_words(" ".join(passage.text for passage in passages)) if finder else []
    shared = finder.find(words) if finder and words else given
    for passage in passages:
        own = sampled_words(passage.text) if finder and len(passages) > 1 else []
        language = finder.find(own) if finder and len(own) >= _WORDS_FOR_OWN_LANGUAGE else shared
        stream = Stream(settings, language=language, pace="whole", insists=given is not None, **options)
        # A space before a French question mark would split a CTM's word in two.
        stream.writer.adds_spaces = not passage.times
        yield _PassageJob(passage, stream, not finder or language is None or settings.knows(language))


def _rounds(jobs: Sequence[_PassageJob]) -> Iterator[list[Stream]]:
    """The streams that have new words, a bounded number of words at a time."""
    upcoming = iter(jobs)
    active: list[_PassageJob] = []
    while active := [*active, *islice(upcoming, _PASSAGES_AT_ONCE - len(active))]:
        for job in active:
            job.read_on(max(_WORDS_AT_ONCE // len(active), _WORDS_AT_ONCE // 8))
        yield [job.stream for job in active]
        for job in active:
            job.write()
            if job.stream.draining:
                job.stream.memory = None
        active = [job for job in active if not job.stream.draining]


def _result(document: Document, jobs: Sequence[_PassageJob], given: str | None) -> dict[str, Any]:
    result: dict[str, Any] = {"text": document.write(job.text for job in jobs)}
    sizes: Counter[str | None] = Counter()
    for job in jobs:
        sizes[job.stream.follower.language] += len(job.passage.text)
    if language := given or max(sizes, key=sizes.__getitem__, default=None):
        result["language"] = language
    scripts = {script for job in jobs for script in job.stream.unknown_scripts}
    languages = {job.stream.follower.language or "" for job in jobs if not job.is_known}
    warn_of(scripts, languages)
    unknown = {"unknown_scripts": sorted(scripts), "unknown_languages": sorted(languages)}
    return result | {name: values for name, values in unknown.items() if values}
