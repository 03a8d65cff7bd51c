"""From samples to what a speech model reads, as the feature extractors of transformers compute it."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from warraq_core.runtime.runner import Parts

_WINDOW, _HOP = 400, 160
Features = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class FeatureSettings:
    kind: Literal["whisper", "kaldi", "samples", "scaled_samples", "other"]
    """Any other kind is computed by the model's "features" runner."""
    length: int | None = None
    """How many samples a shorter clip is padded to."""


def make_features(settings: FeatureSettings, parts: Parts) -> Features:
    if settings.kind == "other":
        return lambda samples: parts.runner("features")(samples)[0]
    if settings.kind == "samples":
        return lambda samples: samples
    if settings.kind == "scaled_samples":
        return lambda samples: (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)
    filters = _MelFilters(np.load(io.BytesIO(parts.file("mel_filters.npy"))))
    if settings.kind == "kaldi":
        return lambda samples: _stacked_filter_banks(samples, filters)
    return lambda samples: _log_mel(samples, settings.length or 0, filters)


class _MelFilters:
    """Sums only the few bins under each filter. A matrix product would wake threads that then slow the model."""

    def __init__(self, weights: np.ndarray) -> None:
        used = weights.T != 0
        used[:, 0] = True  # so that no filter is empty
        filters, self.bins = np.nonzero(used)
        self.weights, self.starts = weights[self.bins, filters].astype(np.float32), np.flatnonzero(self.bins == 0)

    def __call__(self, spectra: np.ndarray) -> np.ndarray:
        power = (spectra.real**2 + spectra.imag**2).astype(np.float32)
        return np.add.reduceat(power[:, self.bins] * self.weights, self.starts, axis=1)


def _log_mel(samples: np.ndarray, length: int, filters: _MelFilters) -> np.ndarray:
    """Whisper's features, of shape (bins, frames)."""
    padded = np.pad(np.pad(samples, (0, max(0, length - len(samples)))), _WINDOW // 2, "reflect")
    frames = sliding_window_view(padded, _WINDOW)[::_HOP][:-1]
    sounding = frames[: len(samples) // _HOP + 3]
    energies = filters(np.fft.rfft(sounding * np.hanning(_WINDOW + 1)[:-1].astype(np.float32)))
    levels = np.log10(np.pad(energies.T, ((0, 0), (0, len(frames) - len(sounding)))).clip(min=1e-10))
    return np.ascontiguousarray((levels.clip(min=levels.max() - 8) + 4) / 4)


def _stacked_filter_banks(samples: np.ndarray, filters: _MelFilters) -> np.ndarray:
    """Wav2Vec2-BERT's features: Kaldi's filter banks, standardised, with each two frames side by side."""
    frames = sliding_window_view(samples.astype(np.float64) * 2**15, _WINDOW)[::_HOP]
    frames = frames - frames.mean(1, keepdims=True)
    frames -= 0.97 * np.column_stack([frames[:, 0], frames[:, :-1]])
    energies = filters(np.fft.rfft(frames * np.hanning(_WINDOW) ** 0.85, 512))
    levels = np.log(energies.clip(min=np.finfo(np.float32).eps))
    levels = (levels - levels.mean(0)) / np.sqrt(levels.var(0, ddof=1) + 1e-7)
    return levels[: len(levels) // 2 * 2].reshape(len(levels) // 2, -1)
