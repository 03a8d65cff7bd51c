"""Runs a Whisper checkpoint on pieces of speech."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from warraq.export.engine import Engine
from warraq.export.precision import Precision
from warraq.recognition.whisper_steps import Hearing, Writing
from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.documents.words import TimedWord
from warraq_core.errors import InputError
from warraq_core.recognition.token_times import first_frames

# Far more than anyone says. It ends the loops that Whisper falls into on noise.
_TOKENS_A_SECOND = 20
_NO_SPEECH = 0.6
_FRAME_SECONDS = 0.02


class _Draft:
    """The tokens written for one piece so far."""

    def __init__(self, writing: Engine, heard: list[np.ndarray]) -> None:
        self.writing, self.heard = writing, list(map(writing.resident, heard))
        heads, _, size = heard[1].shape
        self.past = np.zeros((len(heard) // 2, 2, heads, 0, size), dtype=np.float32)
        self.tokens: list[int] = []
        self.attention: list[np.ndarray] = []

    def add(self, token: int) -> np.ndarray:
        """Returns the logits of the token after it."""
        logits, added, looked = self.writing(np.array([token]), np.array([len(self.tokens)]), self.past, *self.heard)
        self.past = np.concatenate([self.past, added], axis=3)
        self.tokens.append(token)
        self.attention.append(looked)
        return logits


class WhisperRecognizer:
    """Decodes greedily, as `generate` does by default. Its loop is our own so that each step can run in the engine."""

    piece_seconds = 28.0

    def __init__(self, model: Any, extractor: Any, tokenizer: Any, precision: Precision) -> None:
        self.model, self.extractor, self.tokenizer = model, extractor, tokenizer
        self.settings = settings = model.generation_config.to_dict()
        self.languages: dict[str, int] = settings.get("lang_to_id", {}) if settings.get("is_multilingual") else {}
        self.hearing = Engine(Hearing(model), precision)
        self.writing = Engine(Writing(model, settings.get("alignment_heads") or [[0, 0]]), precision)

    def recognize(
        self, pieces: Sequence[np.ndarray], languages: Sequence[str | None], greedy: bool = False
    ) -> list[tuple[list[TimedWord], str | None]]:
        return [self._recognize(piece, language) for piece, language in zip(pieces, languages, strict=True)]

    def _recognize(self, samples: np.ndarray, language: str | None) -> tuple[list[TimedWord], str | None]:
        settings, seconds = self.settings, len(samples) / SAMPLE_RATE
        features = self.extractor(samples, sampling_rate=SAMPLE_RATE, return_tensors="np").input_features
        draft = _Draft(self.writing, self.hearing(features))
        logits = draft.add(settings["decoder_start_token_id"])
        first = np.exp(logits - np.logaddexp.reduce(logits))
        no_timestamps = settings.get("no_timestamps_token_id")
        if no_timestamps and first[no_timestamps - 1] > _NO_SPEECH:  # the token before it is "no speech"
            return [], language

        if self.languages:
            language = self._language_token(language or settings.get("language"), first)
            prompt = [self.languages[language], settings["task_to_id"]["transcribe"], no_timestamps]
        else:
            language, prompt = "en", [*(token for _, token in settings.get("forced_decoder_ids") or ()), no_timestamps]
        for token in dict.fromkeys(filter(None, prompt)):
            logits = draft.add(token)
        given = len(draft.tokens)
        self._write(draft, logits, given + 10 + round(_TOKENS_A_SECOND * seconds))
        ends = [0.0] * given + self._ends(draft.attention[given:], seconds)
        return list(self._words(draft.tokens, ends, seconds)), language.strip("<|>")

    def _write(self, draft: _Draft, logits: np.ndarray, most_tokens: int) -> None:
        logits[self.settings.get("begin_suppress_tokens") or []] = -np.inf
        while len(draft.tokens) < min(most_tokens, self.model.config.max_target_positions):
            logits[self.settings.get("suppress_tokens") or []] = -np.inf
            if (token := int(logits.argmax())) == self.tokenizer.eos_token_id:
                return
            logits = draft.add(token)

    def _ends(self, attention: list[np.ndarray], seconds: float) -> list[float]:
        """While it reads a token, Whisper looks at the sound of the next."""
        if len(attention) < 2 or not self.settings.get("alignment_heads"):
            return np.linspace(0, seconds, len(attention) + 1)[1:].tolist()
        return (first_frames(np.stack(attention)[..., : int(seconds / _FRAME_SECONDS)]) * _FRAME_SECONDS).tolist()

    def _language_token(self, language: str | None, probabilities: np.ndarray) -> str:
        from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

        if language is None:
            return max(self.languages, key=lambda token: float(probabilities[self.languages[token]]))
        code = language.strip("<|>").lower()
        token = f"<|{TO_LANGUAGE_CODE.get(code, code.partition('-')[0])}|>"
        if token not in self.languages:
            raise InputError(f"Whisper does not know the language {language!r}; train a recogniser for it")
        return token

    def _words(self, tokens: list[int], ends: list[float], seconds: float) -> Iterator[TimedWord]:
        """A character may be split over tokens, so each word's tokens are decoded together."""
        spell = partial(self.tokenizer.decode, clean_up_tokenization_spaces=False)
        runs: list[list[int]] = []
        for place, token in enumerate(tokens):
            if token < self.tokenizer.eos_token_id:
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
