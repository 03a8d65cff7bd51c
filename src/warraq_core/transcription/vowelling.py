"""Diacritizes a stream of timed words, listening to the samples that they were recognised from."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.audio.pauses import Piece
from warraq_core.diacritization.diacritizer import Diacritizer
from warraq_core.diacritization.reading import strip_marks
from warraq_core.documents.formats import plain
from warraq_core.documents.words import TimedWord, joined
from warraq_core.languages.arabic_script import other_languages
from warraq_core.languages.codes import language_code

_ARABIC_LETTER = re.compile("[ء-ي]")
# A word's ending depends on the words around it, so some are read again, and some wait.
_WORDS_BEFORE, _WORDS_AFTER = 6, 3
_MARGIN_SECONDS = 0.5


def is_bare_arabic(words: Sequence[TimedWord], language: str | None) -> bool:
    text = joined(words)
    letters = len(_ARABIC_LETTER.findall(text))
    if not letters or len(text) - len(strip_marks(text)) > 0.6 * letters:
        return False
    if language is not None:
        return language_code(language) == "ar"
    return letters > 0.5 * len(text) and not other_languages(text)


class Vowelling:
    def __init__(self, open_diacritizer: Callable[[], Diacritizer] | None) -> None:
        self._open = open_diacritizer
        self._pieces: list[Piece] = []
        self._context: list[TimedWord] = []
        self._held: list[TimedWord] = []
        self._pauses = False

    def keep(self, piece: Piece, has_words: bool) -> None:
        """Holds the sound until its words have come. A piece with none is a long pause, which no word waits out."""
        self._pauses = not has_words
        if self._open and has_words:
            self._pieces.append(piece)

    def feed(self, words: Sequence[TimedWord], language: str | None, holds: bool = False) -> list[TimedWord]:
        self._held += words
        if holds or not (words or self._pauses):
            return []
        final = self._release(language, 0 if self._pauses else _WORDS_AFTER)
        if self._pauses:
            self._pieces, self._context = [], []
        return final

    def close(self, words: Sequence[TimedWord], language: str | None) -> list[TimedWord]:
        self._held += words
        return self._release(language, 0)

    def _release(self, language: str | None, waiting: int) -> list[TimedWord]:
        words, count = self._context + self._held, len(self._held)
        if self._open and count and is_bare_arabic(words, language):
            if (count := count - waiting) <= 0:
                return []
            words = self._vowelled(words, self._open())
        final = words[len(self._context) :][:count]
        self._context, self._held = (self._context + self._held[:count])[-_WORDS_BEFORE:], self._held[count:]
        if self._context:
            self._pieces = [each for each in self._pieces if each.start + each.seconds > self._context[0].start]
        return final

    def _vowelled(self, words: Sequence[TimedWord], diacritizer: Diacritizer) -> list[TimedWord]:
        samples = np.concatenate([piece.samples for piece in self._pieces])
        if self._context:
            samples = samples[max(0, round((words[0].start - _MARGIN_SECONDS - self._pieces[0].start) * SAMPLE_RATE)) :]
        spoken = plain.read(" ".join(word.text for word in words))  # never a file, whatever it looks like
        text = diacritizer.diacritize([(spoken, samples if diacritizer.listens else None)])[0]["text"]
        parts = iter(text.split(" "))  # no space is added or removed
        return [replace(word, text=" ".join(next(parts) for _ in word.text.split(" "))) for word in words]
