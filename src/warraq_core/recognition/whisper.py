"""Runs a Whisper checkpoint on pieces of speech."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.audio.features import FeatureSettings, make_features
from warraq_core.documents.words import TimedWord
from warraq_core.errors import InputError
from warraq_core.languages.codes import language_code
from warraq_core.recognition.recognizer import Recognition, RecognitionOptions
from warraq_core.recognition.token_times import first_frames
from warraq_core.runtime.runner import Parts, Runner

# Far more than anyone says. It ends the loops that Whisper falls into on noise.
_TOKENS_A_SECOND = 20
_NO_SPEECH = 0.6
_FRAME_SECONDS = 0.02


@dataclass(frozen=True)
class WhisperSettings:
    features: dict[str, Any]
    start_token: int
    end_token: int
    no_timestamps_token: int | None
    task_tokens: list[int]
    language_tokens: dict[str, int]
    """By Whisper's own codes. An English-only model has none."""
    language_names: dict[str, str]
    language: str | None
    suppressed: list[int]
    suppressed_at_start: list[int]
    most_tokens: int
    aligns: bool
    """Whether the checkpoint names the heads that follow the sound."""


class _Draft:
    """The tokens written for one piece so far. `sound` has each decoder layer's keys and values of it."""

    def __init__(self, step: Runner, sound: list[np.ndarray]) -> None:
        self.step, self.sound = step, list(map(step.resident, sound))
        heads, _, size = sound[1].shape
        self.past = np.zeros((len(sound) // 2, 2, heads, 0, size), dtype=np.float32)
        self.tokens: list[int] = []
        self.attention: list[np.ndarray] = []

    def add(self, token: int) -> np.ndarray:
        """Returns the logits of the token after it."""
        logits, added, looked = self.step(np.array([token]), np.array([len(self.tokens)]), self.past, *self.sound)
        self.past = np.concatenate([self.past, added], axis=3)
        self.tokens.append(token)
        self.attention.append(looked)
        return logits


class WhisperRecognizer:
    """Decodes greedily, as `generate` does by default. Its loop is our own so that each step can be a `Runner`."""

    piece_seconds = 28.0
    pieces_at_once = 1

    def __init__(self, settings: WhisperSettings, parts: Parts) -> None:
        self.settings, self.parts = settings, parts
        self.features = make_features(FeatureSettings(**settings.features), parts)
        self.tokenizer = Tokenizer.from_buffer(parts.file("tokenizer.json"))

    def recognize(
        self, pieces: Sequence[np.ndarray], languages: Sequence[str | None], options: RecognitionOptions
    ) -> list[Recognition]:
        return [self._recognize(piece, language) for piece, language in zip(pieces, languages, strict=True)]

    def _recognize(self, samples: np.ndarray, language: str | None) -> Recognition:
        settings, seconds = self.settings, len(samples) / SAMPLE_RATE
        encoder, step = self.parts.runner("encoder"), self.parts.runner("step")
        draft = _Draft(step, encoder(self.features(samples)[None]))
        logits = draft.add(settings.start_token)
        first, no_timestamps = np.exp(logits - np.logaddexp.reduce(logits)), settings.no_timestamps_token
        if no_timestamps and first[no_timestamps - 1] > _NO_SPEECH:  # the token before it is "no speech"
            return Recognition([], language)

        language = self._language(language or settings.language, first) if settings.language_tokens else "en"
        for token in dict.fromkeys(
            filter(None, [settings.language_tokens.get(language), *settings.task_tokens, no_timestamps])
        ):
            logits = draft.add(token)
        given = len(draft.tokens)
        self._write(draft, logits, given + 10 + round(_TOKENS_A_SECOND * seconds))
        ends = [0.0] * given + self._ends(draft.attention[given:], seconds)
        return Recognition(list(self._words(draft.tokens, ends, seconds)), language)

    def _write(self, draft: _Draft, logits: np.ndarray, most_tokens: int) -> None:
        logits[self.settings.suppressed_at_start] = -np.inf
        while len(draft.tokens) < min(most_tokens, self.settings.most_tokens):
            logits[self.settings.suppressed] = -np.inf
            if (token := int(logits.argmax())) == self.settings.end_token:
                return
            logits = draft.add(token)

    def _ends(self, attention: list[np.ndarray], seconds: float) -> list[float]:
        """While it reads a token, Whisper looks at the sound of the next."""
        if len(attention) < 2 or not self.settings.aligns:
            return np.linspace(0, seconds, len(attention) + 1)[1:].tolist()
        return (first_frames(np.stack(attention)[..., : int(seconds / _FRAME_SECONDS)]) * _FRAME_SECONDS).tolist()

    def _language(self, asked: str | None, probabilities: np.ndarray) -> str:
        """Whisper's own code for a language's code or English name, or for the one that it finds likeliest."""
        known = self.settings.language_tokens
        if asked is None:
            return max(known, key=lambda code: float(probabilities[known[code]]))
        plain = asked.strip("<|>").lower()
        if (code := self.settings.language_names.get(plain, plain)) in known:
            return code
        if found := [each for each in known if language_code(each) == language_code(code)]:
            return found[0]
        raise InputError(f"Whisper does not know the language {asked!r}; train a recogniser for it")

    def _words(self, tokens: list[int], ends: list[float], seconds: float) -> Iterator[TimedWord]:
        """A character may be split over tokens, so each word's tokens are decoded together."""
        spell = partial(self.tokenizer.decode, skip_special_tokens=False)
        runs: list[list[int]] = []
        for place, token in enumerate(tokens):
            if token < self.settings.end_token:
                if not runs or spell([token]).startswith(" "):
                    runs.append([])
                runs[-1].append(place)
        previous = 0.0
        for number, run in enumerate(runs):
            if text := spell([tokens[place] for place in run]).strip():
                # Every word gets some time of its own, which ELAN and Praat insist on.
                room = min(0.02, seconds / len(runs))
                latest = seconds - room * (len(runs) - 1 - number)
                start = min(max(previous, ends[max(0, run[0] - 1)]), latest - room)
                previous = min(max(ends[run[-1]], start + room), latest)
                yield TimedWord(text, start, previous)
