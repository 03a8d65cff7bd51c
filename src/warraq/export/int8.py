"""Int8 stand-ins for linear layers, which exist only to be exported to ONNX Runtime.

Each row of activations gets a scale of its own. With one scale for the whole batch, a language model's few huge
activations drown the rest, and a result depends on what it was batched with. Rows and weights are also turned by the
same rotation, which leaves their product as it is and spreads a huge value over its neighbours.
"""

import copy
import math
from typing import Any

import torch
from torch import nn

from warraq.export.relative_keys import RelativeKeyAttention

_CPU = torch.cpu.get_capabilities()
# On an x86 without VNNI, sums of products with signed weights overflow. Unsigned ones are slower, and as exact.
UNSIGNED_WEIGHTS = bool(_CPU.get("sse2")) and not (_CPU.get("avx512_vnni") or _CPU.get("avx_vnni"))
_LEVELS, _ZERO_POINT = 127, 128
# Below this, scaling the rows costs more than integers save.
_FEWEST_WEIGHTS = 100_000
_ROTATED_TOGETHER = 64


class _IntegerProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: torch.Tensor, weight: torch.Tensor, scales: torch.Tensor) -> torch.Tensor:
        return rows.round() @ ((weight.float() - _ZERO_POINT if UNSIGNED_WEIGHTS else weight) * scales)

    @staticmethod
    def symbolic(graph: Any, rows: Any, weight: Any, scales: Any) -> Any:
        one = graph.op("Constant", value_t=torch.tensor(1.0))
        zero = graph.op("Constant", value_t=torch.tensor(_ZERO_POINT, dtype=torch.uint8))
        rounded = graph.op("QuantizeLinear", rows, one, zero)
        zero_points = [zero, zero] if UNSIGNED_WEIGHTS else [zero]
        product = graph.op("com.microsoft::MatMulIntegerToFloat", rounded, weight, one, scales, *zero_points)
        return product.setType(rows.type().with_sizes([None] * rows.type().dim()))


class Int8Linear(nn.Module):
    """Stands in for a linear layer, or for a convolution of width 1 when `channels_first`."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None, channels_first: bool = False) -> None:
        super().__init__()
        self.rotation = nn.Buffer(_hadamard(math.gcd(weight.shape[1], _ROTATED_TOGETHER)))
        weight = self._rotated(weight)
        scales = weight.abs().amax(1).clamp(min=1e-12) / _LEVELS
        levels = (weight / scales[:, None]).round().T.contiguous()
        self.levels = nn.Buffer((levels + _ZERO_POINT).to(torch.uint8) if UNSIGNED_WEIGHTS else levels.to(torch.int8))
        self.scales = nn.Buffer(scales)
        self.bias, self.channels_first = bias, channels_first

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        rows = self._rotated(rows.transpose(1, 2) if self.channels_first else rows)
        largest = torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True))
        row_scales = largest / _LEVELS + 1e-12
        output = _IntegerProduct.apply(rows * row_scales.reciprocal(), self.levels, self.scales) * row_scales
        output = output if self.bias is None else output + self.bias
        return output.transpose(1, 2) if self.channels_first else output

    def _rotated(self, rows: torch.Tensor) -> torch.Tensor:
        return (rows.reshape(-1, len(self.rotation)) @ self.rotation).reshape_as(rows)


def _hadamard(size: int) -> torch.Tensor:
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5, _hadamard(size // 2))


def _is_worth_int8(layer: Any) -> bool:
    pointwise = isinstance(layer, nn.Conv1d) and (layer.kernel_size, layer.stride, layer.groups) == ((1,), (1,), 1)
    return (isinstance(layer, nn.Linear) or pointwise) and layer.weight.numel() >= _FEWEST_WEIGHTS


@torch.no_grad()
def exportable_copy(module: nn.Module, quantize: bool) -> nn.Module:
    """A copy with LoRA folded into its large linear layers, and those in int8 if asked. Other weights are shared."""
    replacements: dict[int, Any] = {id(parameter): parameter for parameter in module.parameters()}
    for layer in module.modules():
        base: Any = getattr(layer, "base_layer", layer)
        if not _is_worth_int8(base):
            continue
        if base is not layer:
            merged: Any = copy.deepcopy(layer)
            merged.merge()
            base = merged.base_layer
        is_convolution = isinstance(base, nn.Conv1d)
        replacements[id(layer)] = Int8Linear(base.weight.flatten(1), base.bias, is_convolution) if quantize else base
    copied = copy.deepcopy(module, replacements)
    for name, layer in list(copied.named_modules()):
        if RelativeKeyAttention.replaces(layer):
            copied.set_submodule(name, RelativeKeyAttention(layer))
    return copied
