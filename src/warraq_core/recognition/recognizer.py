"""The recognition stage."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from warraq_core.audio.speech import Speech
from warraq_core.documents.words import TimedWord


@dataclass(frozen=True)
class LeftOut:
    """Speech for which no text could be trusted."""

    start: float
    end: float
    reason: str


@dataclass(frozen=True)
class Recognition:
    """In the recording's times."""

    words: list[TimedWord]
    left_out: list[LeftOut] = field(default_factory=list)


@dataclass(frozen=True)
class RecognitionOptions:
    greedy: bool = False
    """Decode without the model's n-gram model."""
    vocabulary: tuple[str, ...] = ()
    """Names and terms to listen for, each as it should be written."""


@dataclass(frozen=True)
class Language:
    code: str | None = None
    is_given: bool = False
    """If not, it is only what was spoken before, or in the recordings around this one."""


class Recognizer(Protocol):
    piece_seconds: float
    """The longest piece that it takes."""
    pieces_at_once: int
    """How many are worth waiting for, to run them as a batch."""
    fills_pieces: bool
    """Whether a short piece costs about as much as a long one."""

    def recognize(
        self, pieces: Sequence[Speech], languages: Sequence[Language], options: RecognitionOptions
    ) -> list[Recognition]: ...

    def language_of(self, pieces: Iterable[Speech]) -> str | None:
        """The one that most of them are in, if the recogniser can tell."""


def in_recording(words: Sequence[TimedWord], speech: Speech) -> list[TimedWord]:
    """Words that were timed in the piece's samples."""
    shifts = (float(speech.shifts[speech.stretch_at((word.start + word.end) / 2)]) for word in words)
    return [replace(word, start=word.start + by, end=word.end + by) for word, by in zip(words, shifts, strict=True)]
