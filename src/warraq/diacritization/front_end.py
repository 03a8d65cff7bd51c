"""From samples to the frozen Whisper's states."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch

from warraq.diacritization.config import WHISPER_FRAMES, CattWhisperConfig
from warraq.diacritization.processor import CattWhisperProcessor
from warraq.diacritization.speech import FrozenSpeechEncoder
from warraq.export.engine import Engine
from warraq.export.precision import Precision
from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.audio.pauses import split_at_pauses
from warraq_core.diacritization.sounds import FRAME_SECONDS

# Attention's cost grows with the square of the length, and the acoustic head needs little context.
_UNPADDED_SECONDS = 14


def speech_settings(config: CattWhisperConfig) -> tuple[object, ...]:
    """Models that agree on these can share a front end."""
    return config.speech_model, config.speech_revision, tuple(config.speech_layers), config.pad_speech


class SpeechFrontEnd:
    def __init__(self, config: CattWhisperConfig, device: torch.device, precision: Precision = "fast") -> None:
        self.processor = CattWhisperProcessor.for_config(config)
        self.engine = Engine(FrozenSpeechEncoder(config).to(device), precision)
        self.piece_seconds = WHISPER_FRAMES * FRAME_SECONDS if config.pad_speech else _UNPADDED_SECONDS

    def spectrograms(self, blocks: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, int]]:
        """Each piece's log-mel features, and how many of the encoder's frames are the recording's own."""
        for piece in split_at_pauses(blocks, self.piece_seconds):
            yield (
                self.processor.log_mel(piece.samples),
                max(1, len(piece.samples) // round(FRAME_SECONDS * SAMPLE_RATE)),
            )

    def encode(self, spectrogram: np.ndarray) -> np.ndarray:
        return self.engine(spectrogram[None])[0][0]
