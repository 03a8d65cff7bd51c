"""Recurrent layers that stay fast on padded batches, in torch and once exported."""

import torch
from torch import nn
from torch.nn import functional


def pick(states: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    """`states[row, places[row]]` for every row, as a lookup of whole vectors, which is far faster than `gather`."""
    rows = torch.arange(states.shape[0], device=states.device)[:, None] * states.shape[1]
    return functional.embedding(places + rows, states.flatten(0, 1))


class BiLstm(nn.Module):
    """A bidirectional LSTM that padding cannot affect. Packed sequences do the same, but miss the fast CPU kernels."""

    def __init__(self, input_size: int, output_size: int) -> None:
        super().__init__()
        self.forwards, self.backwards = (nn.LSTM(input_size, output_size // 2, batch_first=True) for _ in range(2))

    def forward(self, states: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        places = torch.arange(states.shape[1], device=states.device)
        mirrored = torch.where(places < lengths, lengths - 1 - places, places)
        return self.forwards(states)[0], pick(self.backwards(pick(states, mirrored))[0], mirrored)
