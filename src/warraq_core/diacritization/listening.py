"""Lets a recording correct the text model: aligns the two, runs the lattice in windows, and weighs what it heard."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from warraq_core.diacritization import script
from warraq_core.diacritization.lattice import forward_backward
from warraq_core.diacritization.sounds import (
    BLANK,
    FIRST_SOUND,
    FRAME_SECONDS,
    SOUND_COUNT,
    before_written_pause,
    sounds_of,
)

_WINDOW_FRAMES = 400
_ANCHOR_LETTERS = 6
# Between anchors this far apart, the recording and the text have nothing in common.
_MOST_CELLS = 600_000
_PAUSE_SECONDS = 0.3


@dataclass(frozen=True)
class Weighing:
    """How far the acoustic head is believed. Chosen on the even rows of the speech validation sets."""

    sharpness: float = 0.5
    """The power to which its probabilities are raised, since CTC is overconfident."""
    floor: float = 1e-3
    """No sound is ever ruled out by more than this."""
    missed_shadda: float = 0.8
    """How often a doubled letter is heard as a single one. It differs only in length, which tempo hides."""
    dropped_ending: float = 0.05
    """How often a speaker drops an ending with no pause after it."""
    dropped_at_pause: float = 0.9
    word_fit: tuple[float, float] = (0.3, 0.8)
    """A word's sound counts for nothing at the first fit, and in full at the second."""


@dataclass(frozen=True)
class Heard:
    """`likelihoods` has a row a token. The other arrays have one entry a word; times are NaN if it was not found."""

    likelihoods: np.ndarray
    word_fits: np.ndarray
    times: np.ndarray
    fit: float
    """The share of the text's letters that were heard, from 0 to 1."""

    def before_pause(self) -> np.ndarray:
        return np.append(self.times[1:, 0], np.inf) - self.times[:, 1] >= _PAUSE_SECONDS


def listen(ids: np.ndarray, probabilities: np.ndarray, emissions: np.ndarray, weighing: Weighing) -> Heard:
    """`probabilities` are the text model's, a row a token; `emissions` the acoustic head's, a row a frame."""
    places = np.flatnonzero(script.is_letter(ids))
    letters = ids[places]
    word_starts = np.flatnonzero(script.first_letters(ids)[places])
    boundaries = np.append(word_starts, len(letters))
    as_written, at_pause = (sounds[places] for sounds in _sounds_of_every_class(ids))

    # The prior only guides the alignment and is divided out again, so it is kept flat.
    prior = np.full((len(letters), SOUND_COUNT), 0.01)
    for sounds in (as_written, at_pause):
        np.add.at(prior, (np.arange(len(letters))[:, None], sounds), probabilities[places] / 2)

    posterior, support = np.zeros_like(prior), np.zeros(len(letters))
    times = np.full((len(word_starts), 2), np.nan)
    for frames, words in _windows(emissions, letters, word_starts):
        span = slice(boundaries[words.start], boundaries[words.stop])
        starts = word_starts[words] - span.start
        window = emissions[frames].astype(np.float64) + 1e-7
        found = forward_backward(window**weighing.sharpness, letters[span], starts, prior[span])
        posterior[span] = found.sounds
        support[span] = _support(window, letters[span], found.letter_frames)
        times[words] = (frames.start + _word_frames(found.active_frames, starts)) * FRAME_SECONDS

    word_fits = np.add.reduceat(support, word_starts) / np.diff(boundaries)
    evidence = posterior / prior + 1e-30
    evidence = evidence / evidence.max(1, keepdims=True) + weighing.floor
    evidence[:, script.SHADDA_ID :] += weighing.missed_shadda * evidence[:, : script.SUKUN_ID]
    heard = Heard(np.ones_like(probabilities), word_fits, times, float(support.mean()))

    word_of_letter = script.word_numbers(ids)[places]
    pauses = before_written_pause(ids)[places] | heard.before_pause()[word_of_letter]
    dropped = np.where(pauses, weighing.dropped_at_pause, weighing.dropped_ending)[:, None]
    likelihoods = (1 - dropped) * np.take_along_axis(evidence, as_written, 1)
    likelihoods += dropped * np.take_along_axis(evidence, at_pause, 1)
    trust = np.interp(word_fits, weighing.word_fit, (0, 1))
    heard.likelihoods[places] = likelihoods ** trust[word_of_letter, None]
    return heard


def _sounds_of_every_class(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What each token would sound like with each class of mark: in running speech, and before a pause."""
    classes = [np.full(len(ids), mark) for mark in range(len(script.MARKS))]
    as_written = np.column_stack([sounds_of(ids, marks) for marks in classes])
    return as_written, np.column_stack([sounds_of(ids, script.pausal(ids, marks)) for marks in classes])


def _support(emissions: np.ndarray, letters: np.ndarray, letter_frames: np.ndarray) -> np.ndarray:
    """How plainly each letter was heard where the lattice put it, from 0 to 1."""
    # A letter that the head half heard counts for more than half: it only has to rule out other words.
    plainness = (emissions[:, letters] / emissions.max(1, keepdims=True)) ** 0.5
    occupancy = letter_frames.sum(0)
    return (plainness * letter_frames).sum(0) / np.maximum(occupancy, 1)


def _word_frames(active_frames: np.ndarray, word_starts: np.ndarray) -> np.ndarray:
    active = np.add.reduceat(active_frames, word_starts, axis=1) > 0.5
    frames = np.column_stack([active.argmax(0), len(active) - active[::-1].argmax(0)])
    return np.where(active.max(0)[:, None], frames, np.nan)


def _windows(emissions: np.ndarray, letters: np.ndarray, word_starts: np.ndarray) -> Iterator[tuple[slice, slice]]:
    """Frames and the words in them, cut where the letters that the head hears unaided agree with the text."""
    cuts = [(0, 0)]
    if len(emissions) > 2 * _WINDOW_FRAMES:
        anchors = [*_anchors(emissions, letters, word_starts), (len(emissions), len(word_starts))]
        for anchor, following in itertools.pairwise(anchors):
            if following[0] - cuts[-1][0] > _WINDOW_FRAMES or following[1] - cuts[-1][1] > _WINDOW_FRAMES // 10:
                cuts.append(anchor)
    cuts.append((len(emissions), len(word_starts)))
    boundaries = np.append(word_starts, len(letters))
    for (first_frame, first_word), (end_frame, end_word) in itertools.pairwise(cuts):
        cells = (end_frame - first_frame) * (boundaries[end_word] - boundaries[first_word])
        if 0 < cells <= _MOST_CELLS and end_word - first_word <= _WINDOW_FRAMES:
            yield slice(first_frame, end_frame), slice(first_word, end_word)


def _anchors(emissions: np.ndarray, letters: np.ndarray, word_starts: np.ndarray) -> Iterator[tuple[int, int]]:
    """The frame and number of each word that starts inside a run of agreeing letters."""
    from rapidfuzz.distance import Levenshtein

    best = emissions.argmax(1)
    onsets = np.flatnonzero((best != np.append(BLANK, best[:-1])) & (best != BLANK) & (best < FIRST_SOUND))
    heard, written = bytes(best[onsets].tolist()), bytes(letters.tolist())
    for run in Levenshtein.opcodes(heard, written, score_hint=len(written) // 4).as_matching_blocks():
        if run.size >= _ANCHOR_LETTERS:
            first, end = np.searchsorted(word_starts, (run.b + 2, run.b + run.size - 1))
            for word in range(first, end):
                yield int(onsets[run.a + word_starts[word] - run.b]), word
