"""MC dropout that touches neither the model's own modules nor torch's global seed, so that threads can share it."""

import copy
from contextvars import ContextVar

import torch
from torch import nn

_generator: ContextVar[torch.Generator] = ContextVar("generator")


class _SeededDropout(nn.Module):
    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        draws = torch.rand(states.shape, generator=_generator.get(), device=states.device)
        return states * draws.ge_(self.share).div_(1 - self.share).to(states.dtype)


class WithDropout(nn.Module):
    """`module`, on the same weights, with dropout on. Its last input is the seed."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        replacements: dict[int, object] = {id(weight): weight for weight in module.parameters()}
        for layer in module.modules():
            if isinstance(layer, nn.Dropout) and layer.p:
                replacements[id(layer)] = _SeededDropout(layer.p)
        self.module = copy.deepcopy(module, replacements).eval()

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        *inputs_of_module, seed = inputs
        _generator.set(torch.Generator(seed.device).manual_seed(int(seed)))
        return self.module(*inputs_of_module)
