"""The CTC loss."""

import torch
from torch.nn import functional

from warraq.training.padding import IGNORED


def clip_losses(logits: torch.Tensor, frames: torch.Tensor, labels: torch.Tensor, blank: int) -> torch.Tensor:
    """Each clip's loss is divided by the length of its transcript, as in the published mean loss."""
    lengths = (labels != IGNORED).sum(1)
    scores = logits.float().log_softmax(-1).transpose(0, 1)
    losses = functional.ctc_loss(
        scores, labels.clamp(min=0), frames.long(), lengths, blank, reduction="none", zero_infinity=True
    )
    return losses / lengths.clamp(min=1)
