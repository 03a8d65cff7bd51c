"""Cuts a long recording and its text into windows, where the letters that the model hears unaided agree with it."""

import itertools
from collections.abc import Iterator

import numpy as np

from warraq_core.alignment.lattice import Units

_WINDOW_FRAMES = 400
_ANCHOR_LETTERS = 6
# Between anchors this far apart, the recording and the text have nothing in common.
_MOST_CELLS = 600_000


def letter_onsets(emissions: np.ndarray, units: Units) -> np.ndarray:
    """The first frame of each letter that the model hears unaided."""
    best, others = emissions.argmax(1), [units.blank, *units.sounds, *units.silent]
    return np.flatnonzero((np.diff(best, prepend=-1) != 0) & ~np.isin(best, others))


def anchored_windows(
    emissions: np.ndarray, letters: np.ndarray, word_starts: np.ndarray, units: Units
) -> Iterator[tuple[slice, slice]]:
    """Frames and the words in them, cut where the letters that the head hears unaided agree with the text."""
    cuts = [(0, 0)]
    if len(emissions) > 2 * _WINDOW_FRAMES:
        anchors = [*_anchors(emissions, letters, word_starts, units), (len(emissions), len(word_starts))]
        for anchor, following in itertools.pairwise(anchors):
            if following[0] - cuts[-1][0] > _WINDOW_FRAMES or following[1] - cuts[-1][1] > _WINDOW_FRAMES // 10:
                cuts.append(anchor)
    cuts.append((len(emissions), len(word_starts)))
    boundaries = np.append(word_starts, len(letters))
    for (first_frame, first_word), (end_frame, end_word) in itertools.pairwise(cuts):
        cells = (end_frame - first_frame) * (boundaries[end_word] - boundaries[first_word])
        if 0 < cells <= _MOST_CELLS and end_word - first_word <= _WINDOW_FRAMES:
            yield slice(first_frame, end_frame), slice(first_word, end_word)


def _anchors(
    emissions: np.ndarray, letters: np.ndarray, word_starts: np.ndarray, units: Units
) -> Iterator[tuple[int, int]]:
    """The frame and number of each word that starts inside a run of agreeing letters."""
    from rapidfuzz.distance import Levenshtein

    onsets = letter_onsets(emissions, units)
    heard, written = emissions[onsets].argmax(1).tolist(), letters.tolist()
    for run in Levenshtein.opcodes(heard, written, score_hint=len(written) // 4).as_matching_blocks():
        if run.size >= _ANCHOR_LETTERS:
            first, end = np.searchsorted(word_starts, (run.b + 2, run.b + run.size - 1))
            for word in range(first, end):
                yield int(onsets[run.a + word_starts[word] - run.b]), word
