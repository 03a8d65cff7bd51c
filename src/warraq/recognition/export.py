"""A recogniser as parts for the core."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn
from transformers import PreTrainedModel

from warraq.export.blueprint import Blueprint
from warraq.export.engine import Engine
from warraq.export.features import ExtractorRunner, extract_features, feature_settings, mel_filters
from warraq.recognition.loading import side_file
from warraq.recognition.model import FrozenEncoderForCTC
from warraq.recognition.saving import detects_speech
from warraq.recognition.whisper_export import whisper_runners, whisper_settings
from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.recognition import ngram
from warraq_core.recognition.ctc import CtcSettings
from warraq_core.recognition.decoding import Alphabet
from warraq_core.recognition.whisper_decoding import WhisperSettings
from warraq_core.runtime.exports import Base
from warraq_core.runtime.runner import Precision, Runner
from warraq_core.transcription.transcriber import TranscriberSettings

Runners = dict[str, Callable[[], Runner]]
_EXAMPLE_FRAMES = 150


class _Probabilities(nn.Module):
    def __init__(self, model: PreTrainedModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        name = "encoder_states" if isinstance(self.model, FrozenEncoderForCTC) else self.model.main_input_name
        return self.model(**{name: inputs}, attention_mask=mask).logits.float().softmax(-1)


def encoder_engine(model: FrozenEncoderForCTC, device: torch.device, precision: Precision = "fast") -> Engine:
    """One export serves training, and every head on the same layers."""
    example = np.zeros((1, _EXAMPLE_FRAMES, model.encoder.model.config.feature_projection_input_dim), np.float32)
    return Engine(model.encoder.to(device), precision, [example])


def recognizer_parts(
    model: Any, extractor: Any, tokenizer: Any, precision: Precision, stages: dict[str, str | bool]
) -> Blueprint:
    files: dict[str, Callable[[], bytes]] = {"mel_filters.npy": partial(mel_filters, extractor)}
    has_base = isinstance(model, FrozenEncoderForCTC)
    bases: list[Base] = [(model.config.encoder_model, model.config.encoder_revision)] if has_base else []
    settings: WhisperSettings | CtcSettings
    if model.config.model_type == "whisper":
        settings, runners = whisper_settings(model, extractor, tokenizer), whisper_runners(model, precision)
        files["tokenizer.json"] = lambda: tokenizer.backend_tokenizer.to_str().encode()
    else:
        path = side_file(model, ngram.FILE_NAME)
        settings, runners = _ctc(model, extractor, tokenizer, precision, str(path.absolute()) if path else None)
        bases += [(str(path.absolute().parent), None)] if path else []
    runners["features"] = partial(ExtractorRunner, extractor)
    languages = (getattr(model.config, "card", None) or {}).get("language") or []
    chain = TranscriberSettings(
        "whisper" if isinstance(settings, WhisperSettings) else "ctc",
        asdict(settings),
        languages[0] if len(languages) == 1 else None,
        stages,
        detects_speech(model.config),
    )
    return Blueprint(chain, runners, files, bases)


def _ctc(
    model: Any, extractor: Any, tokenizer: Any, precision: Precision, ngram_file: str | None
) -> tuple[CtcSettings, Runners]:
    def runner(example: np.ndarray) -> Runner:
        return Engine(_Probabilities(model), precision, [example[None]]).runner

    runners: Runners = {"model": lambda: runner(extract_features(extractor, np.zeros(3 * SAMPLE_RATE, np.float32)))}
    if isinstance(model, FrozenEncoderForCTC):
        runners = {
            "encoder": lambda: encoder_engine(model, model.device, precision).runner,
            "head": lambda: runner(np.zeros((_EXAMPLE_FRAMES, len(model.state_mean)), np.float32)),
        }
    alphabet = Alphabet.of(tokenizer, model.config.vocab_size, model.config.pad_token_id)
    # One clip already fills a CPU, and a model that was trained without masks is harmed by padding.
    batches = model.device.type != "cpu" and bool(extractor.return_attention_mask)
    features = asdict(feature_settings(extractor))
    return CtcSettings(features, alphabet.spellings, alphabet.blank, list(runners), ngram_file, batches), runners
