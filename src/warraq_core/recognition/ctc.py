"""Runs any CTC checkpoint on pieces of speech."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.audio.features import FeatureSettings, make_features
from warraq_core.audio.speech import Speech
from warraq_core.recognition.decoding import Alphabet, decode
from warraq_core.recognition.ngram import CharacterNgram
from warraq_core.recognition.recognizer import Language, Recognition, RecognitionOptions, in_recording
from warraq_core.runtime.batching import length_mask, pad, sorted_batches
from warraq_core.runtime.runner import Parts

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
    """Whether several pieces are padded into one call, with a mask."""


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

    def recognize(
        self, pieces: Sequence[Speech], languages: Sequence[Language], options: RecognitionOptions
    ) -> list[Recognition]:
        results, ngram = [], None if options.greedy else self.ngram
        outputs = self.probabilities([speech.samples for speech in pieces])
        for speech, rows, language in zip(pieces, outputs, languages, strict=True):
            words = decode(rows, self.alphabet, speech.seconds / len(rows), ngram)
            results.append(Recognition([replace(word, language=language.code) for word in in_recording(words, speech)]))
        return results

    def language_of(self, pieces: Iterable[Speech]) -> str | None:
        return None

    def probabilities(self, pieces: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For each piece, a row a frame."""
        found: dict[int, np.ndarray] = {}
        for batch in sorted_batches([len(piece) for piece in pieces], _BATCH_SAMPLES if self.settings.batches else 1):
            features = [self.features(pieces[index]) for index in batch]
            lengths = np.array([len(each) for each in features])
            outputs, mask = pad(features), [length_mask(lengths).astype(np.int64)] if len(batch) > 1 else []
            for step in self.settings.steps:
                outputs = self.parts.runner(step)(outputs, *mask)[0]
            for index, rows, length in zip(batch, outputs, lengths, strict=True):
                found[index] = rows[: int(np.ceil(len(rows) * length / lengths.max()))]
        return [found[index] for index in range(len(pieces))]
