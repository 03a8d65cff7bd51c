"""Turns recordings with vowelled transcripts into examples, which hear what the pipeline will hear."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from warraq.corpora.rows import Rows
from warraq.diacritization.front_end import SpeechFrontEnd
from warraq.diacritization.labels import marks_per_letter, text_example, ways_to_say
from warraq.diacritization.speech import pool_frames
from warraq.training import augmentation
from warraq.training.examples import Examples
from warraq.training.feature_cache import cached_features
from warraq.training.processes import own_share_first
from warraq_core.audio.decoding import SAMPLE_RATE, load_audio
from warraq_core.diacritization import script
from warraq_core.diacritization.reading import Reading, read
from warraq_core.diacritization.recording import own_frames
from warraq_core.diacritization.sounds import FRAME_SECONDS
from warraq_core.errors import InputError
from warraq_core.runtime.cache import fingerprint
from warraq_core.runtime.progress import track

logger = logging.getLogger(__name__)

_LONGEST_SECONDS = 120
# Letters a second, from careful reading to brisk talk. Recitation has about 4.
_SPEAKING_RATES = (5.0, 11.0)
_TEMPO_RANGE = (0.85, 2.4)


class NoUsableClipError(InputError):
    pass


@dataclass(frozen=True)
class Perturbation:
    """The training arguments of these names. The defaults leave a clip as it is."""

    vary_voices: bool = False
    noise_snr: list[float] | None = None
    frequency_mask: int = 0
    time_mask: int = 0


class _Entry(NamedTuple):
    row: int
    path: Path | None
    frames: int


class SpeechExamples(Examples):
    """Whisper's states come from the cache, one example for each of `copies`, or at 0 are computed afresh each time.

    With `every_row`, a row that cannot be used is an error. Otherwise it is left out.
    """

    def __init__(
        self,
        rows: Rows,
        front_end: SpeechFrontEnd,
        perturbation: Perturbation,
        copies: int = 1,
        min_marks_per_letter: float = 0,
        every_row: bool = False,
    ) -> None:
        self.rows, self.config, self.front_end, self.perturbation = rows, front_end.config, front_end, perturbation
        self.entries: list[_Entry] = []
        self.labelled = False
        letters: dict[int, int] = {}
        left_out: Counter[str] = Counter()
        for number in track(own_share_first(len(rows)), "Reading clips", len(rows)):
            row = rows[number]
            reading, samples = read(row["text"]), load_audio(row["audio"])
            if not (fault := self._fault(reading, samples, min_marks_per_letter)):
                cached = [_Entry(number, *self._cache(reading, samples, copy)) for copy in range(copies)]
                self.entries += cached or [_Entry(number, None, own_frames(samples))]
                self.labelled |= bool(reading.marks.any())
                letters[number] = len(reading.ids)
            elif every_row:
                raise InputError(f"row {number + 1} has {fault}; the pipeline takes such rows")
            else:
                left_out[fault] += 1
        reasons = "; ".join(f"{count} with {reason}" for reason, count in left_out.items())
        if not self.entries:
            raise NoUsableClipError(f"no clip can be used: {reasons}")
        if left_out:
            logger.warning("Rows left out: %s", reasons)
        self.entries.sort(key=lambda entry: entry.row)
        self.lengths = [letters[entry.row] if self.config.pad_speech else entry.frames for entry in self.entries]

    def __getitem__(self, index: int) -> dict[str, Any]:
        number, path, frames = self.entries[index]
        row = self.rows[number]
        reading = read(row["text"])
        if path is None:
            samples = self._in_another_voice(reading, load_audio(row["audio"]))
            states, frames = self._encode(samples), own_frames(samples)
        else:
            states = np.load(path)
        example = text_example(reading, self.labelled)
        if self.config.needs_only_pooled_speech:
            return example | {"pooled_speech": states}
        example |= {"speech_states": states, "speech_mask": np.ones(len(states), bool)}
        example["clip_frames"] = np.array(min(frames, len(states)))
        return example | ({"spoken_units": ways_to_say(reading)} if self.labelled else {})

    def _fault(self, reading: Reading, samples: np.ndarray, min_marks_per_letter: float) -> str | None:
        # The prefix of a longer recording is made piece by piece, and no transcript says which words are in which.
        longest = self.front_end.piece_seconds if self.config.prefix_tokens else _LONGEST_SECONDS
        if not len(reading.ids):
            return "no Arabic"
        if marks_per_letter(reading.ids, reading.marks, np.array([0]))[0] < min_marks_per_letter:
            return f"under {min_marks_per_letter} marks a letter"
        if not 2 * len(reading.ids) * FRAME_SECONDS <= len(samples) / SAMPLE_RATE <= longest:
            return f"a clip that is too short for the transcript, or over {longest:.0f} s"
        return None

    def _cache(self, reading: Reading, samples: np.ndarray, copy: int) -> tuple[Path, int]:
        config, front_end = self.config, self.front_end
        kept = config.prefix_tokens, config.frames_per_prefix_token, config.needs_only_pooled_speech
        recipe = f"{front_end.piece_seconds} {kept} {self.perturbation} {len(reading.ids)}"

        def encode() -> np.ndarray:
            with _seeded(samples, copy):
                return self._encode(self._in_another_voice(reading, samples))

        path = cached_features(front_end.engine.fingerprint, samples, f"{recipe} {copy}", encode)
        if not config.prefix_tokens:
            return path, len(np.load(path, mmap_mode="r"))
        with _seeded(samples, copy):  # a prefix's states run on past the clip's end
            return path, own_frames(self._in_another_voice(reading, samples))

    def _in_another_voice(self, reading: Reading, samples: np.ndarray) -> np.ndarray:
        if not self.perturbation.vary_voices:
            return samples
        rate = script.is_letter(reading.ids).sum() * SAMPLE_RATE / len(samples)
        tempo = np.clip(augmentation.uniform(*_SPEAKING_RATES) / rate, *_TEMPO_RANGE)
        varied = augmentation.vary_voice(samples, float(tempo))
        outgrew_prefix = self.config.prefix_tokens and len(varied) > self.front_end.piece_seconds * SAMPLE_RATE
        return samples if outgrew_prefix else varied

    def _encode(self, samples: np.ndarray) -> np.ndarray:
        perturbation, config = self.perturbation, self.config
        if snr := perturbation.noise_snr:
            samples = augmentation.add_noise(samples, snr[0], snr[1], coloured=perturbation.vary_voices)
        pieces = []
        for spectrogram, frames in self.front_end.spectrograms([samples]):
            masked = augmentation.mask_spectrogram(spectrogram, perturbation.frequency_mask, perturbation.time_mask)
            pieces.append(self.front_end.encode(masked)[: None if config.prefix_tokens else frames])
        states = np.concatenate(pieces)
        return pool_frames(torch.from_numpy(states), config).numpy() if config.needs_only_pooled_speech else states


@contextmanager
def _seeded(samples: np.ndarray, copy: int) -> Iterator[None]:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(fingerprint([samples])[:12], 16) + copy)
        yield
