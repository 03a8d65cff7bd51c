"""CATT-Whisper, with the acoustic head of the vowel lattice beside its prefix fusion."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import nn
from transformers import initialization
from transformers.utils import ModelOutput

from warraq.diacritization.config import CattWhisperConfig, WordLstmConfig
from warraq.diacritization.processor import CattWhisperProcessor
from warraq.diacritization.speech import AcousticHead, SpeechPrefix, load_whisper_encoder
from warraq.diacritization.text_encoders import CattEncoder, WordLstmEncoder
from warraq.hub.pretrained import WarraqModel
from warraq.hub.revisions import pinned_revision
from warraq_core.diacritization.script import MARKS, PLACEHOLDER
from warraq_core.errors import InputError


@dataclass
class DiacritizationOutput(ModelOutput):
    """`logits` has a row of 15 classes a token; `acoustic_logits` a row of letters and sounds a 20 ms frame."""

    logits: torch.Tensor | None = None
    acoustic_logits: torch.Tensor | None = None


class CattWhisperForDiacritization(WarraqModel):
    """Predicts each letter's marks. The frozen Whisper is no part of it: see `SpeechFrontEnd`."""

    config_class = CattWhisperConfig
    task = "diacritization"

    def __init__(self, config: CattWhisperConfig) -> None:
        super().__init__(config)
        text = config.text_config
        self.text_encoder = WordLstmEncoder(text) if isinstance(text, WordLstmConfig) else CattEncoder(text)
        self.classifier = nn.Linear(text.hidden_size, len(MARKS))
        self.speech_prefix = SpeechPrefix(config) if config.prefix_tokens else None
        self.acoustic_head = AcousticHead(config) if config.lattice_layers else None
        if isinstance(self.text_encoder, WordLstmEncoder) and not config.prefix_tokens:
            del self.text_encoder.prefix_input
        self.post_init()

    @classmethod
    def create(cls, config: CattWhisperConfig, start: "CattWhisperForDiacritization | None" = None) -> Self:
        """A model to train: Whisper's own weights where it has them, then those of `start`, and the rest random."""
        if config.listens:
            config.speech_revision = pinned_revision(config.speech_model, config.speech_revision)
        model = cls(config)
        if model.speech_prefix is not None:
            whisper = load_whisper_encoder(config.speech_model, config.speech_revision)
            first = config.speech_layers[-1]
            blocks = whisper.layers[first : first + config.trained_speech_blocks]
            model.speech_prefix.blocks.load_state_dict(nn.ModuleList(list(blocks)).state_dict())
            model.speech_prefix.norm.load_state_dict(whisper.layer_norm.state_dict())
        if start is not None:
            try:
                model.load_state_dict(start.state_dict(), strict=False)
            except RuntimeError as error:
                raise InputError("these settings change the shape of weights that the starting model has") from error
        return model

    def forward(
        self,
        input_ids: torch.Tensor | None = None,
        hint_ids: torch.Tensor | None = None,
        speech_states: torch.Tensor | None = None,
        speech_mask: torch.Tensor | None = None,
        prefix_gate: torch.Tensor | None = None,
    ) -> DiacritizationOutput:
        """Rows of `input_ids` are padded with 0. `prefix_gate` scales each row's speech, for speech dropout."""
        prefix = acoustic_logits = None
        if speech_states is not None:
            speech_states = speech_states.to(self.dtype)
            mask = torch.ones_like(speech_states[..., 0]) if speech_mask is None else speech_mask.to(self.dtype)
            if self.acoustic_head is not None:
                acoustic_logits = self.acoustic_head(speech_states, mask)
            if self.speech_prefix is not None and input_ids is not None:
                prefix = self.speech_prefix(speech_states, mask)
                prefix = prefix if prefix_gate is None else prefix * prefix_gate[:, None, None]
        logits = None if input_ids is None else self.classify(input_ids, hint_ids, prefix)
        return DiacritizationOutput(logits=logits, acoustic_logits=acoustic_logits)

    def classify(
        self, input_ids: torch.Tensor, hint_ids: torch.Tensor | None = None, speech: torch.Tensor | None = None
    ) -> torch.Tensor:
        """The text encoder's logits, given the output of `speech_prefix` or no speech."""
        if hint_ids is None or not self.config.reads_hints:
            hint_ids = torch.zeros_like(input_ids) if hint_ids is None else hint_ids * 0
        prefix = None
        if self.config.prefix_tokens:
            placeholders = torch.full_like(input_ids[:, :1], PLACEHOLDER).expand(-1, self.config.prefix_tokens)
            prefix = self.text_encoder.tokens(placeholders)
            prefix = prefix if speech is None else prefix + speech
        return self.classifier(self.text_encoder(input_ids, hint_ids, prefix))

    def preprocessor(self) -> CattWhisperProcessor:
        return CattWhisperProcessor.for_config(self.config)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if module is self.text_encoder.tokens:
            initialization.normal_(self.text_encoder.tokens.weight)
        else:
            super()._init_weights(module)
