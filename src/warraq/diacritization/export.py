"""A diacritizer as parts for the core."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import nn

from warraq.diacritization.config import CattWhisperConfig
from warraq.diacritization.context import FrozenContextEncoder, context_tokenizer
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

_EXAMPLE_WORDS = 3
_EXAMPLE_IDS = np.array([([script.FIRST_LETTER] * 3 + [script.SPACE]) * _EXAMPLE_WORDS] * 2)
_EXAMPLE_FRAMES = 55


class _MarkProbabilities(nn.Module):
    def __init__(self, model: CattWhisperForDiacritization) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, ids: torch.Tensor, hints: torch.Tensor, speech: torch.Tensor, context: torch.Tensor | None = None
    ) -> torch.Tensor:
        return self.model.classify(ids, hints, speech, context).float().softmax(-1)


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
    files: dict[str, Callable[[], bytes]] = {
        "mel_filters.npy": lambda: mel_filters(model.preprocessor().feature_extractor)
    }
    bases = [(member.config.speech_model, member.config.speech_revision) for member in members if member.config.listens]
    for number, member in enumerate(members):
        if member.config.reads_context:
            files[f"tokenizer{number}.json"] = partial(_tokenizer_file, member)
            bases.append((member.config.text_config.context_model, member.config.text_config.context_revision))
    return Blueprint(DiacritizerSettings(settings, passes, seed), runners, files, bases)


def _tokenizer_file(member: CattWhisperForDiacritization) -> bytes:
    return context_tokenizer(member.config.text_config, member.hub_options).to_str().encode()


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
        reads_context=config.reads_context,
    )


def _member_runners(member: CattWhisperForDiacritization, precision: Precision) -> dict[str, Callable[[], Runner]]:
    config = member.config
    silence = np.zeros((1, config.prefix_tokens, config.text_config.hidden_size), np.float32)
    text: list[np.ndarray] = [_EXAMPLE_IDS, 0 * _EXAMPLE_IDS, silence]
    if config.reads_context:
        text.append(np.zeros((2, _EXAMPLE_WORDS, config.text_config.context_size), np.float32))

    def context() -> Runner:
        return FrozenContextEncoder(config.text_config, member.hub_options).to(member.device).engine(precision).runner

    def on_states(name: str) -> Runner:
        frames = min(_EXAMPLE_FRAMES, config.prefix_tokens * config.frames_per_prefix_token or _EXAMPLE_FRAMES)
        example = np.zeros((1, frames, config.speech_size * len(config.speech_layers)), np.float32)
        module = _OnAllFrames(member.get_submodule(name), gives_probabilities=name == "acoustic_head")
        return Engine(module, precision, [example], quantize=False).runner

    return {
        "text": lambda: Engine(_MarkProbabilities(member), precision, text).runner,
        "context": context,
        "dropout": lambda: TorchRunner(WithDropout(_MarkProbabilities(member)), precision),
        "speech": lambda: speech_engine(member, member.device, precision).runner,
        "acoustic": partial(on_states, "acoustic_head"),
        "prefix": partial(on_states, "speech_prefix"),
    }
