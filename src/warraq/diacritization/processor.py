"""Turns text into token ids and labels, and audio into Whisper's log-mel features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
import torch
from transformers import BatchFeature, ProcessorMixin, WhisperFeatureExtractor

from warraq.diacritization.config import CattWhisperConfig
from warraq.diacritization.labels import text_example, ways_to_say
from warraq.hub.pretrained import InstalledClass
from warraq.training.padding import pad_batch, require_columns
from warraq_core.audio.decoding import SAMPLE_RATE, load_audio
from warraq_core.diacritization import script
from warraq_core.diacritization.reading import read
from warraq_core.diacritization.recording import own_frames
from warraq_core.errors import InputError

_SHORTEST_CLIP = SAMPLE_RATE // 10

Texts = str | Sequence[str] | None


class CattWhisperProcessor(InstalledClass, ProcessorMixin):
    # The alphabet is fixed, so there is no tokenizer, but `Trainer` asks every processor's for its special tokens.
    tokenizer = SimpleNamespace(bos_token_id=None, eos_token_id=None, pad_token_id=None)

    def __init__(
        self,
        feature_extractor: WhisperFeatureExtractor,
        pad_speech: bool = True,
        follows_rules: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(feature_extractor)
        self.pad_speech, self.follows_rules = pad_speech, follows_rules

    @classmethod
    def for_config(cls, config: CattWhisperConfig) -> Self:
        return cls(WhisperFeatureExtractor(), pad_speech=config.pad_speech, follows_rules=config.follows_rules)

    @property
    def model_input_names(self) -> list[str]:
        return ["input_ids", "hint_ids", "input_features", "feature_lengths", "clip_frames"]

    def __call__(
        self, text: Texts = None, audio: Any = None, return_tensors: str = "pt", text_target: Texts = None
    ) -> BatchFeature:
        """The model's inputs, for one row or for lists of as many.

        Args:
            text: Its marks, if it has any, are hints.
            audio: A clip of at most 30 s.
            text_target: The vowelled text, which gives `labels`. With it, `text` may be left out.
        """
        given = {"text": text, "audio": audio, "text_target": text_target}
        columns = {name: _as_rows(values) for name, values in given.items() if values is not None}
        if text is None and text_target is None:
            raise InputError("the processor needs text or text_target")
        if len({len(values) for values in columns.values()}) > 1:
            raise InputError(f"the lists differ in length: { ({name: len(each) for name, each in columns.items()}) }")
        rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        return BatchFeature(pad_batch([self._example(**row) for row in rows]), tensor_type=return_tensors)

    def _example(self, text: str | None = None, audio: Any = None, text_target: str | None = None) -> dict[str, Any]:
        reading = read(text_target or "" if text is None else text)
        example = {"input_ids": reading.ids, "hint_ids": reading.marks * (text is not None)}
        if audio is not None:
            samples = load_audio(audio)
            features = self.log_mel(samples)
            sizes = {"feature_lengths": features.shape[1], "clip_frames": own_frames(samples)}
            example |= {"input_features": features, **{name: np.array(size) for name, size in sizes.items()}}
        if text_target is not None:
            target = reading if text is None else read(text_target)
            if not np.array_equal(target.ids.clip(min=script.PLACEHOLDER), reading.ids.clip(min=script.PLACEHOLDER)):
                raise InputError(f"text and text_target do not have the same letters: {text_target!r:.60}")
            example["labels"] = text_example(target)["labels"]
            example |= {} if audio is None else {"spoken_units": ways_to_say(target)}
        return example

    def log_mel(self, samples: np.ndarray) -> np.ndarray:
        limit = self.feature_extractor.n_samples
        if len(samples) > limit:
            raise InputError("Whisper hears 30 s at a time; the pipeline takes longer recordings")
        length = limit if self.pad_speech else max(len(samples), _SHORTEST_CLIP)
        features = self.feature_extractor(samples, sampling_rate=SAMPLE_RATE, max_length=length, return_tensors="np")
        return features["input_features"][0]

    def decode(self, text: str, logits: Any) -> str:
        """`text` with the marks that one row of the model's logits gives it."""
        from warraq_core.diacritization.choice import Chooser

        reading = read(text)
        probabilities = torch.as_tensor(logits[: len(reading.ids)]).float().softmax(-1)
        return reading.write(Chooser(reading, self.follows_rules).choose(probabilities.numpy(force=True)))


@dataclass(frozen=True)
class DiacritizationCollator:
    """For the stock `Trainer`, with `remove_unused_columns=False`. Rows have a vowelled `text`, and maybe `audio`."""

    processor: CattWhisperProcessor

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        if "input_ids" in rows[0]:  # examples of `DiacritizationTrainer`
            return pad_batch(rows)
        spoken = any(row.get("audio") is not None for row in rows)
        require_columns(rows, "text", *["audio"] * spoken)
        audio = [row["audio"] for row in rows] if spoken else None
        return dict(self.processor(audio=audio, text_target=[row["text"] for row in rows]))


def _as_rows(values: Any) -> list[Any]:
    """A tuple that ends in a number is one clip and its rate."""
    is_many = isinstance(values, Sequence) and not isinstance(values, str | bytes)
    return list(values) if is_many and not (values and isinstance(values[-1], int | float | np.number)) else [values]
