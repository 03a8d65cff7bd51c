"""The order in which examples are trained on."""

from collections.abc import Iterator

import torch
from transformers.trainer_pt_utils import LengthGroupedSampler


class SeededLengthSampler(LengthGroupedSampler):
    """Draws the same order in every process and after resuming, whatever else has used the random state."""

    def __init__(self, batch_size: int, lengths: list[int], seed: int) -> None:
        super().__init__(batch_size, lengths=lengths, generator=torch.Generator())
        self.batch_size, self.seed, self.epoch = batch_size, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __iter__(self) -> Iterator[int]:
        self.generator.manual_seed(self.seed + self.epoch)
        order = list(super().__iter__())
        # Left as they come, batches would run from long to short again and again.
        whole = len(order) // self.batch_size
        for batch in [*torch.randperm(whole, generator=self.generator).tolist(), whole]:
            yield from order[batch * self.batch_size : (batch + 1) * self.batch_size]
