"""Stretches of speech from a recording, put end to end for a recogniser, and the way back to the recording's times."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.audio.pauses import Piece, quietest


@dataclass(frozen=True)
class Stretch:
    sound: Piece
    """The speech, with some of what lies on either side."""
    start: float
    end: float
    """Of the speech itself, in the recording's seconds."""

    @classmethod
    def whole(cls, sound: Piece) -> "Stretch":
        return cls(sound, sound.start, sound.start + sound.seconds)


@dataclass(frozen=True)
class Speech:
    """One with no stretches stands for a long pause."""

    stretches: tuple[Stretch, ...] = ()

    @classmethod
    def whole(cls, samples: np.ndarray, first_sample: int = 0) -> "Speech":
        return cls((Stretch.whole(Piece(first_sample, samples)),))

    @cached_property
    def samples(self) -> np.ndarray:
        return np.concatenate([stretch.sound.samples for stretch in self.stretches])

    @cached_property
    def joints(self) -> np.ndarray:
        """Where in `samples` each stretch's sound starts, and where the last ends, in seconds."""
        return np.cumsum([0, *(stretch.sound.seconds for stretch in self.stretches)])

    @property
    def seconds(self) -> float:
        return float(self.joints[-1])

    @property
    def spoken_seconds(self) -> float:
        return sum(stretch.end - stretch.start for stretch in self.stretches)

    @cached_property
    def shifts(self) -> np.ndarray:
        """For each stretch, what turns a time in `samples` into one in the recording."""
        return np.array([stretch.sound.start for stretch in self.stretches]) - self.joints[:-1]

    @property
    def pauses(self) -> np.ndarray:
        """The seconds between each two stretches."""
        return np.array([after.start - before.end for before, after in pairwise(self.stretches)])

    def stretch_at(self, seconds: float) -> int:
        return int(np.searchsorted(self.joints[1:-1], seconds, "right"))

    def part(self, first: int, end: int | None = None) -> "Speech":
        return Speech(self.stretches[first:end])

    def halves(self) -> tuple["Speech", "Speech"]:
        """Cut at a long pause near the middle, or else at the quietest moment there."""
        if len(self.stretches) > 1:
            cut = 1 + int((self.pauses.clip(max=1) - 4 * np.abs(self.joints[1:-1] / self.seconds - 0.5)).argmax())
            return self.part(0, cut), self.part(cut)
        cut, first = quietest(self.samples[: 2 * len(self.samples) // 3]), self.stretches[0]
        middle = first.sound.start + cut / SAMPLE_RATE
        before, after = (
            Piece(first.sound.first_sample, self.samples[:cut]),
            Piece(first.sound.first_sample + cut, self.samples[cut:]),
        )
        return Speech((Stretch(before, min(first.start, middle), min(first.end, middle)),)), Speech(
            (Stretch(after, max(first.start, middle), max(first.end, middle)),)
        )
