"""The frozen Whisper encoder, and the small trained parts that sit on it."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from transformers import WhisperConfig, WhisperModel
from transformers.models.whisper.modeling_whisper import WhisperEncoder, WhisperEncoderLayer

from warraq.diacritization.config import CattWhisperConfig
from warraq.export.attention import WhisperBlock
from warraq.hub.access import access_options
from warraq.hub.quiet import without_bars
from warraq_core.diacritization.sounds import UNIT_COUNT
from warraq_core.errors import InputError


def load_whisper_encoder(config: CattWhisperConfig, hub_options: Mapping[str, Any] | None = None) -> WhisperEncoder:
    """Loaded anew for each caller, who may then move it to any device."""
    options: dict[str, Any] = {"revision": config.speech_revision, **access_options(hub_options or {})}
    with without_bars():
        whisper = WhisperModel.from_pretrained(config.speech_model, dtype=torch.float32, weights_only=True, **options)
    return whisper.encoder.requires_grad_(False).eval()


class FrozenSpeechEncoder(nn.Module):
    """Whisper's lower blocks, run at the clip's own length, which the stock encoder refuses."""

    def __init__(self, config: CattWhisperConfig, hub_options: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        whisper = load_whisper_encoder(config, hub_options)
        blocks = config.speech_layers[-1] + config.trained_speech_blocks
        if whisper.config.d_model != config.speech_size or len(whisper.layers) < blocks:
            raise InputError(
                f"{config.speech_model} has {len(whisper.layers)} blocks of width {whisper.config.d_model}, "
                f"but the diacritizer expects {blocks} of width {config.speech_size}"
            )
        self.conv1, self.conv2, self.positions = whisper.conv1, whisper.conv2, whisper.embed_positions
        self.layers = nn.ModuleList(map(WhisperBlock, whisper.layers[: config.speech_layers[-1]]))
        self.taps = tuple(config.speech_layers)
        self.eval()

    def extra_repr(self) -> str:
        return f"taps={self.taps}"

    def forward(self, input_features: torch.Tensor) -> torch.Tensor:
        states = functional.gelu(self.conv2(functional.gelu(self.conv1(input_features)))).transpose(1, 2)
        states = states + self.positions(torch.arange(states.shape[1], device=states.device))
        outputs = []
        for number, layer in enumerate(self.layers, start=1):
            states = layer(states)
            if number in self.taps:
                outputs.append(states)
        return torch.cat(outputs, dim=-1)

    @torch.no_grad()
    def encode_batch(self, features: torch.Tensor, lengths: torch.Tensor | None) -> tuple[torch.Tensor, torch.Tensor]:
        """The states and their mask. Whisper takes no mask, so each clip of a padded batch is run by itself."""
        features = features.to(self.conv1.weight.dtype)
        whole = features.shape[-1]
        counts = [whole] * len(features) if lengths is None else lengths.tolist()
        clips = [self(clip[None, :, :count])[0] for clip, count in zip(features, counts, strict=True)]
        frames = (whole + 1) // 2
        states = torch.stack([functional.pad(clip, (0, 0, 0, frames - len(clip))) for clip in clips])
        return states, torch.stack([torch.arange(frames, device=states.device) < len(clip) for clip in clips])


class SpeechPrefix(nn.Module):
    """Prefix fusion: averaged speech frames, projected to the text encoder's width."""

    def __init__(self, config: CattWhisperConfig) -> None:
        super().__init__()
        self.size, self.tokens, self.frames = config.speech_size, config.prefix_tokens, config.frames_per_prefix_token
        block = WhisperConfig(
            d_model=self.size,
            encoder_attention_heads=config.speech_heads,
            encoder_ffn_dim=4 * self.size,
        )
        block._attn_implementation = "sdpa"
        self.blocks = nn.ModuleList(WhisperEncoderLayer(block) for _ in range(config.trained_speech_blocks))
        self.norm = nn.LayerNorm(self.size)
        self.projection = nn.Linear(self.size, config.text_config.hidden_size)

    def forward(self, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        states = states[..., -self.size :]
        hidden = (1 - mask[:, None, None, :]) * torch.finfo(states.dtype).min
        for block in self.blocks:
            states = block(states, hidden)
        missing = self.tokens * self.frames - states.shape[1]
        states = functional.pad(self.norm(states) * mask[..., None], (0, 0, 0, missing))
        present = functional.pad(mask, (0, missing))[:, :: self.frames, None]
        return self.projection(states.unflatten(1, (self.tokens, self.frames)).mean(2)) * present

    def from_pooled(self, pooled: torch.Tensor) -> torch.Tensor:
        """The same result from `pool_frames`, since the norm's scale and shift commute with a mean."""
        return self.projection(pooled * self.norm.weight + self.norm.bias)


def pool_frames(states: torch.Tensor, config: CattWhisperConfig) -> torch.Tensor:
    """The part of prefix fusion that has no weights, for one padded clip. It leaves a tenth of the states."""
    frames = states[: config.prefix_tokens * config.frames_per_prefix_token, -config.speech_size :]
    return functional.layer_norm(frames, (config.speech_size,)).unflatten(0, (config.prefix_tokens, -1)).mean(1)


class AcousticHead(nn.Module):
    """CTC scores over letters and sounds. It sees half a second, too little to guess vowels from the words."""

    def __init__(self, config: CattWhisperConfig) -> None:
        super().__init__()
        size = config.lattice_size
        self.speech_size = config.speech_size
        self.projection = nn.Linear(config.speech_size * len(config.speech_layers), size)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(size, size, 7, padding=3, groups=size) for _ in range(config.lattice_layers)
        )
        self.mixers = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(size), nn.Linear(size, 2 * size), nn.GELU(), nn.Linear(2 * size, size))
            for _ in range(config.lattice_layers)
        )
        self.norm = nn.LayerNorm(size)
        self.classifier = nn.Linear(size, UNIT_COUNT)
        self.dropout = nn.Dropout1d(0.1)

    def forward(self, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        mask = mask[..., None]
        states = functional.layer_norm(states.unflatten(-1, (-1, self.speech_size)), (self.speech_size,)).flatten(2)
        states = self.projection(states) * mask
        # A clip's mean is mostly its voice and its room.
        states = states - states.sum(1, keepdim=True) / mask.sum(1, keepdim=True).clamp(min=1)
        for convolution, mixer in zip(self.convolutions, self.mixers, strict=True):
            states = states + mixer(convolution(self.dropout((states * mask).transpose(1, 2))).transpose(1, 2))
        return self.classifier(self.norm(states))
