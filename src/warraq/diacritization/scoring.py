"""Runs one diacritizer's text encoder over readings of any length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from warraq.diacritization import script
from warraq.diacritization.model import CattWhisperForDiacritization
from warraq.diacritization.reading import Reading
from warraq.runtime.batching import pad, sorted_batches
from warraq.runtime.engine import Engine, Precision, half_precision

_WINDOW, _MARGIN = 500, 50
_TOKENS_AT_ONCE = 3000


@dataclass(frozen=True)
class Window:
    """Tokens that are scored together. Those outside `kept` are only context."""

    tokens: slice
    kept: slice

    @property
    def inner(self) -> slice:
        return slice(self.kept.start - self.tokens.start, self.kept.stop - self.tokens.start)


def windows(ends: np.ndarray, longest: int = _WINDOW) -> list[Window]:
    """One window for each run of tokens up to a true entry of `ends`, or several overlapping ones if it is long."""
    found = []
    stops = (np.flatnonzero(ends) + 1).tolist()
    for start, stop in zip([0, *stops], stops, strict=False):
        step = longest if stop - start <= longest else longest - 2 * _MARGIN
        for first in range(start, stop, step):
            last = min(first + step, stop)
            found.append(Window(slice(max(start, first - _MARGIN), min(stop, last + _MARGIN)), slice(first, last)))
    return found


class _Probabilities(nn.Module):
    def __init__(self, model: CattWhisperForDiacritization) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor, hints: torch.Tensor, speech: torch.Tensor) -> torch.Tensor:
        return self.model.classify(ids, hints, speech).float().softmax(-1)


class TextScorer:
    def __init__(self, model: CattWhisperForDiacritization, precision: Precision) -> None:
        self.model, self.precision = model, precision
        self.silence = np.zeros((1, model.config.prefix_tokens, model.config.text_config.hidden_size), np.float32)
        example = np.array([[script.FIRST_LETTER] * 3 + [script.SPACE]] * 2).repeat(2, axis=0).reshape(2, -1)
        self.engine = Engine(_Probabilities(model), precision, (example, example * 0, self.silence))

    def score(self, readings: Sequence[Reading]) -> list[np.ndarray]:
        """Each token's probabilities on text alone. Every line is read on its own."""
        results = [np.empty((len(reading.ids), len(script.MARKS)), np.float32) for reading in readings]
        work = [
            (reading, result, window)
            for reading, result in zip(readings, results, strict=True)
            for window in windows(reading.ends_line)
        ]
        lengths = [window.tokens.stop - window.tokens.start + self.silence.shape[1] for _, _, window in work]
        for batch in sorted_batches(lengths, _TOKENS_AT_ONCE):
            chosen = [work[index] for index in batch]
            ids = pad([reading.ids[window.tokens] for reading, _, window in chosen])
            hints = pad([reading.marks[window.tokens] for reading, _, window in chosen])
            for (_, result, window), row in zip(chosen, self.engine(ids, hints, self.silence)[0], strict=True):
                result[window.kept] = row[window.inner]
        return results

    def score_window(self, reading: Reading, window: Window, speech: np.ndarray) -> np.ndarray:
        inputs = (reading.ids[None, window.tokens], reading.marks[None, window.tokens], speech)
        return self.engine(*inputs)[0][0, window.inner]

    def sample_window(self, reading: Reading, window: Window, speech: np.ndarray, passes: int) -> np.ndarray:
        """`passes` runs in batches, in torch, since an exported model has no dropout."""
        inputs = (reading.ids[None, window.tokens], reading.marks[None, window.tokens], speech)
        ids, hints, prefix = (torch.from_numpy(array).to(self.model.device) for array in inputs)
        draws = []
        with torch.inference_mode(), half_precision(self.model.device, self.precision):
            for batch in sorted_batches([ids.shape[1] + prefix.shape[1]] * passes, _TOKENS_AT_ONCE):
                rows = self.engine.module(ids.expand(len(batch), -1), hints.expand(len(batch), -1), prefix)
                draws.append(rows[:, window.inner].numpy(force=True))
        return np.concatenate(draws)
