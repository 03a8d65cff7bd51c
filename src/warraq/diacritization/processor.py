"""Turns text into token ids and audio into Whisper's log-mel features."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from transformers import BatchFeature, ProcessorMixin, WhisperFeatureExtractor

from warraq.diacritization.config import CattWhisperConfig
from warraq.hub.pretrained import InstalledClass
from warraq_core.audio.decoding import SAMPLE_RATE, load_audio
from warraq_core.diacritization.reading import read
from warraq_core.runtime.batching import pad

_SHORTEST_CLIP = SAMPLE_RATE // 10


class CattWhisperProcessor(InstalledClass, ProcessorMixin):
    def __init__(self, feature_extractor: WhisperFeatureExtractor, pad_speech: bool = True, **kwargs: Any) -> None:
        super().__init__(feature_extractor)
        self.pad_speech = pad_speech

    @classmethod
    def for_config(cls, config: CattWhisperConfig) -> Self:
        return cls(WhisperFeatureExtractor(), pad_speech=config.pad_speech)

    def __call__(self, text: str | Sequence[str], audio: Any = None, return_tensors: str = "pt") -> BatchFeature:
        """`input_ids` and `hint_ids` for each text, and `input_features` for one clip of at most 30 s."""
        readings = [read(line) for line in ([text] if isinstance(text, str) else text)]
        batch = {
            "input_ids": pad([reading.ids for reading in readings]),
            "hint_ids": pad([reading.marks for reading in readings]),
        }
        if audio is not None:
            batch["input_features"] = self.log_mel(load_audio(audio))[None]
        return BatchFeature(batch, tensor_type=return_tensors)

    def log_mel(self, samples: np.ndarray) -> np.ndarray:
        limit = self.feature_extractor.n_samples
        if len(samples) > limit:
            raise ValueError("Whisper hears 30 s at a time; the pipeline takes longer recordings")
        length = limit if self.pad_speech else max(len(samples), _SHORTEST_CLIP)
        features = self.feature_extractor(samples, sampling_rate=SAMPLE_RATE, max_length=length, return_tensors="np")
        return features["input_features"][0]

    def decode(self, text: str, logits: Any) -> str:
        """`text` with the marks that one row of the model's logits gives it."""
        from warraq_core.diacritization.choice import choose_marks

        reading = read(text)
        return reading.write(choose_marks(reading, logits[: len(reading.ids)].float().softmax(-1).numpy(force=True)))
