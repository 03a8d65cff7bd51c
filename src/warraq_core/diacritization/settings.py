"""What a diacritizer needs of its config in order to run."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class MemberSettings:
    """One model of an ensemble, or the only one. `CattWhisperConfig` describes the fields that a config has too."""

    prefix_tokens: int
    hidden_size: int
    has_dropout: bool
    has_lattice: bool
    speech_encoder: int
    """The number of the first member that has the same frozen Whisper, and reads it in the same way."""
    pad_speech: bool
    acoustic_weight: float
    min_fit: float
    follows_rules: bool
    reads_context: bool

    @property
    def listens(self) -> bool:
        return bool(self.prefix_tokens) or self.has_lattice


@dataclass(frozen=True)
class DiacritizerSettings:
    members: list[MemberSettings]
    passes: int
    seed: int

    @property
    def follows_rules(self) -> bool:
        return all(member.follows_rules for member in self.members)

    @classmethod
    def of(cls, members: list[dict[str, Any]], passes: int, seed: int) -> "DiacritizerSettings":
        return cls([MemberSettings(**member) for member in members], passes, seed)
