"""Turns recordings with transcripts into CTC examples."""

from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from warraq.export.engine import Engine
from warraq.export.features import extract_features
from warraq.recognition.check import CorpusCheck
from warraq.recognition.text import encode
from warraq.training.feature_cache import cached_features
from warraq.training.trainer import Examples
from warraq_core.audio.decoding import load_audio
from warraq_core.runtime.progress import track


class RecognitionExamples(Examples):
    """Given a frozen `encoder`, each clip goes through it once, and its states are kept on disk."""

    def __init__(self, rows: Any, check: CorpusCheck, processor: Any, encoder: Engine | None) -> None:
        self.rows, self.clips, self.extractor = rows, check.clips, processor.feature_extractor
        vocabulary = processor.tokenizer.get_vocab()
        self.labels = [np.array(encode(clip.text, vocabulary), dtype=np.int64) for clip in self.clips]
        self.lengths = [clip.frames for clip in self.clips]
        self.paths: list[Path] = []
        if encoder is not None:
            recipe = f"{encoder.fingerprint} {self.extractor.to_json_string()}"
            for clip in track(self.clips, "Encoding clips", len(self.clips)):
                samples = load_audio(rows[clip.row]["audio"])
                self.paths.append(cached_features(samples, recipe, partial(self._encode, encoder, samples)))

    def __getitem__(self, index: int) -> dict[str, Any]:
        if self.paths:
            return {"encoder_states": np.load(self.paths[index]), "labels": self.labels[index]}
        samples = load_audio(self.rows[self.clips[index].row]["audio"])
        return {"input_features": extract_features(self.extractor, samples), "labels": self.labels[index]}

    @cached_property
    def state_statistics(self) -> tuple[np.ndarray, np.ndarray]:
        """Each channel's mean and standard deviation, over a few hundred clips."""
        states = np.concatenate([np.load(path) for path in self.paths[:: 1 + len(self.paths) // 200]])
        return states.mean(0, dtype=np.float32), states.std(0, dtype=np.float32) + 1e-4

    def _encode(self, encoder: Engine, samples: np.ndarray) -> np.ndarray:
        return encoder(extract_features(self.extractor, samples)[None])[0][0]
