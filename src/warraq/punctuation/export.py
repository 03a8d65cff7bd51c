"""A punctuator as parts for the core."""

from dataclasses import replace

import numpy as np

from warraq.export.blueprint import Blueprint
from warraq.export.engine import Engine
from warraq.punctuation.model import PunctuationTagger, Punctuator, TokenScores
from warraq.punctuation.steps import CachedStep
from warraq_core.punctuation.decoder import Job, WordTokens, step_inputs
from warraq_core.punctuation.settings import PunctuatorSettings
from warraq_core.runtime.runner import Precision, Runner


def punctuator_parts(model: Punctuator, precision: Precision) -> Blueprint:
    config, base = model.config, model.pretrained.config
    heads = getattr(base, "num_key_value_heads", None) or base.num_attention_heads
    size = getattr(base, "head_dim", None) or base.hidden_size // base.num_attention_heads
    shape = (base.num_hidden_layers, 2, heads, size)
    settings = PunctuatorSettings.of(config.to_dict() | {"max_lookahead": config.max_lookahead})
    settings = replace(settings, start_token=WordTokens.of(model.tokenizer).start, cache_shape=shape)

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

    files = {"tokenizer.json": lambda: model.tokenizer.backend_tokenizer.to_str().encode()}
    bases = [(config.language_model, config.language_model_revision)]
    return Blueprint(settings, {"step": step, "head": head}, files, bases)
