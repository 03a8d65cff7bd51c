"""Tells speech from silence, noise and music, with Silero's detector."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from warraq_core.runtime.onnx_runner import open_session

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

FRAME = 512
_CONTEXT = 64
_LEVELLED_FRAMES, _LEVEL, _QUIETEST = 12, 0.1, 1e-4
# Speech must be plain somewhere in a run of frames, and then lasts as long as it is possible.
_PLAIN, _POSSIBLE, _FEWEST_PLAIN_FRAMES = 0.5, 0.3, 3
_SHORTEST_PAUSE_FRAMES = 9
# A chord or a change of noise can pass for a moment of speech. A real word, even alone and in noise, gets past this.
_CERTAIN, _LONGEST_MOMENT_FRAMES = 0.95, 40


def speech_spans(samples: np.ndarray) -> np.ndarray:
    """The first sample of each stretch of speech and the one after its last, a row a stretch."""
    probabilities = _probabilities(samples)
    runs = np.flatnonzero(np.diff(probabilities > _POSSIBLE, prepend=False, append=False)).reshape(-1, 2)
    if probabilities.max(initial=0) < _CERTAIN and (probabilities > _PLAIN).sum() <= _LONGEST_MOMENT_FRAMES:
        return runs[:0]
    breaks = runs[1:, 0] - runs[:-1, 1] >= _SHORTEST_PAUSE_FRAMES
    spans = np.column_stack([runs[np.append(True, breaks), 0], runs[np.append(breaks, True), 1]])
    plain = np.append(0, np.cumsum(probabilities > _PLAIN))[spans]
    return (spans[plain[:, 1] - plain[:, 0] >= _FEWEST_PLAIN_FRAMES] * FRAME).clip(max=len(samples))


def _probabilities(samples: np.ndarray) -> np.ndarray:
    if not samples.any():
        return np.zeros(0)
    frames = sliding_window_view(np.pad(samples, (_CONTEXT, -len(samples) % FRAME)), _CONTEXT + FRAME)[::FRAME]
    # The detector misses quiet speech that follows loud, so it also hears every moment brought to one level.
    levels = sliding_window_view(np.pad(frames.std(1), _LEVELLED_FRAMES), 2 * _LEVELLED_FRAMES + 1).max(1)
    state = np.zeros((1, 1, 128), np.float32)
    versions = (
        np.ascontiguousarray(each, np.float32) for each in (frames, frames * (_LEVEL / levels.clip(_QUIETEST))[:, None])
    )
    return np.max([_detector().run(None, {"input": each, "h": state, "c": state})[0].ravel() for each in versions], 0)


@cache
def _detector() -> "InferenceSession":
    package = find_spec("silero_vad")  # importing it would import torch
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'silero_vad'", name="silero_vad")
    return open_session(Path(package.origin).with_name("data") / "silero_vad_16k_sequence.onnx", threads=1)
