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


class PauseSplitter:
    """Gives pieces that hold every sample once. All but the last are a whole number of 20 ms frames."""

    def __init__(self, max_seconds: float) -> None:
        self._limit = round(max_seconds * SAMPLE_RATE)
        self._held: list[np.ndarray] = []
        self._held_samples = self._first_sample = 0

    def feed(self, block: np.ndarray) -> list[Piece]:
        self._held.append(np.array(block, dtype=np.float32))  # a copy, since a sound card refills its buffer
        self._held_samples += len(block)
        pieces = []
        while self._held_samples > self._limit:
            pieces.append(self._cut(quietest(self._joined()[: self._limit])))
        return pieces

    def close(self) -> list[Piece]:
        return [self._cut(self._held_samples)] if self._held_samples else []

    def _joined(self) -> np.ndarray:
        return self._held[0] if len(self._held) == 1 else np.concatenate(self._held)

    def _cut(self, length: int) -> Piece:
        samples = self._joined()
        piece, self._held = Piece(self._first_sample, samples[:length]), [samples[length:]]
        self._first_sample += length
        self._held_samples -= length
        return piece


def split_at_pauses(blocks: Iterable[np.ndarray], max_seconds: float) -> Iterator[Piece]:
    splitter = PauseSplitter(max_seconds)
    for block in blocks:
        yield from splitter.feed(block)
    yield from splitter.close()


def _frame_levels(samples: np.ndarray) -> np.ndarray:
    return samples[: len(samples) // _HOP * _HOP].reshape(-1, _HOP).std(axis=1)


def quietest(samples: np.ndarray) -> int:
    """The middle of the quietest quarter second in the later half."""
    levels = np.convolve(_frame_levels(samples), np.ones(_PAUSE_HOPS), mode="valid")
    earliest = len(levels) // 2
    return (earliest + int(levels[earliest:].argmin()) + _PAUSE_HOPS // 2) * _HOP


def is_silent(samples: np.ndarray) -> bool:
    """Whether the clip is too quiet or too short to hold a word."""
    return int((_frame_levels(samples) > _SILENCE).sum()) < 4
