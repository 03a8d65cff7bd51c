"""A torch module as a `Runner`."""

import copy

import numpy as np
import torch
from torch import nn

from warraq.export.precision import half_precision
from warraq_core.runtime.runner import Precision


class TorchRunner:
    """Computes in fp32, or in 16 bits on a GPU's fast path, whatever the weights are stored in."""

    def __init__(self, module: nn.Module, precision: Precision) -> None:
        self.device, self.precision = next(module.parameters()).device, precision
        needs_floats = precision == "full" or self.device.type != "cuda"
        is_narrow = any(weight.dtype in (torch.float16, torch.bfloat16) for weight in module.parameters())
        self.module = copy.deepcopy(module).float() if needs_floats and is_narrow else module

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        with torch.inference_mode(), half_precision(self.device, self.precision):
            outputs = self.module(*(torch.as_tensor(array, device=self.device) for array in inputs))
        return [output.float().numpy(force=True) for output in (outputs if isinstance(outputs, tuple) else [outputs])]

    def resident(self, array: np.ndarray) -> np.ndarray:
        return array if self.device.type == "cpu" else torch.from_numpy(array).to(self.device)  # type: ignore[return-value]
