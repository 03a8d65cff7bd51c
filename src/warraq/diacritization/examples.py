"""Turns vowelled text into training examples."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from warraq.diacritization.labels import marks_per_letter, text_example, trusted_labels
from warraq.training.examples import Examples
from warraq_core.diacritization import script
from warraq_core.diacritization.reading import read
from warraq_core.diacritization.script import NO_MARK
from warraq_core.errors import InputError
from warraq_core.runtime.batching import groups

_LINES_AT_ONCE = 20_000


class TextExamples(Examples):
    """Lines packed into windows of at most `window` tokens, cut at a line's end where one is near."""

    def __init__(self, texts: Iterable[str], window: int, min_marks_per_letter: float) -> None:
        parts = [_kept_lines("\n".join(lines), min_marks_per_letter) for lines in groups(texts, _LINES_AT_ONCE)]
        if not any(len(ids) for ids, _, _ in parts):
            raise InputError(f"no line of the training text is Arabic with {min_marks_per_letter} marks a letter")
        self.ids, self.labels, self.ends_line = map(np.concatenate, zip(*parts, strict=True))
        strength = self.ends_line.astype(np.int8) * 3 + (self.ids >= script.COMMA) * ~script.is_letter(self.ids)
        self.bounds = np.fromiter(_cuts(strength + ~script.is_letter(self.ids), window), dtype=np.int64)
        self.lengths = np.diff(self.bounds)

    def __getitem__(self, index: int) -> dict[str, Any]:
        window = slice(self.bounds[index], self.bounds[index + 1])
        return {"input_ids": self.ids[window].astype(np.int64), "labels": self.labels[window].astype(np.int64)}


class WholeRows(Examples):
    """One example a text, with labels if any text has marks."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.readings = list(map(read, texts))
        self.lengths = [len(reading.ids) for reading in self.readings]
        self.labelled = any(reading.marks.any() for reading in self.readings)

    def __getitem__(self, index: int) -> dict[str, Any]:
        return text_example(self.readings[index], self.labelled)


def _kept_lines(text: str, min_marks_per_letter: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    reading = read(text)
    if not len(reading.ids):
        return reading.ids.astype(np.int8), reading.marks.astype(np.int8), reading.ends_line
    starts = np.flatnonzero(np.roll(reading.ends_line, 1))
    dense = marks_per_letter(reading.ids, reading.marks, starts) >= min_marks_per_letter
    kept = np.repeat(dense, np.diff(starts, append=len(reading.ids)))
    labels = trusted_labels(reading.ids, reading.marks)
    return reading.ids[kept].astype(np.int8), labels[kept].astype(np.int8), reading.ends_line[kept]


def _cuts(strength: np.ndarray, window: int) -> Iterator[int]:
    start = 0
    while len(strength) - start > window:
        yield start
        start += window - int(strength[start + window // 2 : start + window][::-1].argmax())
    yield from (start, len(strength))


def reveal_hints(labels: np.ndarray, share: float, generator: np.random.Generator) -> np.ndarray:
    """Marks as a writer might have typed them: none in most rows, and elsewhere a few or many, or the shadda alone."""
    rows = (len(labels), 1)
    rate = np.where(generator.random(rows) < share, generator.random(rows) ** 2, 0)
    hints = np.where(generator.random(labels.shape) < rate, labels.clip(min=0), NO_MARK)
    return np.where(generator.random(rows) < 0.2, script.without_vowel(hints), hints)


def hide_punctuation(ids: np.ndarray, share: float, generator: np.random.Generator) -> np.ndarray:
    inner_separator = ~script.is_letter(ids) & script.is_letter(np.roll(ids, -1, axis=1))
    inner_separator[:, -1] = False
    return np.where(inner_separator & (generator.random((len(ids), 1)) < share), script.SPACE, ids)
