"""Faster LoRA training in bf16 on a CPU.

Autocast converts every frozen weight again at each step, and peft makes four more passes over each layer's output.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from peft.tuners import lora
from torch import nn
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments


class _AdaptedProduct(torch.autograd.Function):
    """`rows @ (weight + up @ down).T + bias`, with the adapter's share added in place, forwards and backwards."""

    @staticmethod
    def forward(context: Any, *inputs: torch.Tensor) -> torch.Tensor:
        rows, weight, bias, down, up = inputs
        narrow = rows @ down.T
        context.save_for_backward(rows, weight, down, up, narrow)
        return torch.addmm(bias, narrow, up.T).addmm_(rows, weight.T)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        rows, weight, down, up, narrow = context.saved_tensors
        gradient = gradients[0]
        to_narrow = gradient @ up
        to_rows = (to_narrow @ down).addmm_(gradient, weight) if context.needs_input_grad[0] else None
        return to_rows, None, None, to_narrow.T @ rows, (narrow.T @ gradient).T


def _forward(
    layer: Any, usual: Callable[..., torch.Tensor], weight: torch.Tensor, bias: torch.Tensor, rows: torch.Tensor
) -> torch.Tensor:
    if not torch.is_autocast_enabled("cpu"):
        return usual(rows)
    if not isinstance(layer, lora.Linear):
        return nn.functional.linear(rows, weight, bias)
    (name,) = layer.active_adapters
    down, up = layer.lora_A[name].weight.bfloat16(), (layer.lora_B[name].weight * layer.scaling[name]).bfloat16()
    return _AdaptedProduct.apply(rows.flatten(0, -2).bfloat16(), weight, bias, down, up).unflatten(0, rows.shape[:-1])


def _frozen_base(layer: Any) -> nn.Linear | None:
    """The frozen weights of a linear layer, if it has no adapter or one plain LoRA."""
    if isinstance(layer, lora.Linear):
        plain = all(isinstance(dropout, nn.Identity) for dropout in layer.lora_dropout.values())
        if not plain or layer.lora_variant or any(layer.lora_bias.values()) or len(layer.active_adapters) != 1:
            return None
        layer = layer.base_layer
    is_frozen = isinstance(layer, nn.Linear) and not any(part.requires_grad for part in layer.parameters())
    return layer if is_frozen else None


class FrozenInBf16(TrainerCallback):
    """While training runs, calls under autocast use bf16 copies of the frozen linear layers. No weight is changed."""

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, model: Any = None, **parts: Any
    ) -> None:
        self.on_train_end(args, state, control, model)  # after a run that failed
        layers = list(model.backbone.modules()) if args.use_cpu and args.bf16 else []
        wrapped = {id(layer.base_layer) for layer in layers if hasattr(layer, "base_layer")}
        for layer in layers:
            if id(layer) not in wrapped and (base := _frozen_base(layer)):
                bias = torch.zeros(base.out_features) if base.bias is None else base.bias
                layer.forward = partial(_forward, layer, layer.forward, base.weight.bfloat16(), bias.bfloat16())

    def on_train_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, model: Any = None, **parts: Any
    ) -> None:
        for layer in model.backbone.modules():
            if getattr(layer.forward, "func", None) is _forward:
                del layer.forward
