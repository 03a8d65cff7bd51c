"""Configurations of the diacritizer and of its two kinds of text encoder."""

from dataclasses import field
from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from warraq.hub.pretrained import WarraqConfig
from warraq_core.errors import InputError

WHISPER_FRAMES = 1500
DECODING_SETTINGS = ("follows_rules",)


class CattEncoderConfig(PreTrainedConfig):
    """The character transformer of CATT. The defaults are the released model's."""

    model_type = "warraq_catt_encoder"

    hidden_size: int = 512
    num_hidden_layers: int = 6
    num_attention_heads: int = 16
    intermediate_size: int = 2048
    dropout: float = 0.1


class WordLstmConfig(PreTrainedConfig):
    """The compact encoder: an LSTM over letters, hashed word features, and LSTMs over words.

    Args:
        context_model: Hub id or folder of a frozen text encoder, whose word states the word LSTMs also read.
        context_revision: Its revision on the Hub.
        context_layer: The block whose output is read, counting from 1.
        context_size: Its width.
    """

    model_type = "warraq_word_lstm"

    hidden_size: int = 128
    word_hidden_size: int = 384
    num_word_layers: int = 2
    feature_buckets: int = 131_072
    feature_size: int = 48
    dropout: float = 0.0
    context_model: str | None = None
    context_revision: str | None = None
    context_layer: int = 9
    context_size: int = 768


class CattWhisperConfig(WarraqConfig):
    """A text encoder, and the two ways in which it can listen. The defaults are the published CATT-Whisper.

    Args:
        text_config: A `CattEncoderConfig` or a `WordLstmConfig`.
        speech_model: Hub id or folder of the frozen Whisper, which is loaded when audio first arrives.
        speech_revision: Its revision on the Hub.
        speech_size: Its width.
        speech_heads: Its attention heads.
        speech_layers: The frozen blocks whose outputs are read, counting from 1. The last feeds the prefix.
        trained_speech_blocks: How many Whisper blocks above the last frozen one are trained and stored.
        pad_speech: Whether clips are padded to Whisper's 30 s, as in the paper, or run at their own length.
        prefix_tokens: Placeholder tokens before the text, to which speech is added. 0 turns prefix fusion off.
        frames_per_prefix_token: How many 20 ms frames are averaged into one.
        lattice_layers: Depth of the acoustic head behind the vowel lattice. 0 turns the lattice off.
        lattice_size: Its width.
        acoustic_weight: How much the sound counts against the text, for a word that fits the recording well.
        min_fit: The fit below which a recording is ignored. At 0, every recording is believed.
        reads_hints: Whether the model was trained to use typed marks as context.
        follows_rules: Whether words are written only in forms that Arabic has, in Warraq's one spelling. Turn it off
            for a model that is trained on another spelling, such as the Qur'an's.
    """

    model_type = "warraq_catt_whisper"
    sub_configs_defaults: ClassVar = {"text_config": SubConfigSpec(AutoConfig, CattEncoderConfig.model_type)}
    keys_to_ignore_at_inference: ClassVar = ["acoustic_logits"]

    text_config: Any = None
    speech_model: str = "openai/whisper-base"
    speech_revision: str | None = None
    speech_size: int = 512
    speech_heads: int = 8
    speech_layers: list[int] = field(default_factory=lambda: [6])
    trained_speech_blocks: int = 0
    pad_speech: bool = True
    prefix_tokens: int = 150
    frames_per_prefix_token: int = 10
    lattice_layers: int = 0
    lattice_size: int = 192
    acoustic_weight: float = 1.2
    min_fit: float = 0.5
    reads_hints: bool = False
    follows_rules: bool = True

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        """A model that was saved without a setting goes on decoding as it did then."""
        return super().from_dict(dict.fromkeys(DECODING_SETTINGS, False) | config_dict, **kwargs)

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        if not self.speech_layers or sorted(set(self.speech_layers)) != list(self.speech_layers):
            raise InputError(f"speech_layers must be rising block numbers, not {self.speech_layers}")
        if self.prefix_tokens * self.frames_per_prefix_token > WHISPER_FRAMES:
            raise InputError(f"the prefix cannot cover more than Whisper's {WHISPER_FRAMES} frames")
        if self.trained_speech_blocks and not self.prefix_tokens:
            raise InputError("trained_speech_blocks needs prefix fusion: set prefix_tokens")

    @property
    def listens(self) -> bool:
        return bool(self.prefix_tokens or self.lattice_layers)

    @property
    def reads_context(self) -> bool:
        return bool(getattr(self.text_config, "context_model", None))

    @property
    def needs_only_pooled_speech(self) -> bool:
        """Whether nothing that is trained reads Whisper's single frames."""
        return bool(self.prefix_tokens) and self.pad_speech and not (self.lattice_layers or self.trained_speech_blocks)


class DiacritizationEnsembleConfig(WarraqConfig):
    """Several diacritizers whose MC-dropout passes are averaged.

    Args:
        members: Each member's `CattWhisperConfig`, as a dict.
        passes: The most passes that each member makes.
        seed: Seeds the dropout masks.
    """

    model_type = "warraq_diacritization_ensemble"

    members: list[dict[str, Any]] = field(default_factory=list)
    passes: int = 50
    seed: int = 42
