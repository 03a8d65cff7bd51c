"""Whisper's decoding loop. It is our own so that each step can be a `Runner`."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from warraq_core.runtime.runner import Runner

# Half as much again as the scripts with the shortest tokens need.
_TOKENS_A_SECOND = 48
_LOOP_TOKENS, _LOOP_ROUNDS = 40, 4
# The thresholds of Whisper's authors.
_MOST_COMPRESSION, _LEAST_LOG_PROBABILITY = 2.4, -1.0

Fault = Literal["repetitive", "unlikely", "unfinished"]


@dataclass(frozen=True)
class WhisperSettings:
    features: dict[str, Any]
    start_token: int
    end_token: int
    prompt_token: int | None
    no_timestamps_token: int | None
    task_token: int | None
    language_tokens: dict[str, int]
    """By Whisper's own codes. An English-only model has none."""
    language_names: dict[str, str]
    language: str | None
    """The one that the checkpoint was saved for."""
    suppressed: list[int]
    suppressed_at_start: list[int]
    most_tokens: int
    aligns: bool
    """Whether the checkpoint names the heads that follow the sound."""


class Decoding:
    """The decoder on one piece. `sound` has each layer's keys and values of it."""

    def __init__(self, step: Runner, sound: Sequence[np.ndarray]) -> None:
        self.step, self.sound = step, sound
        heads, _, size = sound[1].shape
        self.past = np.zeros((len(sound) // 2, 2, heads, 0, size), dtype=np.float32)
        self.attention = np.zeros(0)

    def add(self, token: int) -> np.ndarray:
        """Returns the logits of the token after it."""
        position = np.array([self.past.shape[3]])
        logits, added, self.attention = self.step(np.array([token]), position, self.past, *self.sound)
        self.past = np.concatenate([self.past, added], axis=3)
        return logits


@dataclass
class Draft:
    tokens: list[int] = field(default_factory=list)
    log_probabilities: list[float] = field(default_factory=list)
    """Of each token, and then of the end."""
    attention: list[np.ndarray] = field(default_factory=list)
    """Where the heads looked before each token, and before the end."""
    cut_short: Fault | None = None

    @property
    def is_unlikely(self) -> bool:
        return float(np.mean(self.log_probabilities)) < _LEAST_LOG_PROBABILITY

    def fault(self, text: str) -> Fault | None:
        # With one byte a character, since UTF-8 alone would make any text in Tamil or Georgian look repetitive.
        codes = np.unique(list(text), return_inverse=True)[1].astype(np.uint8).tobytes()
        if self.cut_short == "repetitive" or len(codes) > _MOST_COMPRESSION * len(zlib.compress(codes)):
            return "repetitive"
        return self.cut_short or ("unlikely" if self.is_unlikely else None)


def write(
    decoding: Decoding, prompt: Sequence[int], settings: WhisperSettings, seconds: float, temperature: float
) -> Draft:
    """Greedy at a temperature of 0, and otherwise sampled from a fixed seed."""
    for token in prompt:
        logits = decoding.add(token)
    logits[settings.suppressed_at_start] = -np.inf
    draft, generator = Draft(), np.random.default_rng(round(100 * temperature))
    room = min(settings.most_tokens - len(prompt), 10 + round(_TOKENS_A_SECOND * seconds))
    while True:
        logits[settings.suppressed] = -np.inf
        token = int((logits + temperature * generator.gumbel(size=len(logits)) if temperature else logits).argmax())
        draft.log_probabilities.append(float(log_softmax(logits)[token]))
        draft.attention.append(decoding.attention)
        if token == settings.end_token:
            return draft
        draft.cut_short = "repetitive" if _loops(draft.tokens) else "unfinished" if len(draft.tokens) >= room else None
        if draft.cut_short:
            return draft
        draft.tokens.append(token)
        logits = decoding.add(token)


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max()
    return shifted - np.log(np.exp(shifted).sum())


def _loops(tokens: list[int]) -> bool:
    lengths = (
        (period, max(_LOOP_TOKENS, _LOOP_ROUNDS * period)) for period in range(1, len(tokens) // _LOOP_ROUNDS + 1)
    )
    return any(
        len(tokens) >= length and tokens[period - length :] == tokens[-length:-period] for period, length in lengths
    )
