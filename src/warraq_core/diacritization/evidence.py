"""How far a recording speaks for each mark of a text, by the vowel lattice."""

from dataclasses import dataclass

import numpy as np

from warraq_core.alignment.anchors import letter_onsets
from warraq_core.alignment.chance import beats_chance
from warraq_core.alignment.placing import place_words
from warraq_core.diacritization import script
from warraq_core.diacritization.sounds import (
    FRAME_SECONDS,
    FREQUENCIES,
    SOUND_COUNT,
    UNITS,
    before_written_pause,
    sounds_of,
)

PAUSE_SECONDS = 0.3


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
    least_word_fit: float = 0.5
    """Below it, the sound is more likely another word's, and the word gets neither its vowels nor its time."""


@dataclass(frozen=True)
class SoundEvidence:
    """`likelihoods` has a row a token. The other arrays have one entry a word; times are NaN if it was not found."""

    likelihoods: np.ndarray
    word_fits: np.ndarray
    times: np.ndarray
    fit: float
    """The share of the text's letters that were heard, from 0 to 1."""

    def before_pause(self) -> np.ndarray:
        return np.append(self.times[1:, 0], np.inf) - self.times[:, 1] >= PAUSE_SECONDS

    def fits(self, ids: np.ndarray, emissions: np.ndarray, min_fit: float) -> bool:
        """Whether the recording is of this text, or of some twenty words of it in a row, and not just by chance."""
        if not min_fit:
            return True
        run, lengths = np.ones(min(20, len(self.word_fits))), np.bincount(script.word_numbers(ids)) - 1
        heard, written = (np.convolve(each, run, "valid") for each in (self.word_fits * lengths, lengths))
        first = int((heard / written).argmax())
        words = slice(first, first + len(run))
        if heard[first] / written[first] < min_fit or np.isnan(self.times[words]).all():
            return False
        onsets = letter_onsets(emissions, UNITS)
        start, end = np.nanmin(self.times[words]) - PAUSE_SECONDS, np.nanmax(self.times[words]) + PAUSE_SECONDS
        near = onsets[(onsets * FRAME_SECONDS >= start) & (onsets * FRAME_SECONDS <= end)]
        letters = ids[script.is_letter(ids)][lengths[:first].sum() : lengths[: words.stop].sum()]
        return beats_chance(emissions[near], letters, FREQUENCIES, places=int(lengths.sum()) * len(onsets))


def weigh_sound(ids: np.ndarray, probabilities: np.ndarray, emissions: np.ndarray, weighing: Weighing) -> SoundEvidence:
    """`probabilities` are the text model's, a row a token; `emissions` the acoustic head's, a row a frame."""
    places = np.flatnonzero(script.is_letter(ids))
    letters = ids[places]
    word_starts = np.flatnonzero(script.first_letters(ids)[places])
    as_written, at_pause = (sounds[places] for sounds in _sounds_of_every_class(ids))

    # The prior only guides the alignment and is divided out again, so it is kept flat.
    prior = np.full((len(letters), SOUND_COUNT), 0.01)
    for sounds in (as_written, at_pause):
        np.add.at(prior, (np.arange(len(letters))[:, None], sounds), probabilities[places] / 2)

    placing = place_words(emissions, letters, word_starts, UNITS, prior, weighing.sharpness)
    word_fits = np.add.reduceat(placing.support, word_starts) / np.diff(word_starts, append=len(letters))
    evidence = placing.sounds / prior + 1e-30
    evidence = evidence / evidence.max(1, keepdims=True) + weighing.floor
    evidence[:, script.SHADDA_ID :] += weighing.missed_shadda * evidence[:, : script.SUKUN_ID]
    is_spoken = word_fits >= weighing.least_word_fit
    times = np.where(is_spoken[:, None], placing.word_frames * FRAME_SECONDS, np.nan)
    weighed = SoundEvidence(np.ones_like(probabilities), word_fits, times, float(placing.support.mean()))

    word_of_letter = script.word_numbers(ids)[places]
    pauses = before_written_pause(ids)[places] | weighed.before_pause()[word_of_letter]
    dropped = np.where(pauses, weighing.dropped_at_pause, weighing.dropped_ending)[:, None]
    likelihoods = (1 - dropped) * np.take_along_axis(evidence, as_written, 1)
    likelihoods += dropped * np.take_along_axis(evidence, at_pause, 1)
    trust = np.interp(word_fits, weighing.word_fit, (0, 1)) * is_spoken
    weighed.likelihoods[places] = likelihoods ** trust[word_of_letter, None]
    return weighed


def _sounds_of_every_class(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What each token would sound like with each class of mark: in running speech, and before a pause."""
    classes = [np.full(len(ids), mark) for mark in range(len(script.MARKS))]
    as_written = np.column_stack([sounds_of(ids, marks) for marks in classes])
    return as_written, np.column_stack([sounds_of(ids, script.pausal(ids, marks)) for marks in classes])
