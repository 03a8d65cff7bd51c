"""A punctuator as parts for the core."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import nn

from warraq.export.blueprint import Blueprint
from warraq.export.engine import Engine
from warraq.punctuation.causal import PunctuationTagger, TokenScores
from warraq.punctuation.model import Punctuator
from warraq.punctuation.steps import CachedStep
from warraq.punctuation.window_tagger import WindowTagger, window_logits
from warraq_core.punctuation.decoder import Job, WordTokens, step_inputs
from warraq_core.punctuation.encoding import Unit, stacked
from warraq_core.punctuation.settings import PunctuatorSettings
from warraq_core.runtime.runner import Precision, Runner

Runners = dict[str, Callable[[], Runner]]


class _WindowLogits(nn.Module):
    def __init__(self, model: WindowTagger) -> None:
        super().__init__()
        self.backbone, self.head = model.pretrained, model.head

    def forward(self, ids: torch.Tensor, mask: torch.Tensor, starts: torch.Tensor, ends: torch.Tensor) -> torch.Tensor:
        return window_logits(self.backbone, self.head, ids, mask, starts, ends)


def punctuator_parts(model: Punctuator, precision: Precision) -> Blueprint:
    config = model.config
    settings, runners = (_window if isinstance(model, WindowTagger) else _causal)(model, precision)
    files = {"tokenizer.json": lambda: model.tokenizer.backend_tokenizer.to_str().encode()}
    return Blueprint(settings, runners, files, [(config.language_model, config.language_model_revision)])


def _window(model: Any, precision: Precision) -> tuple[PunctuatorSettings, Runners]:
    encoder = model.encoder
    settings = replace(model.config.settings(), start_token=encoder.start, end_token=encoder.end)

    def tagger() -> Runner:
        windows = [encoder.window([Unit(0, (encoder.start,) * 2)] * words) for words in (4, 3)]
        return Engine(_WindowLogits(model), precision, list(stacked(windows).values())).runner

    return settings, {"tagger": tagger}


def _causal(model: Any, precision: Precision) -> tuple[PunctuatorSettings, Runners]:
    config, base = model.config, model.pretrained.config
    heads = getattr(base, "num_key_value_heads", None) or base.num_attention_heads
    size = getattr(base, "head_dim", None) or base.hidden_size // base.num_attention_heads
    shape = (base.num_hidden_layers, 2, heads, size)
    settings = replace(config.settings(), start_token=WordTokens.of(model.tokenizer).start, cache_shape=shape)

    def step() -> Runner:
        past = np.zeros((*shape[:3], 3, size), dtype=np.float32)
        if isinstance(model, PunctuationTagger):
            example = step_inputs([Job(past, [1] * 5, [1, 4])] * 2, shape)
            return Engine(CachedStep(model.pretrained, model.head.project), precision, example).runner
        example = step_inputs([Job(past, [1] * 5, [1, 4], targets=[[1, 2, 3]] * 2)] * 2, shape)
        module = CachedStep(model.pretrained.base_model, TokenScores(model.pretrained.get_output_embeddings()))
        # A scorer adds up several log-probabilities, and int8's error in each costs it about a point of F1.
        return Engine(module, precision, example, quantize=False).runner

    def head() -> Runner:
        example = np.zeros((7, (config.max_lookahead + 1) * config.head_size), dtype=np.float32)
        return Engine(model.get_submodule("head"), precision, [example]).runner

    return settings, {"step": step, "head": head}
