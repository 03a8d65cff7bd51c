"""An int8 stand-in for linear layers, and the ONNX that it becomes.

Each row of activations gets a scale of its own. With one scale for the whole batch, a language model's few huge
activations drown the rest, and a result depends on what it was batched with. Rows and weights are also turned by the
same rotation, which leaves their product as it is and spreads a huge value over its neighbours.
"""

import math
from collections.abc import Callable
from functools import cache

import onnx_ir as ir
import torch
from onnx.defs import OpSchema
from onnxscript import opset20 as op
from onnxscript import values
from torch import Tensor, nn

_CPU = torch.cpu.get_capabilities()
# An x86 without VNNI adds each two neighbouring products in 16 bits, so the sum of their weights must fit in a byte.
ADDS_IN_PAIRS = bool(_CPU.get("sse2")) and not (_CPU.get("avx512_vnni") or _CPU.get("avx_vnni"))
_LEVELS, _ZERO_POINT = 127, 128
_ROTATED_TOGETHER = 64


class Int8Linear(nn.Module):
    """Stands in for a linear layer, or for a convolution of width 1 when `channels_first`."""

    def __init__(self, weight: Tensor, bias: Tensor | None, channels_first: bool = False) -> None:
        super().__init__()
        # Layers share one rotation, so that those which read the same rows round them only once.
        self.register_buffer("rotation", _hadamard(math.gcd(weight.shape[1], _ROTATED_TOGETHER)))
        weight = _rotated(weight.float(), self.get_buffer("rotation"))
        scales = _largest(weight).clamp(min=1e-12) / _LEVELS
        levels = weight.div_(scales[:, None]).round_().to(torch.int8)
        self.levels, self.scales = nn.Buffer(levels.T.contiguous()), nn.Buffer(scales)
        self.bias = None if bias is None else nn.Buffer(bias.detach().float())
        self.channels_first = channels_first

    def forward(self, rows: Tensor) -> Tensor:
        output = _product(
            rows.transpose(1, 2) if self.channels_first else rows, self.rotation, self.levels, self.scales
        )
        output = output if self.bias is None else output + self.bias
        return output.transpose(1, 2) if self.channels_first else output


def _largest(weight: Tensor) -> Tensor:
    """For each output, the size that becomes the last level."""
    largest = weight.abs().amax(1)
    return largest.maximum((weight[:, :-1:2] + weight[:, 1::2]).abs().amax(1)) if ADDS_IN_PAIRS else largest


@cache
def _hadamard(size: int) -> Tensor:
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5, _hadamard(size // 2))


def _rotated(rows: Tensor, rotation: Tensor) -> Tensor:
    return (rows.reshape(-1, len(rotation)) @ rotation).reshape_as(rows)


# As one operation, it is traced in a tenth of the time that its parts would take.
@torch.library.custom_op("warraq::int8_product", mutates_args=())
def _product(rows: Tensor, rotation: Tensor, levels: Tensor, scales: Tensor) -> Tensor:
    rows = _rotated(rows, rotation)
    row_scales = rows.abs().amax(-1, keepdim=True) / _LEVELS + 1e-12
    return (rows / row_scales).round() @ (levels * scales) * row_scales


@_product.register_fake
def _product_shape(rows: Tensor, rotation: Tensor, levels: Tensor, scales: Tensor) -> Tensor:
    return rows.new_empty(*rows.shape[:-1], levels.shape[1])


def _product_in_onnx(rows: ir.Value, rotation: ir.Value, levels: ir.Value, scales: ir.Value) -> ir.Value:
    blocks = op.Reshape(rows, op.Constant(value_ints=[-1, (rotation.shape or [1])[0]]))
    rows = op.Reshape(op.MatMul(blocks, rotation), op.Shape(rows))
    last = op.Constant(value_ints=[-1])
    largest = op.Max(op.ReduceMax(rows, last), op.Neg(op.ReduceMin(rows, last)))
    row_scales = op.Add(op.Div(largest, op.Constant(value_float=float(_LEVELS))), op.Constant(value_float=1e-12))
    one, zero = op.Constant(value_float=1.0), op.Constant(value=ir.tensor(_ZERO_POINT, ir.DataType.UINT8))
    rounded = op.QuantizeLinear(op.Mul(rows, op.Reciprocal(row_scales)), one, zero)
    return op.Mul(_integer_product()(rounded, levels, one, scales, zero), row_scales)


def _integer_product() -> values.Op:
    """An operator of ONNX Runtime's own, of which onnxscript has no description."""
    *parameters, output = (OpSchema.FormalParameter(f"value{n}", "tensor(float)") for n in range(6))
    schema = OpSchema("MatMulIntegerToFloat", "com.microsoft", 1, inputs=parameters, outputs=[output])
    return values.Op(values.Opset(schema.domain, 1), schema.name, schema)


TRANSLATIONS: dict[Callable[..., Tensor], Callable[..., ir.Value]] = {
    torch.ops.warraq.int8_product.default: _product_in_onnx
}
