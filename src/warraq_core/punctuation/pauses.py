"""What the timing of speech says about marks.

Every measure is relative to the speaker's latest words. So it is the same for slow and fast speech, and can tell a
recogniser that leaves a gap after every word from one that stretches its words over the pauses.
"""

import json
import math
from collections import deque
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

WEIGHTS_FILE = Path(__file__).with_name("pauses.json")
_REMEMBERED_WORDS = 30
# A word takes about as long as its letters and two more. A beat is the time of an average word.
_EXTRA_LETTERS = 2
_LONG_BEATS, _LONG_SECONDS = 1.3, 0.35


class Timing(NamedTuple):
    start: float
    end: float
    letters: int

    @classmethod
    def of(cls, start: object, end: object, text: str) -> "Timing | None":
        """None unless both are times, as they are not for a word that an aligner passed over."""
        try:
            first, last = float(start), float(end)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            return None
        return cls(first, last, sum(map(str.isalnum, text))) if math.isfinite(last - first) and first <= last else None


class Pause(NamedTuple):
    """The boundary after a word."""

    features: tuple[float, ...]
    is_long: bool
    """Whether it is enough to end a sentence, with no help from the words."""


class _Step(NamedTuple):
    """From one word's start to the next's."""

    seconds: float
    gap: float
    size: int


class Rhythm:
    def __init__(self) -> None:
        self._steps = deque([_Step(0.3, 0.0, 6), _Step(0.42, 0.04, 7)], maxlen=_REMEMBERED_WORDS)

    def pause(self, word: Timing, following: Timing) -> Pause | None:
        """Call it for each boundary in turn. None if time runs backwards, as at the start of another recording."""
        if following.start < word.start:
            return None
        step = _Step(following.start - word.start, max(0.0, following.start - word.end), word.letters + _EXTRA_LETTERS)
        pause = self._measure(step, word, following)
        self._steps.append(step)
        return pause

    def silence(self, word: Timing, until: float) -> Pause:
        """The pause so far after the latest word, as though an average word came next."""
        step = _Step(max(until, word.end) - word.start, max(0.0, until - word.end), word.letters + _EXTRA_LETTERS)
        return self._measure(step, word, None)

    def _measure(self, step: _Step, word: Timing, following: Timing | None) -> Pause:
        steps = self._steps
        paces = [each.seconds / each.size for each in steps]
        pace, size = max(median(paces), 1e-3), median(each.size for each in steps)
        usual_gap, beat = median(each.gap for each in steps), pace * size
        gap = max(0.0, step.gap - usual_gap) / beat

        def stretch(seconds: float, letters: float) -> float:
            return math.log(min(seconds / (pace * letters), 20) + 0.2)

        next_size = following.letters + _EXTRA_LETTERS if following else size
        # Times that were spread evenly, by word or by letter, say nothing.
        unevenness = min(
            median(abs(each - pace) for each in paces) / pace,
            median(abs(each.seconds - steps[-1].seconds) for each in steps) / beat,
        )
        features = (
            math.log(min(gap, 12) + 0.1),
            float(gap > 0.03),
            math.log1p(min(max(0.0, step.seconds - pace * step.size) / beat, 12)),
            stretch(step.seconds, step.size),
            stretch(word.end - word.start + usual_gap, step.size),
            stretch(following.end - following.start + usual_gap, next_size) if following else stretch(pace, 1),
            math.log(min(step.size / size, 4)),
            math.log(min(next_size / size, 4)),
            min(usual_gap / beat, 1),
            sum(each.gap > 0.03 * beat for each in steps) / len(steps),
            sum(each.gap - usual_gap > 0.5 * beat for each in steps) / len(steps),
            min(5 * unevenness, 1),
        )
        return Pause(features, gap >= _LONG_BEATS and step.gap >= _LONG_SECONDS)


@cache
def _weights() -> dict[str, np.ndarray]:
    return {name: np.array(values) for name, values in json.loads(WEIGHTS_FILE.read_bytes()).items()}


def evidence(pause: Pause) -> tuple[float, float]:
    """What to add to a tagger's logits for a comma and for the end of a sentence. `scripts/fit_pauses.py` fits it."""
    weights = _weights()
    hidden = np.tanh(weights["0.weight"] @ pause.features + weights["0.bias"])
    comma, ending = (weights["2.weight"] @ hidden + weights["2.bias"]).tolist()
    return comma, ending
