"""Notices that a model has changed since it was exported, at a cost that each call can bear."""

import copy

import numpy as np
import torch
from torch import nn

_PROBED_VALUES = 8


class ModelWatch:
    """Sees new layers, new tensors, a move, a change of mode or config, and writes to the weights."""

    def __init__(self, model: nn.Module) -> None:
        self._model, self._config = model, copy.deepcopy(vars(model.config))
        self._layers = list(model.modules())
        self._tables = [
            table for part in self._layers for table in (part._modules, part._parameters, part._buffers) if table
        ]
        self._tensors = [*model.parameters(), *model.buffers()]
        self._counted = [tensor for tensor in self._tensors if not tensor.is_inference()]
        # Torch counts a tensor's writes, but not those of fused optimisers or through `.data`, so values are read too.
        self._probes = [_probe(tensor) for tensor in self._tensors if tensor.is_cpu and tensor.is_contiguous()]
        self._seen = self._look()

    def sees_change(self) -> bool:
        return self._look() != self._seen or vars(self._model.config) != self._config

    def _look(self) -> tuple[object, ...]:
        return (
            self._model.training,
            [id(entry) for table in self._tables for entry in table.values()],
            [tensor.data_ptr() for tensor in self._tensors],
            [tensor._version for tensor in self._counted],
            self._probes and np.concatenate(self._probes).tobytes(),
        )


def _probe(tensor: torch.Tensor) -> np.ndarray:
    """A view of the least significant byte of a few values."""
    step = tensor.element_size() * max(1, tensor.numel() // _PROBED_VALUES)
    return tensor.detach().flatten().view(torch.uint8).numpy()[::step]
