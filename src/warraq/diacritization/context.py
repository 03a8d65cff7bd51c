"""The frozen text encoder that a large diacritizer reads, and the trained part that takes in its states."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn
from transformers import AutoConfig, AutoModel, AutoTokenizer

from warraq.diacritization.config import WordLstmConfig
from warraq.export.engine import Engine
from warraq.export.torch_runner import TorchRunner
from warraq.hub.access import access_options
from warraq.hub.quiet import without_bars, without_load_report
from warraq_core.diacritization.context import ContextReader
from warraq_core.errors import InputError
from warraq_core.runtime.runner import Precision

_DROPOUT = 0.15


def _hub(config: WordLstmConfig, hub_options: Mapping[str, Any]) -> dict[str, Any]:
    return {"revision": config.context_revision, "trust_remote_code": False, **access_options(hub_options)}


def context_tokenizer(config: WordLstmConfig, hub_options: Mapping[str, Any]) -> Tokenizer:
    return AutoTokenizer.from_pretrained(config.context_model, **_hub(config, hub_options)).backend_tokenizer


class FrozenContextEncoder(nn.Module):
    def __init__(self, config: WordLstmConfig, hub_options: Mapping[str, Any]) -> None:
        super().__init__()
        name, hub = str(config.context_model), _hub(config, hub_options)
        base = AutoConfig.from_pretrained(name, **hub)
        if base.hidden_size != config.context_size or base.num_hidden_layers < config.context_layer:
            raise InputError(
                f"{name} has {base.num_hidden_layers} blocks of width {base.hidden_size}, "
                f"but the diacritizer expects {config.context_layer} of width {config.context_size}"
            )
        base.num_hidden_layers = config.context_layer
        with without_bars(), without_load_report():
            self.encoder = AutoModel.from_pretrained(
                name, config=base, dtype=torch.float32, attn_implementation="eager", weights_only=True, **hub
            )
        self.encoder.pooler = None  # a checkpoint may lack it, and random weights would defeat the cache
        self.tokenizer = context_tokenizer(config, hub_options)
        self.requires_grad_(False).eval()

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        # Given a mask of two dimensions, transformers would branch on its values, which an export cannot.
        hidden = (1.0 - mask[:, None, None, :].to(self.encoder.get_input_embeddings().weight.dtype)) * -1e4
        return self.encoder(input_ids=ids, attention_mask=hidden).last_hidden_state

    def word_states(self, ids: torch.Tensor) -> torch.Tensor:
        """For the diacritizer's own `input_ids`."""
        read = ContextReader(self.tokenizer, TorchRunner(self, "fast"))
        return torch.from_numpy(read(ids.numpy(force=True))).to(ids.device)

    def engine(self, precision: Precision) -> Engine:
        return Engine(self, precision, [np.full((2, 5), 5), np.ones((2, 5), np.int64)])


class ContextInput(nn.Module):
    """It starts at zero, so that a trained model can be given one and lose nothing."""

    def __init__(self, config: WordLstmConfig) -> None:
        super().__init__()
        # A few of the encoder's channels are far larger than the rest. It is frozen, so their statistics never move.
        self.channels: Any = nn.BatchNorm1d(config.context_size, momentum=None, affine=False)
        self.dropout = nn.Dropout(_DROPOUT)
        self.projection = nn.Linear(config.context_size, config.word_hidden_size, bias=False)

    def forward(self, states: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
        states = states.to(self.channels.running_mean.dtype)
        if self.training and counts.sum() > 1:
            self.channels(states[torch.arange(states.shape[1], device=states.device) < counts])
        standard = (states - self.channels.running_mean) * (self.channels.running_var + self.channels.eps).rsqrt()
        return self.projection(self.dropout(standard))
