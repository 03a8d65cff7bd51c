"""From samples to the frozen Whisper's states."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch

from warraq.diacritization.model import CattWhisperForDiacritization
from warraq.diacritization.speech import FrozenSpeechEncoder
from warraq.export.engine import Engine
from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.audio.pauses import split_at_pauses
from warraq_core.diacritization.recording import PADDED_SECONDS, UNPADDED_SECONDS, own_frames
from warraq_core.runtime.runner import Precision


def speech_engine(model: CattWhisperForDiacritization, device: torch.device, precision: Precision) -> Engine:
    """One export serves training, and every model that reads the same layers."""
    example = model.preprocessor().log_mel(np.zeros(3 * SAMPLE_RATE, np.float32))
    return Engine(FrozenSpeechEncoder(model.config, model.hub_options).to(device), precision, [example[None]])


class SpeechFrontEnd:
    """For training, which changes the spectrogram on its way."""

    def __init__(self, model: CattWhisperForDiacritization, device: torch.device) -> None:
        self.config, self.processor = model.config, model.preprocessor()
        self.engine = speech_engine(model, device, "fast")
        self.piece_seconds = PADDED_SECONDS if model.config.pad_speech else UNPADDED_SECONDS

    def spectrograms(self, blocks: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, int]]:
        """Each piece's log-mel features, and how many of the encoder's frames are the recording's own."""
        for piece in split_at_pauses(blocks, self.piece_seconds):
            yield self.processor.log_mel(piece.samples), own_frames(piece.samples)

    def encode(self, spectrogram: np.ndarray) -> np.ndarray:
        return self.engine(spectrogram[None])[0][0]
