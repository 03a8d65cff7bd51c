"""From texts, and what a model believes of their letters, to the pipeline's results."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from warraq_core.diacritization import choice, script
from warraq_core.diacritization.choice import Chooser, Endings
from warraq_core.diacritization.evidence import SoundEvidence
from warraq_core.diacritization.lexicon import Lexicon, Match, find_matches, fixed_marks, names_among
from warraq_core.diacritization.reading import Reading, read
from warraq_core.diacritization.sounds import before_written_pause
from warraq_core.documents.document import Document, splice
from warraq_core.documents.opening import read_string
from warraq_core.languages.arabic_script import LANGUAGE_NAMES, other_languages
from warraq_core.runtime.progress import track

logger = logging.getLogger(__name__)

_CHARACTERS_AT_ONCE = 200_000

Score = Callable[[Sequence[Reading]], list[np.ndarray]]


@dataclass(frozen=True)
class Belief:
    probabilities: np.ndarray
    from_text: np.ndarray
    evidence: SoundEvidence | None = None
    used_audio: bool = False


def mark_texts(
    texts: Sequence[str | Document],
    score: Score,
    endings: Endings,
    lexicon: Lexicon | None,
    return_words: bool,
    readings: int = 0,
    follows_rules: bool = False,
) -> list[dict[str, Any]]:
    sources = list(map(_Source, texts))
    lines = [source.lines for source in sources]
    finished: list[list[dict[str, Any]]] = [[] for _ in texts]
    for batch in track(_batches(lines), "Diacritizing", sum(map(len, lines)) // _CHARACTERS_AT_ONCE + 1):
        parts = [_Lines(sources[index], start, end, follows_rules) for index, start, end in batch]
        apply_lexicon(parts, lexicon, score)
        scores = score([part.hinted for part in parts])
        for (index, _, _), part, probabilities in zip(batch, parts, scores, strict=True):
            finished[index].append(part.marked(Belief(probabilities, probabilities), endings, return_words, readings))
    _warn_of(sources)
    return [source.result(parts, return_words) for source, parts in zip(sources, finished, strict=True)]


class _Source:
    """A document's prose, and the sentences in it that are in other languages."""

    def __init__(self, text: str | Document) -> None:
        self.document = read_string(text) if isinstance(text, str) else text
        self.lines = self.document.lines
        others = other_languages(self.lines)
        self.languages = sorted({stretch.language for stretch in others})
        self.arabic = splice(self.lines, ((start, end, " " * (end - start)) for start, end, _ in others))

    def result(self, parts: Sequence[dict[str, Any]], with_words: bool) -> dict[str, Any]:
        result: dict[str, Any] = {"text": self.document.write_lines("".join(part["text"] for part in parts))}
        if with_words:
            result["words"] = [word for part in parts for word in part["words"]]
        return result | {"unknown_languages": self.languages} if self.languages else result


def _warn_of(sources: Sequence[_Source]) -> None:
    for code in sorted({code for source in sources for code in source.languages}):
        name = LANGUAGE_NAMES.get(code, "another language")
        logger.warning("Sentences in %s are left as they are: the diacritizer knows only Arabic", name)


def _batches(texts: Sequence[str]) -> Iterator[list[tuple[int, int, int]]]:
    """Whole lines of the texts, by index, start and end, so that memory does not grow with a text's length."""
    batch, size = [], 0
    for index, text in enumerate(texts):
        start = 0
        while start < len(text):
            least = start + _CHARACTERS_AT_ONCE
            end = text.find("\n", least, least + _CHARACTERS_AT_ONCE) + 1
            end = end or text.find(" ", least + _CHARACTERS_AT_ONCE) + 1 or len(text)
            batch.append((index, start, end))
            size, start = size + end - start, end
            if size >= _CHARACTERS_AT_ONCE:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


