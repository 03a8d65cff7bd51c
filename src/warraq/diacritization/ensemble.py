"""Several diacritizers as one model, and the averaging of their MC-dropout passes."""

from collections.abc import Sequence
from typing import Any, Self

import torch
from torch import nn
from torch.nn import functional

from warraq.diacritization.config import CattWhisperConfig, DiacritizationEnsembleConfig
from warraq.diacritization.model import CattWhisperForDiacritization, DiacritizationOutput
from warraq.diacritization.processor import CattWhisperProcessor
from warraq.hub.pretrained import WarraqModel
from warraq_core.errors import InputError
from warraq_core.runtime.names import diacritizer_name


class DiacritizationEnsemble(WarraqModel):
    """The pipeline runs each member several times with dropout on, and averages the probabilities."""

    config_class = DiacritizationEnsembleConfig
    task = "diacritization"
    accepts_loss_kwargs = False

    def __init__(self, config: DiacritizationEnsembleConfig) -> None:
        super().__init__(config)
        self.members: Any = nn.ModuleList(
            CattWhisperForDiacritization(CattWhisperConfig.from_dict(member)) for member in config.members
        )
        self.post_init()

    @classmethod
    def from_models(cls, models: Sequence[Any], passes: int = 50, seed: int = 42, **hub: Any) -> Self:
        """`models` are diacritizers, ensembles, or their folders or Hub ids, which are fetched with `hub`."""
        from transformers import AutoModel

        members = []
        for given in models:
            model = (
                given
                if isinstance(given, nn.Module)
                else AutoModel.from_pretrained(diacritizer_name(given), trust_remote_code=False, **hub)
            )
            if not isinstance(model, DiacritizationEnsemble | CattWhisperForDiacritization):
                raise InputError(f"a {type(model).__name__} is not a diacritizer")
            members += members_of(model.float())
        configs = [member.config.to_dict() | {"_name_or_path": ""} for member in members]
        ensemble = cls(DiacritizationEnsembleConfig(members=configs, passes=passes, seed=seed))
        ensemble.members.load_state_dict(nn.ModuleList(members).state_dict())
        for copy, member in zip(ensemble.members, members, strict=True):
            copy.hub_options = member.hub_options
        return ensemble.eval()

    def forward(
        self,
        input_ids: torch.Tensor,
        hint_ids: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        **speech: torch.Tensor,
    ) -> DiacritizationOutput:
        """The log of the members' mean probabilities from one pass each. Only the pipeline adds the lattice."""
        padding = {member.config.pad_speech for member in self.members if member.config.prefix_tokens}
        if "input_features" in speech and len(padding) > 1:
            raise InputError("these members need a clip padded in different ways; give it to the pipeline")
        probabilities = [
            member(input_ids, hint_ids, **speech if member.config.prefix_tokens else {}).logits.softmax(-1)
            for member in self.members
        ]
        logits = torch.stack(probabilities).mean(0).log()
        loss = None if labels is None else functional.nll_loss(logits.transpose(1, 2), labels)
        return DiacritizationOutput(loss=loss, logits=logits)

    def preprocessor(self) -> CattWhisperProcessor:
        return max(self.members, key=lambda member: bool(member.config.prefix_tokens)).preprocessor()


def members_of(model: Any) -> list[CattWhisperForDiacritization]:
    return list(model.members) if isinstance(model, DiacritizationEnsemble) else [model]
