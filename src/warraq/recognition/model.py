"""A small CTC head on a frozen, cut-down Wav2Vec2-BERT."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel
from transformers.modeling_outputs import CausalLMOutput

from warraq.hub.access import access_options
from warraq.hub.frozen import FrozenCopies
from warraq.hub.pretrained import WarraqModel
from warraq.hub.quiet import without_load_report
from warraq.recognition.config import FrozenEncoderConfig
from warraq.recognition.loss import clip_losses
from warraq_core.errors import InputError

_MASKED_SPAN = 5


def base_config(name: str, revision: str | None = None, **changes: Any) -> Any:
    config = AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False, **changes)
    if config.model_type != "wav2vec2-bert":
        raise InputError(f"{name} is a {config.model_type} model; recognisers are trained from Wav2Vec2-BERT")
    return config


class CutEncoder(nn.Module):
    """The outputs of the chosen layers, side by side."""

    def __init__(self, config: FrozenEncoderConfig, hub_options: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        hub = access_options(hub_options or {})
        name, revision, self.taps = config.encoder_model, config.encoder_revision, tuple(config.encoder_layers)
        base = base_config(name, revision, add_adapter=False, use_intermediate_ffn_before_adapter=False, **hub)
        if base.num_hidden_layers < self.taps[-1]:
            raise InputError(f"{name} has {base.num_hidden_layers} layers, so layer {self.taps[-1]} cannot be read")
        base.num_hidden_layers = self.taps[-1]
        with without_load_report():
            self.model = AutoModel.from_pretrained(
                name, config=base, revision=revision, dtype=torch.float32, weights_only=True, **hub
            )
        self.requires_grad_(False).eval()

    def extra_repr(self) -> str:
        return f"taps={self.taps}"

    def forward(self, input_features: torch.Tensor, attention_mask: torch.Tensor | None = None) -> torch.Tensor:
        states = self.model(input_features, attention_mask, output_hidden_states=True).hidden_states
        return torch.cat([states[tap] for tap in self.taps], dim=-1)


class FrozenEncoderForCTC(WarraqModel):
    """Only the head is saved. It runs wherever a stock CTC model does."""

    config_class = FrozenEncoderConfig
    task = "transcription"
    auto_classes = ("AutoModel", "AutoModelForCTC")
    main_input_name = "input_features"

    def __init__(self, config: FrozenEncoderConfig) -> None:
        super().__init__(config)
        size = config.head_size
        inputs = config.encoder_size * len(config.encoder_layers)
        self.state_mean, self.state_deviation = nn.Buffer(torch.zeros(inputs)), nn.Buffer(torch.ones(inputs))
        self.projection = nn.Linear(inputs, size)
        self.subsample = nn.Conv1d(size, size, 3, stride=config.stride, padding=1)
        self.convolutions = nn.ModuleList(nn.Conv1d(size, size, 5, padding=2) for _ in range(config.head_layers))
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(config.head_layers + 1))
        self.lm_head = nn.Linear(size, config.vocab_size)
        self.dropout = nn.Dropout(config.dropout)
        self._encoder = FrozenCopies[CutEncoder]()
        self.post_init()

    @property
    def encoder(self) -> CutEncoder:
        # The replicas of `DataParallel` have weights, but no `parameters()` for `self.device` to read.
        return self._encoder.like(self.projection.weight, partial(CutEncoder, self.config, self.hub_options))

    @torch.no_grad()
    def learn_channel_statistics(self, frames: torch.Tensor) -> None:
        """A few of the encoder's channels are ten times as loud as the rest."""
        deviation, mean = torch.std_mean(frames.float(), dim=0, correction=0)
        self.state_mean.copy_(mean)
        self.state_deviation.copy_(deviation + 1e-4)

    def forward(
        self,
        input_features: torch.Tensor | None = None,
        attention_mask: torch.Tensor | None = None,
        encoder_states: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
    ) -> CausalLMOutput:
        """Takes the processor's output, or `encoder_states` that were computed before. The loss is a mean by clip."""
        dtype = self.state_mean.dtype  # an export replaces the linear layers
        if encoder_states is None:
            if input_features is None:
                raise InputError("the model needs input_features, which the processor makes of audio")
            encoder_states = self.encoder(input_features.to(dtype), attention_mask)
        states = encoder_states.to(dtype)
        mask = torch.ones_like(states[..., 0]) if attention_mask is None else attention_mask.to(dtype)
        if self.training and not self.state_mean.any():  # a new head, in a loop that has not measured the corpus
            self.learn_channel_statistics(states[mask.bool()])
        states = (states - self.state_mean) / self.state_deviation
        present = mask[:, :: self.config.stride, None]
        if self.training:
            states = states * functional.dropout(torch.ones_like(states[:, :1]), self.config.channel_dropout)
            starts = (torch.rand_like(mask) < self.config.masked_share / _MASKED_SPAN).to(mask.dtype)
            mask = mask * (1 - functional.max_pool1d(starts, _MASKED_SPAN, 1, _MASKED_SPAN // 2))
        states = functional.gelu(self.projection(states)) * mask[..., None]
        states = self.norms[0](self.subsample(states.transpose(1, 2)).transpose(1, 2))
        for convolution, norm in zip(self.convolutions, self.norms[1:], strict=True):
            mixed = convolution((self.dropout(states) * present).transpose(1, 2))
            states = norm(states + functional.gelu(mixed).transpose(1, 2))
        logits = self.lm_head(self.dropout(states))
        if labels is None:
            return CausalLMOutput(logits=logits)
        losses: Any = clip_losses(logits, present[..., 0].bool().sum(1), labels, self.config.pad_token_id)
        return CausalLMOutput(loss=losses.mean(), logits=logits)

    def _get_feat_extract_output_lengths(self, frames: Any) -> Any:
        return (frames + self.config.stride - 1) // self.config.stride
