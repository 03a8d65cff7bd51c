"""The Thaka loss (R-Drop over a smoothed focal loss) and the acoustic head's CTC loss.

Each is a sum, so that the trainer can divide by the count of the whole batch, however it is split up.
"""

import torch
from torch.nn import functional

from warraq_core.diacritization.script import IGNORED
from warraq_core.diacritization.sounds import BLANK


def focal_loss(logits: torch.Tensor, labels: torch.Tensor, gamma: float, smoothing: float) -> torch.Tensor:
    known = labels != IGNORED
    log_probabilities = logits[known].float().log_softmax(-1)
    right = log_probabilities.gather(1, labels[known][:, None])[:, 0]
    cross_entropy = -(1 - smoothing) * right - smoothing * log_probabilities.mean(-1)
    # The floor keeps the gradient finite where the model is certain.
    return ((1 - right.exp()).clamp(min=1e-6) ** gamma * cross_entropy).sum()


def symmetric_divergence(first: torch.Tensor, second: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    known = labels != IGNORED
    first, second = first[known].float().log_softmax(-1), second[known].float().log_softmax(-1)
    return ((first.exp() - second.exp()) * (first - second)).sum() / 2


def r_drop_loss(
    first: torch.Tensor, second: torch.Tensor, labels: torch.Tensor, weight: float, gamma: float, smoothing: float
) -> torch.Tensor:
    supervised = (focal_loss(first, labels, gamma, smoothing) + focal_loss(second, labels, gamma, smoothing)) / 2
    return supervised + weight * symmetric_divergence(first, second, labels)


def acoustic_loss(logits: torch.Tensor, frames: torch.Tensor, readings: torch.Tensor) -> torch.Tensor:
    """CTC over `readings`, of shape (clips, ways, units): a clip may have been spoken in any one of its ways."""
    log_probabilities = logits.float().log_softmax(-1).transpose(0, 1)
    losses = [
        functional.ctc_loss(
            log_probabilities, units, frames, (units != BLANK).sum(1), BLANK, reduction="none", zero_infinity=True
        )
        for units in readings.unbind(1)
    ]
    return -torch.logsumexp(-torch.stack(losses), dim=0).sum()
