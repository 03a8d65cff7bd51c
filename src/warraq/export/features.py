"""A stock feature extractor as parts for the core."""

import io
from typing import Any

import numpy as np
from transformers import SeamlessM4TFeatureExtractor, Wav2Vec2FeatureExtractor, WhisperFeatureExtractor

from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.audio.features import FeatureSettings


def feature_settings(extractor: Any) -> FeatureSettings:
    kind = type(extractor) if extractor.sampling_rate == SAMPLE_RATE else None
    if kind is WhisperFeatureExtractor and (extractor.n_fft, extractor.hop_length, extractor.dither) == (400, 160, 0):
        return FeatureSettings("whisper", extractor.n_samples)
    if kind is SeamlessM4TFeatureExtractor and extractor.stride == 2:
        return FeatureSettings("kaldi")
    if kind is Wav2Vec2FeatureExtractor:
        return FeatureSettings("scaled_samples" if extractor.do_normalize else "samples")
    return FeatureSettings("other")


def mel_filters(extractor: Any) -> bytes:
    np.save(content := io.BytesIO(), extractor.mel_filters)
    return content.getvalue()


def extract_features(extractor: Any, samples: np.ndarray) -> np.ndarray:
    """One clip's input to the model, without the frame of padding that an odd length would get."""
    inputs = extractor(samples, sampling_rate=SAMPLE_RATE, return_attention_mask=True, return_tensors="np")
    features = inputs[extractor.model_input_names[0]][0].astype(np.float32)
    return features if isinstance(extractor, WhisperFeatureExtractor) else features[: inputs["attention_mask"].sum()]


class ExtractorRunner:
    """For the kinds of features that the core cannot compute."""

    def __init__(self, extractor: Any) -> None:
        self.extractor = extractor

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        return [extract_features(self.extractor, inputs[0])]

    def resident(self, array: np.ndarray) -> np.ndarray:
        return array