class _Lines:
    """Lines that are scored together. The lexicon's marks are shown to the model as if they were typed."""

    def __init__(self, source: _Source, start: int, end: int, follows_rules: bool) -> None:
        self.source, self.offset, self.follows_rules = source, start, follows_rules
        self.reading = replace(read(source.arabic[start:end]), text=source.lines[start:end])
        self.hinted = self.reading
        self._fixed: np.ndarray | None = None

    def fix(self, matches: list[Match]) -> None:
        fixed = fixed_marks(self.reading, matches, keeps_shadda=self.follows_rules)
        self._fixed = fixed >= 0
        self.hinted = replace(self.reading, marks=np.where(self._fixed, fixed, self.reading.marks))

    def marked(self, belief: Belief, endings: Endings, with_words: bool, readings: int = 0) -> dict[str, Any]:
        ids, chooser = self.reading.ids, Chooser(self.hinted, self.follows_rules, self._fixed, endings)
        chosen = chooser.choose(belief.probabilities)
        pauses = before_written_pause(ids)
        if belief.evidence is not None and belief.used_audio:
            pauses = pauses | belief.evidence.before_pause()[script.word_numbers(ids)]
        marks = choice.apply_endings(ids, chosen, endings, pauses)
        result: dict[str, Any] = {"text": self.reading.write(marks)}
        if with_words:
            words = list(self._words(chooser, belief, chosen, marks))
            if readings:
                from warraq_core.diacritization.alternatives import written_readings

                def write(marks: np.ndarray) -> list[str]:
                    return self.reading.write_words(choice.apply_endings(ids, marks, endings, pauses))

                offered = written_readings(chooser, belief.probabilities, chosen, write, readings)
                words = [word | {"readings": each} for word, each in zip(words, offered, strict=True)]
            # A phrase in one code point, such as ﷺ, is one word of the user's.
            result["words"] = [next(same) for _, same in groupby(words, lambda word: (word["span"], word["text"]))]
        return result

    def _words(
        self, chooser: Chooser, belief: Belief, chosen: np.ndarray, marks: np.ndarray
    ) -> Iterable[dict[str, Any]]:
        reading: Reading = self.reading
        ids = reading.ids
        confidences = chooser.confidences(belief.probabilities)
        unheard = chooser.choose(belief.from_text) if belief.used_audio else chosen
        changed = np.bincount(script.word_numbers(ids), chosen != unheard) > 0
        bounds = (reading.word_bounds() + self.offset).tolist()
        for number, text in enumerate(reading.write_words(marks)):
            span = self.source.document.source_span(*bounds[number])
            word: dict[str, Any] = {"text": text, "span": span, "confidence": round(float(confidences[number]), 3)}
            if belief.evidence is not None:
                times = belief.evidence.times[number]
                found = belief.used_audio and not np.isnan(times[0])
                word["timestamp"] = tuple(times.round(2).tolist()) if found else None
                word["changed_by_audio"] = bool(changed[number])
            yield word


def apply_lexicon(parts: Sequence[_Lines], lexicon: Lexicon | None, score: Score) -> None:
    """Where a name is found, the model first reads the text unaided, to see if an ordinary word is meant."""
    found = [(part, matches) for part in parts if lexicon and (matches := find_matches(part.reading, lexicon))]
    unaided = iter(score([part.reading for part, _ in found if part.follows_rules]) if found else ())
    for part, matches in found:
        if part.follows_rules:
            chooser, probabilities = Chooser(part.reading, True), next(unaided)
            matches = names_among(matches, part.reading, chooser.choose(probabilities), chooser.shares(probabilities))
        part.fix(matches)


class Part(_Lines):
    """A whole text that is scored at once, as it must be with a recording."""

    def __init__(self, text: str | Document, follows_rules: bool) -> None:
        source = _Source(text)
        super().__init__(source, 0, len(source.lines), follows_rules)

    def finish(self, belief: Belief, endings: Endings, with_words: bool, readings: int = 0) -> dict[str, Any]:
        _warn_of([self.source])
        return self.source.result([self.marked(belief, endings, with_words, readings)], with_words)
