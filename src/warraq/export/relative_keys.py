"""A cheaper form of Wav2Vec2-BERT's attention, which exists only to be exported.

The stock layer looks up a vector for each pair of frames, and spends most of a long clip's time on that. There are
only 73 distances, so each query can be multiplied with those first, and the products looked up.
"""

import torch
from torch import nn
from transformers.models.wav2vec2_bert.modeling_wav2vec2_bert import Wav2Vec2BertSelfAttention


class RelativeKeyAttention(nn.Module):
    def __init__(self, stock: Wav2Vec2BertSelfAttention) -> None:
        super().__init__()
        self.stock = stock

    def forward(self, hidden_states: torch.Tensor, **unused: object) -> tuple[torch.Tensor, None]:
        """There is nothing to mask: a CPU is given one clip at a time."""
        stock, (clips, frames, _) = self.stock, hidden_states.shape
        query, key, value = (
            part(hidden_states).reshape(clips, frames, stock.num_heads, -1).transpose(1, 2)
            for part in (stock.linear_q, stock.linear_k, stock.linear_v)
        )
        query = query * stock.scaling
        places, back = torch.arange(frames), stock.left_max_position_embeddings
        distances = (places[None] - places[:, None]).clamp(-back, stock.right_max_position_embeddings) + back
        table = stock.distance_embedding.weight
        # With the heads last, one lookup fetches the products of all of them.
        products = (query @ table.T).flatten(2).transpose(1, 2)
        looked_up = products.index_select(1, (places[:, None] * len(table) + distances).flatten()).transpose(1, 2)
        scores = query @ key.transpose(2, 3) + looked_up.reshape(clips, stock.num_heads, frames, frames)
        return stock.linear_out((scores.softmax(-1) @ value).transpose(1, 2).flatten(2)), None
