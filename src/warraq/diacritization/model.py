"""CATT-Whisper, with the acoustic head of the vowel lattice beside its prefix fusion."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import torch
from torch import nn
from transformers import initialization
from transformers.utils import ModelOutput

from warraq.diacritization.config import CattWhisperConfig, WordLstmConfig
from warraq.diacritization.context import FrozenContextEncoder
from warraq.diacritization.loss import acoustic_loss, focal_loss
from warraq.diacritization.processor import CattWhisperProcessor
from warraq.diacritization.speech import AcousticHead, FrozenSpeechEncoder, SpeechPrefix, load_whisper_encoder
from warraq.diacritization.text_encoders import CattEncoder, WordLstmEncoder
from warraq.hub.access import access_options
from warraq.hub.frozen import FrozenCopies
from warraq.hub.pretrained import WarraqModel
from warraq.hub.revisions import pinned_revision
from warraq_core.diacritization.script import IGNORED, MARKS, PLACEHOLDER
from warraq_core.errors import InputError


@dataclass
class DiacritizationOutput(ModelOutput):
    """`logits` has a row of 15 classes a token; `acoustic_logits` a row of letters and sounds a 20 ms frame."""

    loss: torch.Tensor | None = None
    logits: torch.Tensor | None = None
    acoustic_logits: torch.Tensor | None = None


class CattWhisperForDiacritization(WarraqModel):
    """Predicts each letter's marks. Whisper and any context encoder are loaded when first needed, and never saved."""

    config_class = CattWhisperConfig
    task = "diacritization"
    accepts_loss_kwargs = True

    def __init__(self, config: CattWhisperConfig) -> None:
        super().__init__(config)
        text = config.text_config
        self.text_encoder = WordLstmEncoder(text) if isinstance(text, WordLstmConfig) else CattEncoder(text)
        self.classifier = nn.Linear(text.hidden_size, len(MARKS))
        self.speech_prefix = SpeechPrefix(config) if config.prefix_tokens else None
        self.acoustic_head = AcousticHead(config) if config.lattice_layers else None
        if isinstance(self.text_encoder, WordLstmEncoder) and not config.prefix_tokens:
            del self.text_encoder.prefix_input
        self._whisper = FrozenCopies[FrozenSpeechEncoder]()
        self._context = FrozenCopies[FrozenContextEncoder]()
        self.post_init()

    @classmethod
    def create(cls, config: CattWhisperConfig, start: "CattWhisperForDiacritization | None" = None, **hub: Any) -> Self:
        """A model to train: Whisper's own weights where it has them, then those of `start`, and the rest random.

        `token`, `cache_dir` and `local_files_only` are those of `start` unless they are given.
        """
        hub = access_options({**(start.hub_options if start else {}), **hub})
        if config.listens:
            config.speech_revision = pinned_revision(config.speech_model, config.speech_revision, **hub)
        if config.reads_context:
            text = config.text_config
            text.context_revision = pinned_revision(text.context_model, text.context_revision, **hub)
        model = cls(config)
        model.hub_options = hub
        if model.speech_prefix is not None:
            whisper = load_whisper_encoder(config, hub)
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
        clip_frames: torch.Tensor | None = None,
        pooled_speech: torch.Tensor | None = None,
        input_features: torch.Tensor | None = None,
        feature_lengths: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        spoken_units: torch.Tensor | None = None,
        num_items_in_batch: torch.Tensor | int | None = None,
        repeats: int = 1,
        context_states: torch.Tensor | None = None,
    ) -> DiacritizationOutput:
        """Takes the processor's output. Rows of `input_ids` are padded with 0.

        Args:
            speech_states: With `speech_mask`, Whisper's states, in place of `input_features`.
            prefix_gate: Scales each row's speech, for speech dropout.
            clip_frames: How many frames are each clip's own. The acoustic head reads those, and the prefix all.
            pooled_speech: The output of `pool_frames`, in place of the states.
            labels: Each token's class, or -100. The loss is their mean cross-entropy.
            spoken_units: Adds the acoustic head's CTC loss, which is also divided by the count of labels.
            repeats: Gives each row of logits this many times in a row, each with its own dropout masks.
            context_states: The context encoder's state of each word, which is otherwise computed here.
        """
        # The replicas of `DataParallel` have weights, but no `parameters()` for `self.dtype` to read.
        weight = self.text_encoder.tokens.weight
        if input_features is not None and self.config.listens:
            whisper = self._whisper.like(weight, partial(FrozenSpeechEncoder, self.config, self.hub_options))
            speech_states, speech_mask = whisper.encode_batch(input_features, feature_lengths)
        prefix = logits = acoustic_logits = loss = None
        if speech_states is not None:
            speech_states = speech_states.to(weight.dtype)
            mask = torch.ones_like(speech_states[..., 0]) if speech_mask is None else speech_mask.to(weight.dtype)
            if self.acoustic_head is not None:
                clip_frames = mask.bool().sum(1) if clip_frames is None else clip_frames
                own = torch.arange(mask.shape[1], device=mask.device) < clip_frames[:, None]
                acoustic_logits = self.acoustic_head(speech_states, own.to(mask.dtype))
            if self.speech_prefix is not None and input_ids is not None:
                prefix = self.speech_prefix(speech_states, mask)
        elif pooled_speech is not None and self.speech_prefix is not None:
            prefix = self.speech_prefix.from_pooled(pooled_speech.to(weight.dtype))
        if prefix is not None and prefix_gate is not None:
            prefix = prefix * prefix_gate[:, None, None]
        if input_ids is not None:
            if self.config.reads_context and context_states is None:
                load = partial(FrozenContextEncoder, self.config.text_config, self.hub_options)
                context_states = self._context.like(weight, load).word_states(input_ids)
            given = hint_ids, prefix, context_states
            others = (each if each is None else each.repeat_interleave(repeats, 0) for each in given)
            logits = self.classify(input_ids.repeat_interleave(repeats, 0), *others)
        if labels is not None and logits is not None:
            loss = focal_loss(logits, labels.repeat_interleave(repeats, 0), gamma=0, smoothing=0) / repeats
            if acoustic_logits is not None and clip_frames is not None and spoken_units is not None:
                loss = loss + acoustic_loss(acoustic_logits, clip_frames, spoken_units)
            count = (labels != IGNORED).sum() if num_items_in_batch is None else torch.as_tensor(num_items_in_batch)
            loss = loss / count.sum().clamp(min=1)
        return DiacritizationOutput(loss=loss, logits=logits, acoustic_logits=acoustic_logits)

    def classify(
        self,
        input_ids: torch.Tensor,
        hint_ids: torch.Tensor | None = None,
        speech: torch.Tensor | None = None,
        context: torch.Tensor | None = None,
    ) -> torch.Tensor:
        """The text encoder's logits, given the output of `speech_prefix` or no speech."""
        if hint_ids is None or not self.config.reads_hints:
            hint_ids = torch.zeros_like(input_ids) if hint_ids is None else hint_ids * 0
        prefix = None
        if self.config.prefix_tokens:
            placeholders = torch.full_like(input_ids[:, :1], PLACEHOLDER).expand(-1, self.config.prefix_tokens)
            prefix = self.text_encoder.tokens(placeholders)
            prefix = prefix if speech is None else prefix + speech
        return self.classifier(self.text_encoder(input_ids, hint_ids, prefix, *[context] * self.config.reads_context))

    def preprocessor(self) -> CattWhisperProcessor:
        return CattWhisperProcessor.for_config(self.config)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if module is self.text_encoder.tokens:
            initialization.normal_(self.text_encoder.tokens.weight)
        elif self.config.reads_context and module is self.get_submodule("text_encoder.context_input.projection"):
            initialization.zeros_(module.get_parameter("weight"))
        else:
            super()._init_weights(module)
