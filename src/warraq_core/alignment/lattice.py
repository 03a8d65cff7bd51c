"""Forward-backward over the CTC paths that spell known letters, in any alphabet.

A letter may be followed by one of some further units, its sounds, which the text does not give: Arabic's vowels are
such. It has the states `letter`, `blank` (waiting for its sound), one for each sound, and `rest` (a blank after the
sound). Before each word, and after the last, is a `gap`, which absorbs speech that is not in the text. A word that
was not spoken is jumped over.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SKIP_COST = 2.5
"""In nats, for each letter of a word that is jumped over."""
FOREIGN_COST = 2.5
"""In nats, for each frame of speech in a gap."""
_LETTER, _BLANK, _REST, _SOUNDS = 0, 1, 2, slice(3, None)


@dataclass(frozen=True)
class Units:
    """What the columns of a CTC model's output stand for. Those not named here are letters."""

    blank: int
    sounds: Sequence[int] = ()
    silent: Sequence[int] = ()
    """Units that spell no letter of a text, such as a word delimiter."""


@dataclass(frozen=True)
class Posterior:
    log_likelihood: float
    sounds: np.ndarray
    """For each letter, the probability that it was spoken with each sound; column 0 is no sound."""
    letter_frames: np.ndarray
    """The probability that each frame is in each letter's own state, of shape (frames, letters)."""
    active_frames: np.ndarray
    """The same for the letter or its sound."""


def forward_backward(
    emissions: np.ndarray, letters: np.ndarray, word_starts: np.ndarray, units: Units, prior: np.ndarray | None = None
) -> Posterior:
    """`emissions` has each frame's probability of each unit, and `prior` each letter's weight for no sound and each."""
    frames, count, words = len(emissions), len(letters), len(word_starts)
    emissions = emissions.astype(np.float64)
    prior = np.ones((count, 1 + len(units.sounds))) if prior is None else prior
    blanks = emissions[:, [units.blank, *units.silent]].sum(1)
    silent, voiced = prior[:, 0], prior[:, 1:]
    state_emissions = np.empty((frames, count, 3 + voiced.shape[1]))
    state_emissions[..., _LETTER] = emissions[:, letters]
    state_emissions[..., _BLANK] = state_emissions[..., _REST] = blanks[:, None]
    state_emissions[..., _SOUNDS] = emissions[:, None, list(units.sounds)]
    in_gap = np.maximum(blanks, emissions.max(1) * np.exp(-FOREIGN_COST))

    word_ends = np.append(word_starts[1:], count) - 1
    boundaries = np.append(word_starts, count)
    distances = boundaries[None, :] - boundaries[:, None]
    jumps = np.where(distances >= 0, np.exp(-SKIP_COST * np.abs(distances)), 0)
    # CTC needs a blank between equal letters; at a word's end there is the gap for that.
    direct = silent * np.append(letters[1:] != letters[:-1], True)
    direct[word_ends] = silent[word_ends]

    def leave(states: np.ndarray) -> np.ndarray:
        return states[:, _LETTER] * direct + states[:, _BLANK] * silent + states[:, _REST:].sum(1)

    # So that each path is counted once, a word's last letter has no blanks: the gap takes them. Jumps start there too.
    state_emissions[:, word_ends, _REST] = 0
    waits = np.ones(count)
    waits[word_ends] = 0
    silent = silent * waits

    forward, scales = np.empty_like(state_emissions), np.empty(frames)
    states, gaps = np.zeros(forward.shape[1:]), np.zeros(words + 1)
    gaps[0] = 1
    for frame in range(frames):
        leaving = leave(states)
        gaps[1:] += leaving[word_ends]
        entering = np.concatenate(([0], leaving[:-1]))
        entering[word_starts] = (gaps @ jumps)[:-1]
        spelled = states[:, _LETTER] + states[:, _BLANK]
        current = forward[frame]
        current[:, _LETTER] = states[:, _LETTER] + entering
        current[:, _BLANK] = spelled
        current[:, _REST] = states[:, _REST:].sum(1)
        current[:, _SOUNDS] = states[:, _SOUNDS] + spelled[:, None] * voiced
        current *= state_emissions[frame]
        gaps *= in_gap[frame]
        scales[frame] = current.sum() + gaps.sum()
        current /= scales[frame]
        gaps /= scales[frame]
        states = current
    gaps[1:] += leave(states)[word_ends]
    total = max(float(gaps @ jumps[:, -1]), 1e-300)

    sounds = np.zeros_like(prior, dtype=np.float64)
    letter_frames, active_frames = np.empty((frames, count)), np.empty((frames, count))
    onward, gaps = np.zeros(count), jumps[:, -1] / total
    ahead = np.zeros_like(states)
    for frame in reversed(range(frames)):
        onward[word_ends] = gaps[1:]
        voicing = ahead[:, _SOUNDS] * voiced
        spelling = ahead[:, _BLANK] + voicing.sum(1)
        backward = np.empty_like(ahead)
        backward[:, _LETTER] = ahead[:, _LETTER] + spelling + onward * direct
        backward[:, _BLANK] = spelling + onward * silent
        backward[:, _REST] = ahead[:, _REST] + onward
        backward[:, _SOUNDS] = ahead[:, _SOUNDS] + backward[:, _REST, None]

        states = forward[frame]
        sounds[:, 0] += onward * (states[:, _LETTER] * direct + states[:, _BLANK] * silent)
        sounds[:, 1:] += voicing * (states[:, _LETTER] + states[:, _BLANK])[:, None]
        letter_frames[frame] = states[:, _LETTER] * backward[:, _LETTER]
        active_frames[frame] = letter_frames[frame] + (states[:, _SOUNDS] * backward[:, _SOUNDS]).sum(1)

        ahead = backward * state_emissions[frame] / scales[frame]
        onward = np.append(ahead[1:, _LETTER], 0)
        gaps = gaps * in_gap[frame] / scales[frame] + jumps[:, :-1] @ ahead[word_starts, _LETTER]
    return Posterior(float(np.log(scales).sum() + np.log(total)), sounds, letter_frames, active_frames)
