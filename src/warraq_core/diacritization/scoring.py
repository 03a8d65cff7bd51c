"""Gives each letter its probabilities from the members' text encoders, with any speech prefixes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from warraq_core.diacritization import script
from warraq_core.diacritization.encoders import TextEncoders
from warraq_core.diacritization.passes import average_passes
from warraq_core.diacritization.reading import Reading
from warraq_core.diacritization.recording import EncodedRecording
from warraq_core.diacritization.settings import DiacritizerSettings
from warraq_core.diacritization.windows import TOKENS_AT_ONCE, Window, score_lines, windows
from warraq_core.runtime.batching import sorted_batches


@dataclass(frozen=True)
class TextScorer:
    settings: DiacritizerSettings
    encoders: TextEncoders
    passes: int
    stop_early: bool

    def from_text(self, readings: Sequence[Reading]) -> list[np.ndarray]:
        if self._samples:
            return [self._by_window(reading, reading.ends_line, {}) for reading in readings]
        by_member = (
            score_lines(readings, self.encoders.of(number), silence) for number, silence in enumerate(self._silences)
        )
        return [each[0] if len(each) == 1 else np.mean(each, axis=0) for each in zip(*by_member, strict=True)]

    def with_prefixes(self, reading: Reading, recording: EncodedRecording) -> np.ndarray:
        """Each window is given the piece of the recording that lies at the same share of the whole."""
        ends = _proportional_ends(reading.ids, recording.frames[min(recording.frames)])
        return self._by_window(reading, ends, recording.prefixes)

    @property
    def _samples(self) -> bool:
        return self.passes > 1 and any(member.has_dropout for member in self.settings.members)

    @property
    def _silences(self) -> list[np.ndarray]:
        return [np.zeros((1, each.prefix_tokens, each.hidden_size), np.float32) for each in self.settings.members]

    def _by_window(self, reading: Reading, ends: np.ndarray, prefixes: dict[int, list[np.ndarray]]) -> np.ndarray:
        result = np.empty((len(reading.ids), len(script.MARKS)), np.float32)
        for window in windows(ends):
            speech = self._silences
            for number, pieces in prefixes.items():
                speech[number] = pieces[int(ends[: window.kept.start].sum()) * len(pieces) // int(ends.sum())]
            result[window.kept] = self._score_window(reading, window, speech)
        return result

    def _score_window(self, reading: Reading, window: Window, speech: list[np.ndarray]) -> np.ndarray:
        text = reading.ids[None, window.tokens], reading.marks[None, window.tokens]
        if not self._samples:
            rows = [self.encoders.of(number)(*text, prefix)[0][0] for number, prefix in enumerate(speech)]
            return np.mean(rows, axis=0)[window.inner]
        # Each window starts from the same seed, so that no result depends on what was asked before, or meanwhile.
        seeds = np.random.default_rng(self.settings.seed)

        def sample_member(number: int, count: int) -> np.ndarray:
            sample, prefix = self.encoders.of(number, "dropout"), speech[number]
            batches = sorted_batches([text[0].shape[1] + prefix.shape[1]] * count, TOKENS_AT_ONCE)
            repeated = ([each.repeat(len(batch), axis=0) for each in text] for batch in batches)
            return np.concatenate([sample(*rows, prefix, seeds.integers(2**62, size=1))[0] for rows in repeated])

        def sample(count: int) -> np.ndarray:
            return np.stack([sample_member(number, count)[:, window.inner] for number in range(len(speech))])

        deciding = (reading.slots[window.kept] >= 0) & ~script.is_one_of(reading.ids[window.kept], "اىآ")
        return average_passes(sample, self.passes, deciding, self.stop_early)


def _proportional_ends(ids: np.ndarray, frames: list[int]) -> np.ndarray:
    separators = np.flatnonzero(~script.is_letter(ids))
    places = np.cumsum(frames) / sum(frames) * (len(ids) - 1)
    ends = np.zeros(len(ids), dtype=bool)
    ends[separators[np.searchsorted(separators, places).clip(max=len(separators) - 1)]] = True
    return ends
