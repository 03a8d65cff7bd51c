"""The recognition stage."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from warraq_core.documents.words import TimedWord


@dataclass(frozen=True)
class Recognition:
    words: list[TimedWord]
    """Timed from the start of their piece."""
    language: str | None


@dataclass(frozen=True)
class RecognitionOptions:
    greedy: bool = False
    """Decode without the model's n-gram model."""
    vocabulary: tuple[str, ...] = ()
    """Names and terms to listen for, each as it should be written."""


class Recognizer(Protocol):
    piece_seconds: float
    """The longest piece that it takes."""
    pieces_at_once: int
    """How many are worth waiting for, to run them as a batch."""

    def recognize(
        self, pieces: Sequence[np.ndarray], languages: Sequence[str | None], options: RecognitionOptions
    ) -> list[Recognition]: ...
