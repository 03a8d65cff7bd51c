"""Attention with no mask, and the ONNX Runtime kernel for it, which never holds the scores of all pairs at once."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class FullAttention(nn.Module):
    """Takes and gives (batch, length, width)."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def extra_repr(self) -> str:
        return f"heads={self.heads}"

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        by_head = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in (query, key, value))
        return functional.scaled_dot_product_attention(*by_head).transpose(1, 2).flatten(2)


class FusedAttention(FullAttention):
    """It exists only to be exported."""

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        name, settings = "com.microsoft::MultiHeadAttention", {"num_heads": self.heads}
        return torch.onnx.ops.symbolic(
            name, (query, key, value), dict(settings), dtype=query.dtype, shape=query.shape, version=1
        )


class WhisperBlock(nn.Module):
    """A layer of Whisper's encoder, on the same weights."""

    def __init__(self, stock: nn.Module) -> None:
        super().__init__()
        part, attention = stock.get_submodule, stock.get_submodule("self_attn")
        self.query, self.key, self.value, self.output = (
            part(f"self_attn.{each}_proj") for each in ("q", "k", "v", "out")
        )
        self.attention_norm, self.attend = part("self_attn_layer_norm"), FullAttention(attention.num_heads)  # type: ignore[arg-type]
        self.feed_forward = nn.Sequential(*map(part, ("final_layer_norm", "fc1", "activation_fn", "fc2")))

    def forward(self, states: Tensor) -> Tensor:
        normed = self.attention_norm(states)
        states = states + self.output(self.attend(self.query(normed), self.key(normed), self.value(normed)))
        return states + self.feed_forward(states)
