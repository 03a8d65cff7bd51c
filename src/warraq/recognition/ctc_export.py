"""A CTC checkpoint as settings, runners and files for the core."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict
from functools import cache, partial
from typing import Any

import numpy as np
import torch
from torch import nn
from transformers import PreTrainedModel

from warraq.export.engine import Engine
from warraq.export.features import extract_features, feature_settings
from warraq.export.torch_runner import TorchRunner
from warraq.recognition.adapters import vocabularies, with_adapter
from warraq.recognition.loading import side_file
from warraq.recognition.model import FrozenEncoderForCTC
from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.errors import InputError
from warraq_core.recognition.ctc import CtcSettings, adapter_parts
from warraq_core.recognition.decoding import Alphabet
from warraq_core.runtime.runner import Precision, Runner

logger = logging.getLogger(__name__)

Runners = dict[str, Callable[[], Runner]]
Files = dict[str, Callable[[], bytes]]
_EXAMPLE_FRAMES = 150


class _Probabilities(nn.Module):
    def __init__(self, model: PreTrainedModel) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, inputs: torch.Tensor, mask: torch.Tensor | None = None
    ) -> torch.Tensor | tuple[torch.Tensor, ...]:
        """For a padded batch, also how many frames of each row are not padding."""
        name = "encoder_states" if isinstance(self.model, FrozenEncoderForCTC) else self.model.main_input_name
        rows = self.model(**{name: inputs}, attention_mask=mask).logits.float().softmax(-1)
        count = _frame_counter(self.model)
        return rows if mask is None or count is None else (rows, count(mask.sum(1)))


def _frame_counter(model: PreTrainedModel) -> Callable[[torch.Tensor], torch.Tensor] | None:
    names = ("_get_feat_extract_output_lengths", "_get_subsampling_output_length")
    return next((getattr(model, name) for name in names if hasattr(model, name)), None)


def encoder_engine(model: FrozenEncoderForCTC, device: torch.device, precision: Precision = "fast") -> Engine:
    """One export serves training, and every head on the same layers."""
    example = np.zeros((1, _EXAMPLE_FRAMES, model.encoder.model.config.feature_projection_input_dim), np.float32)
    return Engine(model.encoder.to(device), precision, [example])


def ctc_parts(
    model: Any, extractor: Any, tokenizer: Any, precision: Precision, ngram_file: str | None
) -> tuple[CtcSettings, Runners, Files]:
    def features(seconds: float) -> np.ndarray:
        return extract_features(extractor, np.zeros(round(seconds * SAMPLE_RATE), np.float32))[None]

    runners: Runners = {"model": partial(_stock_runner, model, precision, features)}
    if isinstance(model, FrozenEncoderForCTC):
        states = np.zeros((1, _EXAMPLE_FRAMES, len(model.state_mean)), np.float32)
        runners = {
            "encoder": lambda: encoder_engine(model, model.device, precision).runner,
            "head": lambda: Engine(_Probabilities(model), precision, [states]).runner,
        }
    steps, by_adapter = list(runners), vocabularies(model, tokenizer)
    loaded = (model.target_lang or tokenizer.target_lang) if by_adapter else ""
    adapted = cache(partial(with_adapter, model, loaded=loaded))

    def adapter_runner(name: str) -> Runner:
        return _stock_runner(adapted(name), precision, features)

    def adapter_alphabet(name: str) -> bytes:
        size = len(adapted(name).get_parameter("lm_head.bias"))
        alphabet = Alphabet.of_vocabulary(by_adapter[name], tokenizer, size)
        return json.dumps(asdict(alphabet)).encode()

    files: Files = {}
    for name in by_adapter:
        step, file = adapter_parts(name)
        runners[step], files[file] = partial(adapter_runner, name), partial(adapter_alphabet, name)
    if by_adapter:
        alphabet = Alphabet.of_vocabulary(by_adapter[loaded], tokenizer, model.config.vocab_size)
    else:
        alphabet = Alphabet.of(tokenizer, model.config.vocab_size, model.config.pad_token_id)
    settings = CtcSettings(
        asdict(feature_settings(extractor)),
        alphabet.spellings,
        alphabet.blank,
        steps,
        ngram_file,
        # One clip already fills a CPU.
        batches=model.device.type != "cpu" and _bears_padding(model, extractor),
        adapters=list(by_adapter),
        loaded_adapter=loaded,
        has_unused_language_model=ngram_file is None and side_file(model, "language_model/attrs.json") is not None,
    )
    return settings, runners, files


def _bears_padding(model: PreTrainedModel, extractor: object) -> bool:
    """Padding harms a model that was trained without masks, or that normalises over the whole clip."""
    is_masked = getattr(extractor, "return_attention_mask", False)
    is_local = getattr(model.config, "feat_extract_norm", None) != "group"
    return bool(is_masked and is_local and _frame_counter(model))


def _stock_runner(model: PreTrainedModel, precision: Precision, features: Callable[[float], np.ndarray]) -> Runner:
    """The exporter refuses some architectures, and fixes the length of others."""
    module = _Probabilities(model)
    try:
        # WavLM's attention reads its layers' weights itself, so they cannot be replaced by int8 ones.
        runner = Engine(module, precision, [features(3)], quantize=model.config.model_type != "wavlm").runner
        if not isinstance(runner, TorchRunner):
            runner(features(0.25))
    except (OSError, MemoryError, InputError):
        raise
    except Exception as error:  # neither the exporter's errors nor ONNX Runtime's have a narrower base
        logger.warning(
            "This %s model cannot be exported, so it runs in torch, which is slower", model.config.model_type
        )
        logger.debug("The export failed", exc_info=error)
        return TorchRunner(module, precision)
    return runner
