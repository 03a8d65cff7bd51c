"""Puts decoded sound at the times that its container gives it."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

logger = logging.getLogger(__name__)

JITTER = 0.1
"""Seconds by which timestamps may stray, through rounding, a codec's priming or a recorder's clock."""
_LEAST_RESTART = 1.0
_SILENCE_ALLOWED, _SILENCE_PER_SOUND = 30 * 60.0, 10
_LONGEST_BROADCAST_GAP = 60.0


class Block(NamedTuple):
    samples: np.ndarray
    rate: int
    time: float | None = None
    """Of its first sample. None means that it follows the block before."""


def placed(blocks: Iterable[Block], start: float, clock_may_jump: bool, name: str) -> Iterator[Block]:
    """The sound from `start` on, with silence where the track has none.

    Nothing is dropped where times overlap. A jump that is too long to be a gap is a fault of the clock, and is closed.
    In formats whose `clock_may_jump`, as a broadcast's does between programmes, that is soon.
    """
    position, shift, allowance = None, 0.0, _SILENCE_ALLOWED
    for block, following in pairwise(chain(blocks, [Block(np.zeros(0), 1)])):
        seconds = len(block.samples) / block.rate
        if position is None:  # after a seek, only its time says where the first block is
            position = min(start, block.time or 0) if start else 0.0
        gap = 0.0 if block.time is None else block.time - shift - position
        if following.time is not None and abs(following.time - shift - position - seconds) <= JITTER:
            gap = 0.0  # one wrong timestamp
        if gap > (min(allowance, _LONGEST_BROADCAST_GAP) if clock_may_jump else allowance):
            logger.warning("The clock of %s jumps by %.0f s at %.1f s; later times leave that out", name, gap, position)
            shift += gap
        elif gap < -_LEAST_RESTART:
            shift += gap
        elif gap > JITTER:
            yield from _silence(position + gap - max(position, start), block.rate)
            position, allowance = position + gap, allowance - gap
        yield Block(block.samples[max(0, round((start - position) * block.rate)) :], block.rate)
        position, allowance = position + seconds, allowance + _SILENCE_PER_SOUND * seconds


def _silence(seconds: float, rate: int) -> Iterator[Block]:
    for left in range(round(seconds * rate), 0, -rate):
        yield Block(np.zeros(min(left, rate), np.float32), rate)
