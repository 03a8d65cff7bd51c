"""Whisper as two modules that can be exported: one that encodes a piece, and one that gives the next token."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from warraq.export.attention import WhisperBlock


def _by_head(states: torch.Tensor, attention: Any) -> torch.Tensor:
    return states.reshape(-1, attention.num_heads, attention.head_dim).transpose(0, 1)


class WhisperEncoding(nn.Module):
    """From one piece's features to each decoder layer's keys and values, which hold for all its tokens."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        stock = model.get_encoder()
        self.front = nn.Sequential(stock.conv1, nn.GELU(), stock.conv2, nn.GELU())
        self.positions, self.norm = stock.embed_positions, stock.layer_norm
        self.blocks = nn.ModuleList(map(WhisperBlock, stock.layers))
        attentions = [layer.encoder_attn for layer in model.get_decoder().layers]
        self.keys = nn.ModuleList(attention.k_proj for attention in attentions)
        self.values = nn.ModuleList(attention.v_proj for attention in attentions)
        self.heads = attentions[0].num_heads

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, ...]:
        states = self.front(features).transpose(1, 2) + self.positions.weight
        for block in self.blocks:
            states = block(states)
        states, sound = self.norm(states)[0], []
        for parts in zip(self.keys, self.values, strict=True):
            keys, values = (part(states).unflatten(1, (self.heads, -1)) for part in parts)
            sound += [keys.permute(1, 2, 0).contiguous(), values.transpose(0, 1).contiguous()]
        return tuple(sound)


class WhisperStep(nn.Module):
    """Reads one token after `past`, of shape (layers, 2, heads, tokens, size).

    Gives the next token's logits, the token's own keys and values, and where each of `alignment_heads` looked.
    With none named, the mean of each layer in the decoder's upper half serves.
    """

    def __init__(self, model: Any, alignment_heads: Sequence[Sequence[int]] | None) -> None:
        super().__init__()
        self.decoder, self.vocabulary = model.get_decoder(), model.get_output_embeddings()
        self.alignment_heads = alignment_heads

    def extra_repr(self) -> str:
        return f"alignment_heads={self.alignment_heads}"

    def forward(
        self, token: torch.Tensor, position: torch.Tensor, past: torch.Tensor, *encoded: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        states = self.decoder.embed_tokens(token) + self.decoder.embed_positions.weight[position]
        added, looks = [], []
        for number, layer in enumerate(self.decoder.layers):
            own, normed = layer.self_attn, layer.self_attn_layer_norm(states)
            added.append(torch.stack([_by_head(part(normed), own) for part in (own.k_proj, own.v_proj)]))
            keys, values = torch.cat([past[number], added[-1]], dim=2).unbind(0)
            states = states + _attend(own, normed, keys.transpose(1, 2), values)[0]
            sound, weights = _attend(
                layer.encoder_attn,
                layer.encoder_attn_layer_norm(states),
                encoded[2 * number],
                encoded[2 * number + 1],
            )
            looks.append(weights)
            states = states + sound
            states = states + layer.fc2(layer.activation_fn(layer.fc1(layer.final_layer_norm(states))))
        named = [looks[layer][head, 0] for layer, head in self.alignment_heads or ()]
        aligning = torch.stack(named or [weights.mean(0)[0] for weights in looks[len(looks) // 2 :]])
        return self.vocabulary(self.decoder.layer_norm(states))[0], torch.stack(added), aligning


def _attend(
    attention: Any, states: torch.Tensor, keys: torch.Tensor, values: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    weights = (_by_head(attention.q_proj(states) * attention.scaling, attention) @ keys).softmax(-1)
    return attention.out_proj((weights @ values).reshape(1, -1)), weights
