"""The core's features, beside those of transformers."""

from functools import partial

import numpy as np
import pytest
import tiny
import transformers

from warraq.export.blueprint import Blueprint
from warraq.export.features import ExtractorRunner, extract_features, feature_settings, mel_filters
from warraq_core.audio.features import make_features


@pytest.mark.parametrize("seconds", [0.1, 1.234, 2.01, 30])
@pytest.mark.parametrize(
    ("extractor", "kind"),
    [
        (transformers.WhisperFeatureExtractor(), "whisper"),
        (transformers.WhisperFeatureExtractor(128), "whisper"),
        (transformers.SeamlessM4TFeatureExtractor(), "kaldi"),
        (transformers.Wav2Vec2FeatureExtractor(), "scaled_samples"),
        (transformers.Wav2Vec2FeatureExtractor(do_normalize=False), "samples"),
        (transformers.WhisperFeatureExtractor(hop_length=200), "other"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_features_are_the_stock_ones(extractor, kind, seconds):
    samples = np.resize(tiny.whistle("ab ko"), round(seconds * tiny.RATE))
    settings = feature_settings(extractor)
    runners, files = (
        {"features": partial(ExtractorRunner, extractor)},
        {"mel_filters.npy": partial(mel_filters, extractor)},
    )
    ours = make_features(settings, Blueprint(settings, runners, files))(samples)
    assert (settings.kind, ours.dtype) == (kind, np.float32)
    np.testing.assert_allclose(ours, extract_features(extractor, samples), atol=5e-4)
