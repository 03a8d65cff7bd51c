"""Cuts readings of any length into windows, and scores those in batches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from warraq_core.diacritization import script
from warraq_core.diacritization.encoders import TextEncoder
from warraq_core.diacritization.reading import Reading
from warraq_core.runtime.batching import pad, sorted_batches

_WINDOW, _MARGIN = 500, 50
TOKENS_AT_ONCE = 3000


@dataclass(frozen=True)
class Window:
    """Tokens that are scored together. Those outside `kept` are only context."""

    tokens: slice
    kept: slice

    @property
    def inner(self) -> slice:
        return slice(self.kept.start - self.tokens.start, self.kept.stop - self.tokens.start)


def windows(ends: np.ndarray, longest: int = _WINDOW) -> list[Window]:
    """One window for each run of tokens up to a true entry of `ends`, or several overlapping ones if it is long."""
    found = []
    stops = (np.flatnonzero(ends) + 1).tolist()
    for start, stop in zip([0, *stops], stops, strict=False):
        step = longest if stop - start <= longest else longest - 2 * _MARGIN
        for first in range(start, stop, step):
            last = min(first + step, stop)
            found.append(Window(slice(max(start, first - _MARGIN), min(stop, last + _MARGIN)), slice(first, last)))
    return found


def score_lines(readings: Sequence[Reading], encoder: TextEncoder, silence: np.ndarray) -> list[np.ndarray]:
    """Each token's probabilities on text alone. Every line is read on its own."""
    results = [np.empty((len(reading.ids), len(script.MARKS)), np.float32) for reading in readings]
    work = [
        (reading, result, window)
        for reading, result in zip(readings, results, strict=True)
        for window in windows(reading.ends_line)
    ]
    lengths = [window.tokens.stop - window.tokens.start + silence.shape[1] for _, _, window in work]
    for batch in sorted_batches(lengths, TOKENS_AT_ONCE):
        chosen = [work[index] for index in batch]
        ids = pad([reading.ids[window.tokens] for reading, _, window in chosen])
        hints = pad([reading.marks[window.tokens] for reading, _, window in chosen])
        for (_, result, window), row in zip(chosen, encoder(ids, hints, silence)[0], strict=True):
            result[window.kept] = row[window.inner]
    return results
