"""Runs any CTC checkpoint on pieces of speech."""

import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.audio.features import FeatureSettings, make_features
from warraq_core.audio.speech import Speech
from warraq_core.recognition.adapters import adapter_for
from warraq_core.recognition.decoding import Alphabet, decode
from warraq_core.recognition.ngram import CharacterNgram
from warraq_core.recognition.recognizer import Language, Recognition, RecognitionOptions, in_recording
from warraq_core.recognition.terms import Terms
from warraq_core.runtime.batching import length_mask, pad, sorted_batches
from warraq_core.runtime.runner import Parts

logger = logging.getLogger(__name__)

_BATCH_PIECES, _BATCH_SAMPLES = 32, 240 * SAMPLE_RATE


@dataclass(frozen=True)
class CtcSettings:
    features: dict[str, Any]
    spellings: list[str]
    blank: int
    steps: list[str]
    """The runners that lead from features to probabilities, in order."""
    ngram_file: str | None
    """In the model's own folder: it can give transcripts back, so no copy is kept."""
    batches: bool
    """Whether several pieces are padded into one call, with a mask. The last step then counts their frames."""
    adapters: list[str] = field(default_factory=list)
    """The languages of a model with weights and an alphabet for each. See `adapter_parts`."""
    loaded_adapter: str = ""
    """The one that `steps` and `spellings` are of."""
    has_unused_language_model: bool = False


def adapter_parts(name: str) -> tuple[str, str]:
    """The names of an adapter's runner, and of the file with its alphabet."""
    return f"model.{name}", f"alphabet.{name}.json"


@dataclass(frozen=True, eq=False)
class _Network:
    steps: Sequence[str]
    alphabet: Alphabet


class CtcRecognizer:
    # Attention's cost grows with the square of the length, and these models learned from utterances.
    piece_seconds = 12.0
    fills_pieces = False

    def __init__(self, settings: CtcSettings, parts: Parts) -> None:
        self.settings, self.parts = settings, parts
        self.alphabet = Alphabet(settings.spellings, settings.blank)
        self.features = make_features(FeatureSettings(**settings.features), parts)
        self.ngram = CharacterNgram.load(Path(settings.ngram_file)) if settings.ngram_file else None
        self.pieces_at_once = _BATCH_PIECES if settings.batches else 1
        self._network = cache(self._network_for)
        self._terms = lru_cache(maxsize=16)(_terms)
        if settings.has_unused_language_model:
            logger.warning("The model's KenLM language model is not used, so its card's error rates may not be reached")

    def _network_for(self, language: str | None) -> _Network:
        if language is not None:
            step, file = adapter_parts(adapter_for(language, self.settings.adapters))
            return _Network([step], Alphabet(**json.loads(self.parts.file(file))))
        if self.settings.adapters:
            message = "No language was given, so this model of %d languages listens for %r: give --language"
            logger.warning(message, len(self.settings.adapters), self.settings.loaded_adapter)
        return _Network(self.settings.steps, self.alphabet)

    def recognize(
        self, pieces: Sequence[Speech], languages: Sequence[Language], options: RecognitionOptions
    ) -> list[Recognition]:
        results, ngram = {}, None if options.greedy else self.ngram
        networks = [self._network(language.code if self.settings.adapters else None) for language in languages]
        for network in dict.fromkeys(networks):
            places = [place for place, each in enumerate(networks) if each is network]
            outputs = self.probabilities([pieces[place].samples for place in places], network.steps)
            terms = self._terms(options.vocabulary, network)
            for place, rows in zip(places, outputs, strict=True):
                speech, code = pieces[place], languages[place].code
                words = decode(rows, network.alphabet, speech.seconds / len(rows), ngram, terms)
                results[place] = Recognition([replace(word, language=code) for word in in_recording(words, speech)])
        return [results[place] for place in range(len(pieces))]

    def language_of(self, pieces: Iterable[Speech]) -> str | None:
        return None

    def probabilities(self, pieces: Sequence[np.ndarray], steps: Sequence[str] = ()) -> list[np.ndarray]:
        """For each piece, a row a frame."""
        found: dict[int, np.ndarray] = {}
        for batch in sorted_batches([len(piece) for piece in pieces], _BATCH_SAMPLES if self.settings.batches else 1):
            features = [self.features(pieces[index]) for index in batch]
            mask = [length_mask([len(each) for each in features]).astype(np.int64)] if len(batch) > 1 else []
            outputs = [pad(features)]
            for step in steps or self.settings.steps:
                outputs = self.parts.runner(step)(outputs[0], *mask)
            for place, index in enumerate(batch):
                found[index] = outputs[0][place, : int(outputs[1][place]) if mask else None]
        return [found[index] for index in range(len(pieces))]


def _terms(vocabulary: tuple[str, ...], network: _Network) -> Terms | None:
    return Terms(vocabulary, network.alphabet.spellings) if vocabulary else None
