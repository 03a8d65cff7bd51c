"""Diacritizes a stream of timed words, listening to the samples that they were recognised from."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.audio.pauses import Piece
from warraq_core.audio.speech import Speech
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
        self._sounds: list[Piece] = []
        self._context: list[TimedWord] = []
        self._held: list[TimedWord] = []
        self._pauses = False

    def keep(self, speech: Speech) -> None:
        """Holds the sound until its words have come. No word waits out a long pause."""
        self._pauses = not speech.stretches
        self._sounds += [stretch.sound for stretch in speech.stretches if self._open]

    def feed(self, words: Sequence[TimedWord], holds: bool = False) -> list[TimedWord]:
        final = self._hold(words)
        if self._pauses:
            final += self._release(waiting=0)
            self._context = []
        elif words and not holds:
            final += self._release(_WORDS_AFTER)
        return final

    def close(self, words: Sequence[TimedWord]) -> list[TimedWord]:
        return self._hold(words) + self._release(waiting=0)

    def _hold(self, words: Sequence[TimedWord]) -> list[TimedWord]:
        """Returns what a change of language makes final."""
        final = []
        for word in words:
            if (before := self._held or self._context) and before[-1].language != word.language:
                final += self._release(waiting=0)
                self._context = []
            self._held.append(word)
        return final

    def _release(self, waiting: int) -> list[TimedWord]:
        words, count = self._context + self._held, len(self._held)
        if self._open and count and is_bare_arabic(words, words[0].language):
            if (count := count - waiting) <= 0:
                return []
            words = self._vowelled(words, self._open())
        final = words[len(self._context) :][:count]
        self._context, self._held = (self._context + self._held[:count])[-_WORDS_BEFORE:], self._held[count:]
        if self._context:
            self._sounds = [each for each in self._sounds if each.start + each.seconds > self._context[0].start]
        return final

    def _vowelled(self, words: Sequence[TimedWord], diacritizer: Diacritizer) -> list[TimedWord]:
        limits = np.array([words[0].start - _MARGIN_SECONDS, words[-1].end + 2 * _MARGIN_SECONDS])
        places = ((each, ((limits - each.start) * SAMPLE_RATE).clip(0).astype(int)) for each in self._sounds)
        samples = np.concatenate([each.samples[first:end] for each, (first, end) in places] or [np.zeros(0)])
        spoken = plain.read(" ".join(word.text for word in words))  # never a file, whatever it looks like
        text = diacritizer.diacritize([(spoken, samples if diacritizer.listens else None)])[0]["text"]
        parts = iter(text.split(" "))  # no space is added or removed
        return [replace(word, text=" ".join(next(parts) for _ in word.text.split(" "))) for word in words]
