"""The torch side of a `Decoder`: one step of a backbone over a key-value cache."""

from typing import Any

import torch
from torch import nn
from transformers import DynamicCache, PreTrainedModel


def run_backbone(
    backbone: nn.Module, ids: torch.Tensor, positions: torch.Tensor, mask: torch.Tensor, cache: Any = None
) -> torch.Tensor:
    """The last hidden states. `mask` is added to the attention scores, which makes even a BERT causal."""
    inputs = {"input_ids": ids, "position_ids": positions, "attention_mask": mask}
    return backbone(**inputs, cache=cache, use_cache=cache is not None).last_hidden_state


class CachedStep(nn.Module):
    """Runs new tokens after `past`, of shape (layers * 2, batch, heads, tokens, size), and applies `readout`."""

    def __init__(self, backbone: PreTrainedModel, readout: nn.Module) -> None:
        super().__init__()
        self.backbone, self.readout, self.layers = backbone, readout, backbone.config.num_hidden_layers

    def forward(
        self, ids: torch.Tensor, positions: torch.Tensor, mask: torch.Tensor, past: torch.Tensor, *asked: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        cache: Any = DynamicCache([(past[2 * layer], past[2 * layer + 1]) for layer in range(self.layers)])
        states = run_backbone(self.backbone, ids, positions, mask, cache)
        seen = past.shape[3]
        added = [torch.stack([layer.keys[:, :, seen:], layer.values[:, :, seen:]]) for layer in cache.layers]
        places, *targets = asked
        return self.readout(states.flatten(0, 1)[places], *targets), torch.stack(added)
