"""A diacritizer as parts for the core."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import nn

from warraq.diacritization.config import CattWhisperConfig
from warraq.diacritization.dropout import WithDropout
from warraq.diacritization.ensemble import DiacritizationEnsemble, members_of
from warraq.diacritization.front_end import speech_engine
from warraq.diacritization.model import CattWhisperForDiacritization
from warraq.export.blueprint import Blueprint
from warraq.export.engine import Engine
from warraq.export.features import mel_filters
from warraq.export.torch_runner import TorchRunner
from warraq_core.diacritization import script
from warraq_core.diacritization.settings import DiacritizerSettings, MemberSettings
from warraq_core.runtime.runner import Precision, Runner

_EXAMPLE_IDS = np.array([([script.FIRST_LETTER] * 3 + [script.SPACE]) * 3] * 2)
_EXAMPLE_FRAMES = 55


class _MarkProbabilities(nn.Module):
    def __init__(self, model: CattWhisperForDiacritization) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor, hints: torch.Tensor, speech: torch.Tensor) -> torch.Tensor:
        return self.model.classify(ids, hints, speech).float().softmax(-1)


class _OnAllFrames(nn.Module):
    """A part that reads Whisper's states, given one piece with nothing to mask."""

    def __init__(self, part: nn.Module, gives_probabilities: bool) -> None:
        super().__init__()
        self.part, self.last = part, nn.Softmax(-1) if gives_probabilities else nn.Identity()

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return self.last(self.part(states, torch.ones_like(states[..., 0])).float())


def diacritizer_parts(model: CattWhisperForDiacritization | DiacritizationEnsemble, precision: Precision) -> Blueprint:
    members = members_of(model)
    speech_sides = [_speech_side(member.config) for member in members]
    settings = []
    runners: dict[str, Callable[[], Runner]] = {}
    for number, member in enumerate(members):
        settings.append(_member_settings(member.config, speech_sides.index(speech_sides[number])))
        runners |= {f"{name}{number}": make for name, make in _member_runners(member, precision).items()}
    passes, seed = (model.config.passes, model.config.seed) if isinstance(model, DiacritizationEnsemble) else (1, 42)
    files = {"mel_filters.npy": lambda: mel_filters(model.preprocessor().feature_extractor)}
    bases = [(member.config.speech_model, member.config.speech_revision) for member in members if member.config.listens]
    return Blueprint(DiacritizerSettings(settings, passes, seed), runners, files, bases)


def _speech_side(config: CattWhisperConfig) -> tuple[object, ...]:
    return config.speech_model, config.speech_revision, config.speech_layers, config.pad_speech


def _member_settings(config: CattWhisperConfig, speech_encoder: int) -> MemberSettings:
    return MemberSettings(
        prefix_tokens=config.prefix_tokens,
        hidden_size=config.text_config.hidden_size,
        has_dropout=bool(config.text_config.dropout),
        has_lattice=bool(config.lattice_layers),
        speech_encoder=speech_encoder,
        pad_speech=config.pad_speech,
        acoustic_weight=config.acoustic_weight,
        min_fit=config.min_fit,
        follows_rules=config.follows_rules,
    )


def _member_runners(member: CattWhisperForDiacritization, precision: Precision) -> dict[str, Callable[[], Runner]]:
    config = member.config
    silence = np.zeros((1, config.prefix_tokens, config.text_config.hidden_size), np.float32)

    def on_states(name: str) -> Runner:
        frames = min(_EXAMPLE_FRAMES, config.prefix_tokens * config.frames_per_prefix_token or _EXAMPLE_FRAMES)
        example = np.zeros((1, frames, config.speech_size * len(config.speech_layers)), np.float32)
        module = _OnAllFrames(member.get_submodule(name), gives_probabilities=name == "acoustic_head")
        return Engine(module, precision, [example], quantize=False).runner

    return {
        "text": lambda: Engine(_MarkProbabilities(member), precision, [_EXAMPLE_IDS, 0 * _EXAMPLE_IDS, silence]).runner,
        "dropout": lambda: TorchRunner(WithDropout(_MarkProbabilities(member)), precision),
        "speech": lambda: speech_engine(member, member.device, precision).runner,
        "acoustic": partial(on_states, "acoustic_head"),
        "prefix": partial(on_states, "speech_prefix"),
    }
