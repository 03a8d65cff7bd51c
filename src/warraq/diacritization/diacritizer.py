"""Gives each letter its probabilities, from the text and from the recording if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from warraq.diacritization.ensemble import DiacritizationEnsemble, average_passes, members_of, text_dropout
from warraq.diacritization.front_end import SpeechFrontEnd, speech_settings
from warraq.diacritization.scoring import TextScorer
from warraq.export.precision import Precision
from warraq_core.audio.decoding import stream_audio
from warraq_core.audio.progress import audio_progress
from warraq_core.diacritization import script
from warraq_core.diacritization.choice import allowed_marks
from warraq_core.diacritization.listening import Heard, Weighing, listen
from warraq_core.diacritization.marking import Belief
from warraq_core.diacritization.reading import Reading
from warraq_core.diacritization.windows import Window, windows
from warraq_core.errors import InputError


@dataclass
class Recording:
    """What is kept of a recording: far less than Whisper's states."""

    frames: list[int] = field(default_factory=list)
    emissions: dict[int, list[np.ndarray]] = field(default_factory=dict)
    prefixes: dict[int, list[np.ndarray]] = field(default_factory=dict)
    """By member, one entry a piece."""


class Diacritizer:
    def __init__(self, model: Any, precision: Precision) -> None:
        self.model, self.precision = model, precision
        self.members = members_of(model)
        self.scorers = [TextScorer(member, precision) for member in self.members]
        self.weighing = Weighing()
        self._front_ends: dict[tuple[object, ...], SpeechFrontEnd] = {}

    def from_text(self, readings: Sequence[Reading], passes: int | None, stop_early: bool) -> list[np.ndarray]:
        if self._passes(passes) > 1:
            return [self._score(reading, None, passes, stop_early) for reading in readings]
        by_member = zip(*(scorer.score(readings) for scorer in self.scorers), strict=True)
        return [each[0] if len(each) == 1 else np.mean(each, axis=0) for each in by_member]

    def with_audio(self, reading: Reading, audio: Any, passes: int | None, stop_early: bool, lattice: bool) -> Belief:
        if not any(member.config.listens for member in self.members):
            raise InputError("this diacritizer was trained on text alone and cannot use audio")
        recording = self.hear(audio)
        has_lattice = lattice and bool(recording.emissions) and len(reading.ids) > 0
        if recording.prefixes and len(reading.ids):
            fused = self._score(reading, recording, passes, stop_early)
            if not has_lattice:
                return Belief(fused, fused, used_audio=True)
        from_text = self.from_text([reading], passes, stop_early)[0]
        if not has_lattice:
            return Belief(from_text, from_text)

        config = self.members[min(recording.emissions)].config
        by_member = [np.concatenate(pieces) for pieces in recording.emissions.values()]
        emissions = np.mean([each[: min(map(len, by_member))] for each in by_member], axis=0)
        prior = np.where(allowed_marks(reading), (fused if recording.prefixes else from_text) + 1e-12, 0)
        heard = listen(reading.ids, prior / prior.sum(1, keepdims=True), emissions, self.weighing)
        if not fits(heard, reading, config.min_fit):
            return Belief(from_text, from_text, heard)
        combined = prior * heard.likelihoods**config.acoustic_weight
        return Belief(combined / combined.sum(1, keepdims=True), from_text, heard, used_audio=True)

    def hear(self, audio: Any) -> Recording:
        """Runs each distinct Whisper once, a piece at a time."""
        recording = Recording()
        listeners = [(number, member) for number, member in enumerate(self.members) if member.config.listens]
        for settings in dict.fromkeys(speech_settings(member.config) for _, member in listeners):
            group = [(number, member) for number, member in listeners if speech_settings(member.config) == settings]
            if settings not in self._front_ends:
                self._front_ends[settings] = SpeechFrontEnd(group[0][1].config, self.model.device, self.precision)
            front_end = self._front_ends[settings]
            for spectrogram, frames in front_end.spectrograms(audio_progress(stream_audio(audio), audio, "Listening")):
                states = torch.from_numpy(front_end.encode(spectrogram)[None]).to(self.model.device)
                self._take_in(recording, group, states, frames)
        return recording

    @torch.inference_mode()
    def _take_in(self, recording: Recording, group: list[tuple[int, Any]], states: torch.Tensor, frames: int) -> None:
        mask = torch.ones_like(states[..., 0])
        for number, member in group:
            if member.acoustic_head is not None:
                logits = member.acoustic_head(states[:, :frames], mask[:, :frames])[0]
                recording.emissions.setdefault(number, []).append(logits.softmax(-1).numpy(force=True))
            if member.speech_prefix is not None:
                recording.prefixes.setdefault(number, []).append(member.speech_prefix(states, mask).numpy(force=True))
                if number == min(recording.prefixes):
                    recording.frames.append(frames)

    def _passes(self, passes: int | None) -> int:
        if passes is not None and passes < 1:
            raise InputError(f"passes must be at least 1, not {passes}")
        return passes or (self.model.config.passes if isinstance(self.model, DiacritizationEnsemble) else 1)

    def _score(self, reading: Reading, recording: Recording | None, passes: int | None, stop_early: bool) -> np.ndarray:
        """Window by window, each with the piece of the recording that lies at the same share of the whole."""
        result = np.empty((len(reading.ids), len(script.MARKS)), np.float32)
        ends = reading.ends_line if recording is None else _proportional_ends(reading.ids, recording.frames)
        for window in windows(ends):
            speech = [scorer.silence for scorer in self.scorers]
            for number, pieces in recording.prefixes.items() if recording else ():
                piece = int(ends[: window.kept.start].sum()) * len(pieces) // int(ends.sum())
                speech[number] = pieces[piece]
            result[window.kept] = self._score_window(reading, window, speech, self._passes(passes), stop_early)
        return result

    def _score_window(
        self, reading: Reading, window: Window, speech: list[np.ndarray], passes: int, stop_early: bool
    ) -> np.ndarray:
        pairs = list(zip(self.scorers, speech, strict=True))
        if passes == 1 or not any(member.config.text_config.dropout for member in self.members):
            return np.mean([scorer.score_window(reading, window, prefix) for scorer, prefix in pairs], axis=0)

        def sample(count: int) -> np.ndarray:
            return np.stack([scorer.sample_window(reading, window, prefix, count) for scorer, prefix in pairs])

        deciding = (reading.slots[window.kept] >= 0) & ~script.is_one_of(reading.ids[window.kept], "اىآ")
        with text_dropout(self.members, getattr(self.model.config, "seed", 42)):
            return average_passes(sample, passes, deciding, stop_early)


def fits(heard: Heard, reading: Reading, min_fit: float) -> bool:
    """Whether the recording is of this text, or of some twenty words of it in a row."""
    run = min(20, len(heard.word_fits))
    lengths = np.bincount(script.word_numbers(reading.ids)) - 1
    heard_letters, letters = (np.convolve(each, np.ones(run), "valid") for each in (heard.word_fits * lengths, lengths))
    return bool((heard_letters / letters).max() >= min_fit)


def _proportional_ends(ids: np.ndarray, frames: list[int]) -> np.ndarray:
    separators = np.flatnonzero(~script.is_letter(ids))
    places = np.cumsum(frames) / sum(frames) * (len(ids) - 1)
    ends = np.zeros(len(ids), dtype=bool)
    ends[separators[np.searchsorted(separators, places).clip(max=len(separators) - 1)]] = True
    return ends
