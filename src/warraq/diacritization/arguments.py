"""Training arguments of the diacritizer, and the named presets."""

from dataclasses import dataclass, field
from typing import Any

from warraq.training.arguments import WarraqTrainingArguments
from warraq_core.errors import InputError


@dataclass
class DiacritizationTrainingArguments(WarraqTrainingArguments):
    """The defaults are the Thaka recipe.

    Args:
        r_drop_weight: Weight of the divergence between two dropout passes. At 0 there is one pass.
        focal_gamma: 0 gives plain cross-entropy.
        label_smoothing: Of the focal loss. `label_smoothing_factor` replaces it.
        speech_dropout: The share of clips whose speech prefix is switched off.
        min_marks_per_letter: Rows with fewer are left out.
        frequency_mask: SpecAugment's widest band, in mel bins.
        time_mask: SpecAugment's longest gap, in 10 ms frames.
        noise_snr: The range of added noise, in dB, or none.
        vary_voices: Also change each clip's tempo, pitch, room and bandwidth.
        cached_copies: Encode each clip this many times before training, each augmented anew, and keep the features
            on disk. At 0, Whisper runs at every step.
        freeze_text_encoder: Train only the parts that listen.
        hint_share: The share of examples in which some marks are revealed, for a model that reads hints.
        unpunctuated_share: The share of examples whose punctuation is hidden, as in a recogniser's output.
        window_tokens: The length to which text is packed.
    """

    learning_rate: float = 4.1e-6
    lr_scheduler_type: str = "cosine_with_min_lr"
    lr_scheduler_kwargs: Any = None
    warmup_steps: float = 3 / 40
    num_train_epochs: float = 40
    per_device_train_batch_size: int = 16
    weight_decay: float = 0.098
    r_drop_weight: float = 2.08
    focal_gamma: float = 0.34
    label_smoothing: float = 0.018
    speech_dropout: float = 0.09
    min_marks_per_letter: float = 0.6
    frequency_mask: int = 10
    time_mask: int = 63
    noise_snr: list[float] = field(default_factory=lambda: [10.0, 30.0])
    vary_voices: bool = False
    cached_copies: int = 0
    freeze_text_encoder: bool = False
    hint_share: float = 0.2
    unpunctuated_share: float = 0.0
    window_tokens: int = 400

    def __post_init__(self) -> None:
        if self.lr_scheduler_type == "cosine_with_min_lr" and not self.lr_scheduler_kwargs:
            self.lr_scheduler_kwargs = {"min_lr_rate": 0.002}
        self.label_smoothing = self.label_smoothing_factor or self.label_smoothing
        if len(self.noise_snr) not in (0, 2):
            raise InputError(f"noise_snr is a low and a high level in dB, or empty, not {self.noise_snr}")
        super().__post_init__()


@dataclass(frozen=True)
class Preset:
    config: dict[str, Any]
    arguments: dict[str, Any]
    seeds: tuple[int, ...] = (42,)
    text_config: dict[str, Any] | None = None
    """The text encoder of a model that starts from no other."""
    needs_base: bool = False
    """Whether training starts from the bundled model if no other is named."""
    compact_rate: float | None = None
    """The learning rate for the compact text encoder, where the preset's own is meant for pretrained CATT."""


_THAKA = {"prefix_tokens": 150, "pad_speech": True, "speech_layers": [6], "text_config.dropout": 0.1}
_FINE_TUNING_RATE = 4e-4
_PLAIN_LOSS = {"r_drop_weight": 0.0, "focal_gamma": 0.0, "label_smoothing": 0.0, "lr_scheduler_type": "linear"}
_FROM_SCRATCH = {**_PLAIN_LOSS, "weight_decay": 0.01, "adam_beta2": 0.98, "min_marks_per_letter": 0.3}

PRESETS = {
    "compact": Preset(
        {"prefix_tokens": 0, "reads_hints": True},
        {
            **_FROM_SCRATCH,
            "learning_rate": 5e-3,
            "warmup_steps": 0.01,
            "num_train_epochs": 1,
            "per_device_train_batch_size": 40,
            "window_tokens": 80,
            "unpunctuated_share": 0.15,
        },
        text_config={"model_type": "warraq_word_lstm"},
    ),
    "large": Preset(
        {"text_config.context_model": "FacebookAI/xlm-roberta-base", "text_config.dropout": 0.1},
        {
            **_FROM_SCRATCH,
            "learning_rate": 1.5e-3,
            "warmup_steps": 0.03,
            "num_train_epochs": 2,
            "per_device_train_batch_size": 40,
            "window_tokens": 128,
            "unpunctuated_share": 0.15,
        },
        needs_base=True,
    ),
    "adapt": Preset(
        {},
        {
            **_FROM_SCRATCH,
            "learning_rate": _FINE_TUNING_RATE,
            "num_train_epochs": 4,
            "cached_copies": 1,
            "time_mask": 0,
        },
        needs_base=True,
    ),
    "lattice": Preset(
        {"speech_layers": [4, 6], "pad_speech": False, "lattice_layers": 6},
        {
            **_FROM_SCRATCH,
            "learning_rate": 3e-3,
            "warmup_steps": 0.03,
            "num_train_epochs": 14,
            "freeze_text_encoder": True,
            "vary_voices": True,
            "cached_copies": 1,
            "time_mask": 0,
            "noise_snr": [8.0, 45.0],
        },
        needs_base=True,
    ),
    "thaka": Preset(_THAKA, {}, seeds=(42, 7, 123), needs_base=True, compact_rate=_FINE_TUNING_RATE),
    # The paper gives its fourth model another rate and batch, and unfreezes "top blocks", without the numbers.
    "thaka-unfrozen": Preset(
        _THAKA | {"speech_layers": [4], "trained_speech_blocks": 2}, {}, needs_base=True, compact_rate=_FINE_TUNING_RATE
    ),
}
