"""A frozen pretrained part that a model runs, and that stays out of its checkpoints, optimisers and `train()`."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import torch
from torch import nn

Part = TypeVar("Part", bound=nn.Module)

# The replicas of `DataParallel` run in threads, and `from_pretrained` patches torch while it loads.
_LOADING = threading.Lock()


class FrozenCopies(Generic[Part]):
    """One copy for each device and dtype, loaded when first needed. A model's replicas all hold the same object."""

    def __init__(self) -> None:
        self._copies: dict[tuple[torch.device, torch.dtype], Part] = {}

    def like(self, weight: torch.Tensor, load: Callable[[], Part]) -> Part:
        key = weight.device, weight.dtype
        with _LOADING, torch.inference_mode(False):
            if key not in self._copies:
                self._copies[key] = load().to(*key)
        return self._copies[key]

    def __getstate__(self) -> dict[str, Any]:
        return {"_copies": {}}  # a copied or pickled model loads its own
