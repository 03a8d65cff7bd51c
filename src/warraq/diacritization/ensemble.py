"""Several diacritizers as one model, and the averaging of their MC-dropout passes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import torch
from torch import nn

from warraq.diacritization.config import CattWhisperConfig, DiacritizationEnsembleConfig
from warraq.diacritization.model import CattWhisperForDiacritization, DiacritizationOutput
from warraq.diacritization.processor import CattWhisperProcessor
from warraq.hub.pretrained import WarraqModel
from warraq_core.errors import InputError

_FIRST_PASSES = 3
_STANDARD_ERRORS = 3.0


class DiacritizationEnsemble(WarraqModel):
    """The pipeline runs each member several times with dropout on, and averages the probabilities."""

    config_class = DiacritizationEnsembleConfig
    task = "diacritization"

    def __init__(self, config: DiacritizationEnsembleConfig) -> None:
        super().__init__(config)
        self.members: Any = nn.ModuleList(
            CattWhisperForDiacritization(CattWhisperConfig(**member)) for member in config.members
        )
        self.post_init()

    @classmethod
    def from_models(cls, models: Sequence[Any], passes: int = 50, seed: int = 42) -> Self:
        """`models` are diacritizers, ensembles, or their folders or Hub ids."""
        from transformers import AutoModel

        members = []
        for given in models:
            model = given if isinstance(given, nn.Module) else AutoModel.from_pretrained(given, trust_remote_code=False)
            if not isinstance(model, DiacritizationEnsemble | CattWhisperForDiacritization):
                raise InputError(f"a {type(model).__name__} is not a diacritizer")
            members += members_of(model.float())
        configs = [member.config.to_dict() | {"_name_or_path": ""} for member in members]
        ensemble = cls(DiacritizationEnsembleConfig(members=configs, passes=passes, seed=seed))
        ensemble.members.load_state_dict(nn.ModuleList(members).state_dict())
        return ensemble.eval()

    def forward(self, input_ids: torch.Tensor, hint_ids: torch.Tensor | None = None) -> DiacritizationOutput:
        """The log of the members' mean probabilities on text alone, from one pass each."""
        probabilities = [member(input_ids, hint_ids).logits.softmax(-1) for member in self.members]
        return DiacritizationOutput(logits=torch.stack(probabilities).mean(0).log())

    def preprocessor(self) -> CattWhisperProcessor:
        return self.members[0].preprocessor()


def members_of(model: Any) -> list[CattWhisperForDiacritization]:
    return list(model.members) if isinstance(model, DiacritizationEnsemble) else [model]


@contextmanager
def text_dropout(members: Sequence[CattWhisperForDiacritization], seed: int) -> Iterator[None]:
    """Seeded dropout in the text encoders, which leaves the caller's random state as it was."""
    device = members[0].device
    with torch.random.fork_rng(devices=[] if device.type == "cpu" else [device], device_type=device.type):
        torch.manual_seed(seed)
        try:
            for member in members:
                member.text_encoder.train()
            yield
        finally:
            for member in members:
                member.text_encoder.eval()


def average_passes(
    sample: Callable[[int], np.ndarray], passes: int, deciding: np.ndarray, stop_early: bool
) -> np.ndarray:
    """The mean of up to `passes` draws. `sample(n)` gives n more, of shape (members, n, tokens, classes).

    It stops once the draws still to come could not plausibly change the winner at any token in `deciding`.
    """
    draws = sample(min(passes, _FIRST_PASSES) if stop_early else passes)
    while (made := draws.shape[1]) < passes and not _is_settled(draws[:, :, deciding], passes):
        draws = np.concatenate([draws, sample(min(made, passes - made))], axis=1)
    return draws.mean((0, 1))


def _is_settled(draws: np.ndarray, passes: int) -> bool:
    members, made = draws.shape[:2]
    winners = draws.mean((0, 1)).argmax(-1)
    leads = np.take_along_axis(draws, winners[None, None, :, None], -1) - draws
    # The members are fixed, so only the spread within each is noise, and none is left once all passes are made.
    variance = leads.var(1, ddof=1).mean(0) / (members * made) * (1 - made / passes)
    return bool((leads.mean((0, 1)) >= _STANDARD_ERRORS * np.sqrt(variance)).all())
