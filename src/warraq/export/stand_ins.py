"""A copy of a module in which some layers are replaced by forms that exist only to be exported."""

import copy
from collections.abc import Callable

import torch
from torch import Tensor, nn

from warraq.export.attention import FullAttention, FusedAttention
from warraq.export.int8 import Int8Linear
from warraq.export.relative_keys import RelativeKeyAttention
from warraq_core.runtime.progress import track

# Below this, scaling the rows costs more than integers save.
_FEWEST_WEIGHTS = 100_000
_FEWEST_HALVED_ROWS = 20_000


class HalfEmbedding(nn.Embedding):
    """A large table at half the size, which is then read, checked and mapped in half the time."""

    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids).float()


class OpenLengthLstm(nn.Module):
    """One layer, one way, batch first. `torch.export` would unroll `nn.LSTM`, and so fix its length."""

    def __init__(self, stock: nn.LSTM) -> None:
        super().__init__()
        # ONNX has the gates in the order input, output, forget, cell.
        weights = [torch.cat([each.chunk(4)[gate] for gate in (0, 3, 1, 2)])[None] for each in stock.parameters()]
        self.inputs, self.states = nn.Buffer(weights[0]), nn.Buffer(weights[1])
        self.biases, self.size = nn.Buffer(torch.cat(weights[2:], dim=1)), stock.hidden_size

    def forward(self, steps: Tensor) -> tuple[Tensor, None]:
        states = torch.onnx.ops.symbolic(
            "::LSTM",
            (steps.transpose(0, 1), self.inputs, self.states, self.biases),
            {"hidden_size": self.size},
            dtype=steps.dtype,
            shape=(steps.shape[1], 1, steps.shape[0], self.size),
        )
        return states.squeeze(1).transpose(0, 1), None


@torch.no_grad()
def exportable_copy(module: nn.Module, quantize: bool) -> nn.Module:
    """In fp32, with LoRA folded in, and with the large layers in int8 if asked. Other weights are shared."""
    replacements: dict[int, object] = {}
    adapted = {id(part) for layer in module.modules() if hasattr(layer, "base_layer") for part in layer.children()}
    for layer in track(list(module.modules()), "Rounding the weights"):
        if id(layer) not in adapted and (stand_in := _lighter(layer, quantize)):
            replacements[id(layer)] = stand_in
    for layer in module.modules():
        if id(layer) not in replacements and id(layer) not in adapted:
            replacements |= {id(each): _in_float(each) for each in layer.parameters(recurse=False)}
    copied = nn.Sequential(copy.deepcopy(module, replacements))
    for name, layer in list(copied.named_modules()):
        if (rearranged := _rearrangement(layer)) is not None:
            copied.set_submodule(name, rearranged(layer))
        elif not isinstance(layer, HalfEmbedding):
            for key, buffer in layer.named_buffers(recurse=False):
                if buffer.is_floating_point():
                    setattr(layer, key, buffer.float())
    return copied[0].requires_grad_(False).eval()


def _in_float(parameter: nn.Parameter) -> nn.Parameter:
    return nn.Parameter(parameter.detach().float(), requires_grad=False)


def _lighter(layer: nn.Module, quantize: bool) -> nn.Module | None:
    merged = None
    if hasattr(layer, "base_layer"):
        with_adapter = copy.deepcopy(layer).float()
        with_adapter.merge()  # type: ignore[operator]
        merged = layer = with_adapter.get_submodule("base_layer")
    if not quantize:
        return merged
    if type(layer) is nn.Embedding and layer.num_embeddings >= _FEWEST_HALVED_ROWS:
        return HalfEmbedding.from_pretrained(layer.weight.detach().half())
    pointwise = isinstance(layer, nn.Conv1d) and (layer.kernel_size, layer.stride, layer.groups) == ((1,), (1,), 1)
    if isinstance(layer, nn.Linear | nn.Conv1d) and layer.weight.numel() >= _FEWEST_WEIGHTS:
        return (
            Int8Linear(layer.weight.flatten(1), layer.bias, pointwise)
            if pointwise or layer.weight.ndim == 2
            else merged
        )
    return merged


def _rearrangement(layer: nn.Module) -> Callable[..., nn.Module] | None:
    kind = type(layer).__name__
    if isinstance(layer, nn.LSTM) and layer.batch_first and len(list(layer.parameters())) == 4:
        return OpenLengthLstm
    if kind == "Wav2Vec2BertSelfAttention" and layer.position_embeddings_type == "relative_key":
        return RelativeKeyAttention
    if type(layer) is FullAttention:
        return lambda stock: FusedAttention(stock.heads)
    return None
