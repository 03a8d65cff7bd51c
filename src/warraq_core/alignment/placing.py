"""Where the words of a text of any length lie in a CTC model's output, and how plainly they were heard."""

from dataclasses import dataclass

import numpy as np

from warraq_core.alignment.anchors import anchored_windows
from warraq_core.alignment.lattice import Units, forward_backward


@dataclass(frozen=True)
class Placing:
    word_frames: np.ndarray
    """Each word's first frame and the one after its last, or NaN if it was not found."""
    support: np.ndarray
    """How plainly each letter was heard, from 0 to 1."""
    sounds: np.ndarray
    """See `Posterior`."""


def place_words(
    emissions: np.ndarray,
    letters: np.ndarray,
    word_starts: np.ndarray,
    units: Units,
    prior: np.ndarray | None = None,
    sharpness: float = 1.0,
) -> Placing:
    """See `forward_backward`. The emissions are raised to the power `sharpness`, since CTC is overconfident."""
    boundaries = np.append(word_starts, len(letters))
    word_frames = np.full((len(word_starts), 2), np.nan)
    support, sounds = np.zeros(len(letters)), np.zeros((len(letters), 1 + len(units.sounds)))
    for frames, words in anchored_windows(emissions, letters, word_starts, units):
        span = slice(boundaries[words.start], boundaries[words.stop])
        starts, window = word_starts[words] - span.start, emissions[frames].astype(np.float64) + 1e-7
        found = forward_backward(
            window**sharpness, letters[span], starts, units, None if prior is None else prior[span]
        )
        sounds[span], support[span] = found.sounds, _support(window, letters[span], found.letter_frames)
        word_frames[words] = frames.start + _word_frames(found.active_frames, starts)
    return Placing(word_frames, support, sounds)


def _support(emissions: np.ndarray, letters: np.ndarray, letter_frames: np.ndarray) -> np.ndarray:
    # A letter that the head half heard counts for more than half: it only has to rule out other words.
    plainness = (emissions[:, letters] / emissions.max(1, keepdims=True)) ** 0.5
    occupancy = letter_frames.sum(0)
    return (plainness * letter_frames).sum(0) / np.maximum(occupancy, 1)


def _word_frames(active_frames: np.ndarray, word_starts: np.ndarray) -> np.ndarray:
    active = np.add.reduceat(active_frames, word_starts, axis=1) > 0.5
    frames = np.column_stack([active.argmax(0), len(active) - active[::-1].argmax(0)])
    return np.where(active.max(0)[:, None], frames, np.nan)
