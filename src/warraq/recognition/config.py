"""Configuration of the recogniser that is trained on a CPU."""

from dataclasses import field
from typing import Any

from warraq.hub.pretrained import WarraqConfig
from warraq_core.errors import InputError

BASE_MODEL = "facebook/w2v-bert-2.0"
FRAME_SAMPLES = 320


class FrozenEncoderConfig(WarraqConfig):
    """A small CTC head on the lower layers of a frozen Wav2Vec2-BERT.

    Args:
        encoder_model: Hub id or folder of the encoder, which is loaded when audio first arrives.
        encoder_revision: Its revision on the Hub.
        encoder_size: Its width.
        encoder_layers: The layers whose outputs are read, counting from 1. Those above the last are never loaded.
        stride: How many 20 ms frames make one CTC step.
        head_size: The width of the head.
        head_layers: Its convolutions.
        dropout: In the head.
        channel_dropout: The share of the encoder's channels hidden in each training clip.
        masked_share: The share of frames hidden in training, in spans of 100 ms.
    """

    model_type = "warraq_frozen_encoder_ctc"

    encoder_model: str = BASE_MODEL
    encoder_revision: str | None = None
    encoder_size: int = 1024
    encoder_layers: list[int] = field(default_factory=lambda: [16])
    stride: int = 2
    head_size: int = 256
    head_layers: int = 5
    dropout: float = 0.25
    channel_dropout: float = 0.4
    masked_share: float = 0.15
    vocab_size: int = 32
    pad_token_id: int | None = 31

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        if not self.encoder_layers or sorted(set(self.encoder_layers)) != list(self.encoder_layers):
            raise InputError(f"encoder_layers must be rising layer numbers, not {self.encoder_layers}")

    @property
    def inputs_to_logits_ratio(self) -> int:
        return FRAME_SAMPLES * self.stride
