"""Turns recordings with transcripts into CTC examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from warraq.corpora.rows import Rows
from warraq.export.engine import Engine
from warraq.export.features import extract_features
from warraq.recognition.text import encode, normalize
from warraq.training.examples import Examples
from warraq.training.feature_cache import cached_features
from warraq.training.padding import pad_batch, require_columns
from warraq.training.processes import own_share_first
from warraq_core.audio.decoding import load_audio
from warraq_core.audio.detection import speech_spans
from warraq_core.runtime.progress import track


@dataclass(frozen=True)
class RecognitionCollator:
    """For the stock `Trainer`, with `remove_unused_columns=False`. Rows have `audio`, and `text` to learn from."""

    processor: Any
    keep_arabic_marks: bool = False

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        if "attention_mask" in rows[0]:  # examples of `RecognitionTrainer`
            return pad_batch(rows)
        require_columns(rows, "audio")
        vocabulary, examples = self.processor.tokenizer.get_vocab(), []
        for row in rows:
            features = extract_features(self.processor.feature_extractor, load_audio(row["audio"]))
            text = normalize(row["text"] or "", self.keep_arabic_marks) if "text" in row else None
            examples.append(_example("input_features", features, _labels(text, vocabulary)))
        return pad_batch(examples)


class RecognitionExamples(Examples):
    """`texts` has the normalised transcript, or None, of each row to use. `lengths` is for grouping.

    Given a frozen `encoder`, each clip goes through it once, and its states are kept on disk.
    """

    def __init__(
        self, rows: Rows, texts: Mapping[int, str | None], lengths: list[int], processor: Any, encoder: Engine | None
    ) -> None:
        self.rows, self.numbers, self.texts, self.lengths = rows, list(texts), list(texts.values()), lengths
        self.extractor, vocabulary = processor.feature_extractor, processor.tokenizer.get_vocab()
        self.labels = [_labels(text, vocabulary) for text in self.texts]
        self.paths: dict[int, Path] = {}
        if encoder is not None:
            recipe = self.extractor.to_json_string()
            for index in track(own_share_first(len(self)), "Encoding clips", len(self)):
                samples = self._samples(index)
                encode = partial(self._encode, encoder, samples)
                self.paths[index] = cached_features(encoder.fingerprint, samples, recipe, encode)

    def __getitem__(self, index: int) -> dict[str, Any]:
        if self.paths:
            return _example("encoder_states", np.load(self.paths[index]), self.labels[index])
        return _example("input_features", extract_features(self.extractor, self._samples(index)), self.labels[index])

    def sample_of_states(self) -> torch.Tensor:
        """The frames of a few hundred clips."""
        chosen = range(0, len(self), 1 + len(self) // 200)
        return torch.from_numpy(np.concatenate([np.load(self.paths[index]) for index in chosen]))

    def sounds_like_speech(self) -> bool:
        """Whether the speech detector passes nearly all of a few dozen clips, as it may not song or whistling."""
        clips = map(self._samples, range(0, len(self), 1 + len(self) // 40))
        return bool(np.mean([len(speech_spans(samples)) > 0 for samples in clips]) >= 0.9)

    def _samples(self, index: int) -> np.ndarray:
        return load_audio(self.rows[self.numbers[index]]["audio"])

    def _encode(self, encoder: Engine, samples: np.ndarray) -> np.ndarray:
        return encoder(extract_features(self.extractor, samples)[None])[0][0]


def _labels(text: str | None, vocabulary: dict[str, int]) -> np.ndarray | None:
    return None if text is None else np.array(encode(text, vocabulary), dtype=np.int64)


def _example(name: str, frames: np.ndarray, labels: np.ndarray | None) -> dict[str, Any]:
    example = {name: frames, "attention_mask": np.ones(len(frames), np.int64)}
    return example if labels is None else example | {"labels": labels}
