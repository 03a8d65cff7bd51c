"""Runs any CTC checkpoint on pieces of speech."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from warraq.export.engine import Engine
from warraq.export.precision import Precision
from warraq.recognition.model import FrozenEncoderForCTC
from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.documents.words import TimedWord
from warraq_core.recognition.decoding import Alphabet, decode
from warraq_core.recognition.ngram import CharacterNgram
from warraq_core.runtime.batching import length_mask, pad, sorted_batches

_GPU_SAMPLES_AT_ONCE = 240 * SAMPLE_RATE


def extract_features(extractor: Any, samples: np.ndarray) -> np.ndarray:
    """One clip's input to the model, without the frame of padding that an odd length would get."""
    inputs = extractor(samples, sampling_rate=SAMPLE_RATE, return_attention_mask=True, return_tensors="np")
    return inputs[extractor.model_input_names[0]][0, : inputs["attention_mask"].sum()].astype(np.float32)


class _Probabilities(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.encoder = model.encoder.to(model.device) if isinstance(model, FrozenEncoderForCTC) else None

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        if self.encoder is None:
            return self.model(inputs, attention_mask=mask).logits.float().softmax(-1)
        return self.model(attention_mask=mask, encoder_states=self.encoder(inputs, mask)).logits.float().softmax(-1)


class CtcRecognizer:
    # Attention's cost grows with the square of the length, and these models learned from utterances.
    piece_seconds = 12.0

    def __init__(
        self, model: Any, extractor: Any, tokenizer: Any, precision: Precision, ngram: CharacterNgram | None = None
    ) -> None:
        self.model, self.extractor, self.ngram = model, extractor, ngram
        self.alphabet = Alphabet.of(tokenizer, model.config.vocab_size, model.config.pad_token_id)
        self.engine = Engine(_Probabilities(model), precision)
        # One clip already fills a CPU, and a model that was trained without masks is harmed by padding.
        batches = model.device.type != "cpu" and extractor.return_attention_mask
        self.samples_at_once = _GPU_SAMPLES_AT_ONCE if batches else 1

    def recognize(
        self, pieces: Sequence[np.ndarray], languages: Sequence[str | None], greedy: bool = False
    ) -> list[tuple[list[TimedWord], str | None]]:
        results: list[Any] = [None] * len(pieces)
        for batch in sorted_batches([len(piece) for piece in pieces], self.samples_at_once):
            features = [extract_features(self.extractor, pieces[index]) for index in batch]
            lengths = np.array([len(each) for each in features])
            mask = [length_mask(lengths).astype(np.int64)] if len(batch) > 1 else []
            outputs = self.engine(pad(features), *mask)[0]
            for index, rows, length in zip(batch, outputs, lengths, strict=True):
                rows = rows[: int(np.ceil(len(rows) * length / lengths.max()))]
                seconds = len(pieces[index]) / SAMPLE_RATE / len(rows)
                results[index] = decode(rows, self.alphabet, seconds, None if greedy else self.ngram), languages[index]
        return results
