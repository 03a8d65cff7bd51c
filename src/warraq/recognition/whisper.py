"""Runs a Whisper checkpoint on pieces of speech."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from transformers.modeling_outputs import BaseModelOutput

from warraq.audio.decoding import SAMPLE_RATE
from warraq.errors import InputError
from warraq.formats.words import TimedWord
from warraq.hub.pretrained import without_load_report
from warraq.runtime.engine import Engine
from warraq.runtime.precision import Precision, half_precision

# Far more than anyone says. It ends the loops that Whisper falls into on noise.
_TOKENS_A_SECOND = 20
_NO_SPEECH = 0.6


class _EncoderStates(nn.Module):
    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return self.encoder(features).last_hidden_state


class WhisperRecognizer:
    piece_seconds = 28.0

    def __init__(self, model: Any, extractor: Any, tokenizer: Any, precision: Precision) -> None:
        self.model, self.extractor, self.tokenizer, self.precision = model, extractor, tokenizer, precision
        self.encoder = Engine(_EncoderStates(model.get_encoder()), precision)
        settings = model.generation_config
        self.languages = getattr(settings, "lang_to_id", None) if getattr(settings, "is_multilingual", False) else None
        self.aligns = bool(getattr(settings, "alignment_heads", None))

    def recognize(
        self, pieces: Sequence[np.ndarray], languages: Sequence[str | None], greedy: bool = False
    ) -> list[tuple[list[TimedWord], str | None]]:
        # `generate` warns of its own defaults.
        with torch.inference_mode(), half_precision(self.model.device, self.precision), without_load_report():
            return [self._recognize(piece, language) for piece, language in zip(pieces, languages, strict=True)]

    def _recognize(self, samples: np.ndarray, language: str | None) -> tuple[list[TimedWord], str | None]:
        model, seconds = self.model, len(samples) / SAMPLE_RATE
        inputs = self.extractor(samples, sampling_rate=SAMPLE_RATE, return_attention_mask=True, return_tensors="pt")
        states: Any = torch.from_numpy(self.encoder(inputs.input_features.numpy())[0]).to(model.device)
        encoded = BaseModelOutput(last_hidden_state=states)
        start = torch.tensor([[model.generation_config.decoder_start_token_id]], device=model.device)
        first = model(encoder_outputs=encoded, decoder_input_ids=start, use_cache=False).logits[0, 0].softmax(-1)
        no_speech = getattr(model.generation_config, "no_timestamps_token_id", 0) - 1
        if no_speech > 0 and first[no_speech] > _NO_SPEECH:
            return [], language

        prompt = {}
        if self.languages:
            language = language or getattr(model.generation_config, "language", None)
            prompt = {"language": self._language_token(language, first), "task": "transcribe"}
        output = model.generate(
            encoder_outputs=encoded,
            attention_mask=inputs.attention_mask.to(model.device),
            max_new_tokens=min(10 + round(_TOKENS_A_SECOND * seconds), model.config.max_target_positions - 4),
            return_token_timestamps=self.aligns,
            return_dict_in_generate=True,
            force_unique_generate_call=True,
            **prompt,
        )
        tokens = output["sequences"][0].tolist()
        ends = output["token_timestamps"][0].tolist() if self.aligns else np.linspace(0, seconds, len(tokens)).tolist()
        return list(self._words(tokens, ends, seconds)), prompt.get("language", "en").strip("<|>")

    def _language_token(self, language: str | None, probabilities: torch.Tensor) -> str:
        from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

        known: dict[str, int] = self.languages or {}
        if language is None:
            return max(known, key=lambda token: float(probabilities[known[token]]))
        code = language.strip("<|>").lower()
        token = f"<|{TO_LANGUAGE_CODE.get(code, code.partition('-')[0])}|>"
        if token not in known:
            raise InputError(f"Whisper does not know the language {language!r}; train a recogniser for it")
        return token

    def _words(self, tokens: list[int], ends: list[float], seconds: float) -> Iterator[TimedWord]:
        """A character may be split over tokens, so each word's tokens are decoded together."""
        runs: list[list[int]] = []
        for place, token in enumerate(tokens):
            if token < self.tokenizer.eos_token_id:
                if not runs or self.tokenizer.decode([token]).startswith(" "):
                    runs.append([])
                runs[-1].append(place)
        previous = 0.0
        for number, run in enumerate(runs):
            if text := self.tokenizer.decode([tokens[place] for place in run]).strip():
                # Every word gets some time of its own, which ELAN and Praat insist on.
                room = min(0.02, seconds / len(runs))
                latest = seconds - room * (len(runs) - 1 - number)
                start = min(max(previous, ends[max(0, run[0] - 1)]), latest - room)
                previous = min(max(ends[run[-1]], start + room), latest)
                yield TimedWord(text, start, previous)
