"""Splits a recording at its quietest moments, without holding more than a piece of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from warraq_core.audio.decoding import SAMPLE_RATE

_HOP = SAMPLE_RATE // 50
_PAUSE_HOPS = 12
_SILENCE = 10 ** (-66 / 20)


@dataclass(frozen=True)
class Piece:
    first_sample: int
    samples: np.ndarray

    @property
    def start(self) -> float:
        return self.first_sample / SAMPLE_RATE

    @property
    def seconds(self) -> float:
        return len(self.samples) / SAMPLE_RATE


def split_at_pauses(blocks: Iterable[np.ndarray], max_seconds: float) -> Iterator[Piece]:
    """Pieces that hold every sample once. All but the last are a whole number of 20 ms frames."""
    limit = round(max_seconds * SAMPLE_RATE)
    held, first_sample = np.zeros(0, dtype=np.float32), 0
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) > limit:
            cut = _quietest(held[:limit])
            yield Piece(first_sample, held[:cut])
            held, first_sample = held[cut:], first_sample + cut
    if len(held):
        yield Piece(first_sample, held)


def _frame_levels(samples: np.ndarray) -> np.ndarray:
    return samples[: len(samples) // _HOP * _HOP].reshape(-1, _HOP).std(axis=1)


def _quietest(samples: np.ndarray) -> int:
    levels = np.convolve(_frame_levels(samples), np.ones(_PAUSE_HOPS), mode="valid")
    earliest = len(levels) // 2
    return (earliest + int(levels[earliest:].argmin()) + _PAUSE_HOPS // 2) * _HOP


def is_silent(samples: np.ndarray) -> bool:
    """Whether the clip is too quiet or too short to hold a word."""
    return int((_frame_levels(samples) > _SILENCE).sum()) < 4
