"""From a recording's channels to one, without losing what any of them holds."""

import logging

import numpy as np

logger = logging.getLogger(__name__)

# Floats on the scale of 32-bit integers are still sound.
_LARGEST_SAMPLE = 2.0**32
# Unrelated channels keep all of their power when they are added, and opposed ones none.
_LEAST_POWER_KEPT = 0.6
# Not -1, which would cancel whatever the channels do share.
_OPPOSED_WEIGHT = -0.5


class Mixer:
    """Averages the channels of successive blocks, unless that makes them cancel, as a miswired microphone's do."""

    def __init__(self, name: str) -> None:
        self._name, self._has_warned = name, False
        self._weights = np.ones(1, np.float32)

    def __call__(self, block: np.ndarray) -> np.ndarray:
        """Takes floats of shape (channels, samples)."""
        block = self._repaired(block).astype(np.float32, copy=False)
        if len(block) == 1:
            return block[0]
        if len(self._weights) != len(block):
            self._weights = np.ones(len(block), np.float32)
        # `einsum`, since a matrix product would wake threads that then slow the model.
        centred = block - block.mean(axis=1, keepdims=True)
        shared = np.einsum("it,jt->ij", centred, centred)
        mixed = shared * np.outer(self._weights, self._weights)
        if mixed.sum() < _LEAST_POWER_KEPT * mixed.trace():
            self._weights = np.where(shared[shared.diagonal().argmax()] < 0, _OPPOSED_WEIGHT, 1).astype(np.float32)
        return np.einsum("i,it->t", self._weights / np.abs(self._weights).sum(), block)

    def _repaired(self, block: np.ndarray) -> np.ndarray:
        """One NaN would spread to every frame of its piece."""
        if float(block.min()) >= -_LARGEST_SAMPLE and float(block.max()) <= _LARGEST_SAMPLE:
            return block
        if not self._has_warned:
            logger.warning("%s has samples that are NaN or far out of range, which were set to zero", self._name)
            self._has_warned = True
        return np.where(np.abs(block) <= np.float32(_LARGEST_SAMPLE), block, 0)
