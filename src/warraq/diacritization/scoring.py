"""Runs one diacritizer's text encoder over readings of any length."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from warraq.diacritization.model import CattWhisperForDiacritization
from warraq.export.engine import Engine
from warraq.export.precision import Precision, half_precision
from warraq_core.diacritization import script
from warraq_core.diacritization.reading import Reading
from warraq_core.diacritization.windows import TOKENS_AT_ONCE, Window, score_lines
from warraq_core.runtime.batching import sorted_batches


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
        return score_lines(readings, self.engine, self.silence)

    def score_window(self, reading: Reading, window: Window, speech: np.ndarray) -> np.ndarray:
        inputs = (reading.ids[None, window.tokens], reading.marks[None, window.tokens], speech)
        return self.engine(*inputs)[0][0, window.inner]

    def sample_window(self, reading: Reading, window: Window, speech: np.ndarray, passes: int) -> np.ndarray:
        """`passes` runs in batches, in torch, since an exported model has no dropout."""
        inputs = (reading.ids[None, window.tokens], reading.marks[None, window.tokens], speech)
        ids, hints, prefix = (torch.from_numpy(array).to(self.model.device) for array in inputs)
        draws = []
        with torch.inference_mode(), half_precision(self.model.device, self.precision):
            for batch in sorted_batches([ids.shape[1] + prefix.shape[1]] * passes, TOKENS_AT_ONCE):
                rows = self.engine.module(ids.expand(len(batch), -1), hints.expand(len(batch), -1), prefix)
                draws.append(rows[:, window.inner].numpy(force=True))
        return np.concatenate(draws)
