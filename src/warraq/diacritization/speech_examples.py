"""Turns recordings with vowelled transcripts into training examples."""

import logging
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from warraq.diacritization.arguments import DiacritizationTrainingArguments
from warraq.diacritization.config import CattWhisperConfig
from warraq.diacritization.examples import marks_per_letter, trusted_labels
from warraq.diacritization.front_end import SpeechFrontEnd
from warraq.training import augmentation
from warraq.training.feature_cache import cached_features
from warraq.training.trainer import Examples
from warraq_core.audio.decoding import SAMPLE_RATE, load_audio
from warraq_core.diacritization import script
from warraq_core.diacritization.reading import Reading, read
from warraq_core.diacritization.sounds import FRAME_SECONDS
from warraq_core.errors import InputError
from warraq_core.runtime.cache import fingerprint
from warraq_core.runtime.progress import track

logger = logging.getLogger(__name__)

_LONGEST_SECONDS = 120
# Letters a second, from careful reading to brisk talk. Recitation has about 4.
_SPEAKING_RATES = (5.0, 11.0)
_TEMPO_RANGE = (0.85, 2.4)


class SpeechExamples(Examples):
    """Whisper's states come from the cache, one example a copy, or are computed afresh each time."""

    def __init__(self, rows: Any, config: CattWhisperConfig, args: DiacritizationTrainingArguments) -> None:
        self.rows, self.args = rows, args
        self.front_end = SpeechFrontEnd(config, args.device)
        self.entries: list[tuple[int, Path | None]] = []
        self.lengths = []
        longest = self.front_end.piece_seconds if config.pad_speech else _LONGEST_SECONDS
        left_out: Counter[str] = Counter()
        for index, row in enumerate(track(rows, "Reading clips", len(rows))):
            reading, samples = read(row["text"]), load_audio(row["audio"])
            seconds = len(samples) / SAMPLE_RATE
            if not len(reading.ids):
                left_out["no Arabic"] += 1
            elif marks_per_letter(reading.ids, reading.marks, np.array([0]))[0] < args.min_marks_per_letter:
                left_out[f"under {args.min_marks_per_letter} marks a letter"] += 1
            elif not 2 * len(reading.ids) * FRAME_SECONDS <= seconds <= longest:
                left_out[f"too short for the transcript, or over {longest:.0f} s"] += 1
            else:
                for path in self._cache(reading, samples):
                    self.entries.append((index, path))
                    self.lengths.append(seconds / FRAME_SECONDS if path is None else len(np.load(path, mmap_mode="r")))
        reasons = "; ".join(f"{count} with {reason}" for reason, count in left_out.items())
        if not self.entries:
            raise InputError(f"no clip can be used: {reasons}")
        if left_out:
            logger.warning("Rows left out: %s", reasons)

    def __getitem__(self, index: int) -> dict[str, Any]:
        number, path = self.entries[index]
        row = self.rows[number]
        reading = read(row["text"])
        speech = self._hear(reading, load_audio(row["audio"])) if path is None else np.load(path)
        labels = trusted_labels(reading.ids, reading.marks)
        return {"ids": reading.ids, "labels": labels, "marks": reading.marks, "speech": speech}

    def _cache(self, reading: Reading, samples: np.ndarray) -> list[Path | None]:
        args = self.args
        settings = (args.vary_voices, args.noise_snr, args.frequency_mask, args.time_mask, len(reading.ids))
        recipe = f"{self.front_end.engine.fingerprint} {self.front_end.piece_seconds} {settings}"
        paths: list[Path | None] = [
            cached_features(samples, f"{recipe} {copy}", partial(self._hear_copy, reading, samples, copy))
            for copy in range(args.cached_copies)
        ]
        return paths or [None]

    def _hear_copy(self, reading: Reading, samples: np.ndarray, copy: int) -> np.ndarray:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(fingerprint([samples])[:12], 16) + copy)
            return self._hear(reading, samples)

    def _hear(self, reading: Reading, samples: np.ndarray) -> np.ndarray:
        args, front_end = self.args, self.front_end
        if args.vary_voices:
            rate = script.is_letter(reading.ids).sum() * SAMPLE_RATE / len(samples)
            tempo = np.clip(augmentation.uniform(*_SPEAKING_RATES) / rate, *_TEMPO_RANGE)
            samples = augmentation.vary_voice(samples, float(tempo))
        if args.noise_snr:
            samples = augmentation.add_noise(samples, args.noise_snr[0], args.noise_snr[1], coloured=args.vary_voices)
        states = [
            front_end.encode(augmentation.mask_spectrogram(spectrogram, args.frequency_mask, args.time_mask))[:frames]
            for spectrogram, frames in front_end.spectrograms([samples])
        ]
        return np.concatenate(states)
