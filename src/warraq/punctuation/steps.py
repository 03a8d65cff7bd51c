"""The torch side of a `Decoder`: one step of a backbone over a key-value cache."""

from typing import Any

import numpy as np
import torch
from torch import nn
from transformers import DynamicCache

from warraq.export.engine import Engine
from warraq.export.precision import Precision
from warraq_core.punctuation.decoder import Decoder, Job


def run_backbone(
    backbone: nn.Module, ids: torch.Tensor, positions: torch.Tensor, mask: torch.Tensor, cache: Any = None
) -> torch.Tensor:
    """The last hidden states. `mask` is added to the attention scores, which makes even a BERT causal."""
    inputs = {"input_ids": ids, "position_ids": positions, "attention_mask": mask}
    return backbone(**inputs, cache=cache, use_cache=cache is not None).last_hidden_state


class CachedStep(nn.Module):
    """Runs new tokens after `past`, of shape (layers * 2, batch, heads, tokens, size), and applies `readout`."""

    def __init__(self, backbone: nn.Module, readout: nn.Module) -> None:
        super().__init__()
        self.backbone, self.readout = backbone, readout

    def forward(
        self, ids: torch.Tensor, positions: torch.Tensor, mask: torch.Tensor, past: torch.Tensor, *asked: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        parts = past.unbind(0)
        cache: Any = DynamicCache(list(zip(parts[::2], parts[1::2], strict=True)))
        states = run_backbone(self.backbone, ids, positions, mask, cache)
        seen = past.shape[3]
        added = [torch.stack([layer.keys[:, :, seen:], layer.values[:, :, seen:]]) for layer in cache.layers]
        places, *targets = asked
        return self.readout(states.flatten(0, 1)[places], *targets), torch.stack(added)


def make_decoder(backbone: Any, readout: nn.Module, precision: Precision, scores_targets: bool = False) -> Decoder:
    config = backbone.config
    heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
    size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    # A scorer adds up several log-probabilities, and int8's error in each costs it about a point of F1.
    engine = Engine(CachedStep(backbone, readout), precision, quantize=not scores_targets)
    decoder = Decoder(engine, (config.num_hidden_layers, 2, heads, size))
    past = np.zeros((config.num_hidden_layers, 2, heads, 3, size), dtype=np.float32)
    engine.example = decoder.inputs(
        [Job(past, [1] * 5, [1, 4], targets=[[1, 2], [1, 2]] if scores_targets else None)] * 2
    )
    return decoder
