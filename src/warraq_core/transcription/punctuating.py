"""Punctuates the stretches of a stream of timed words that the recogniser left bare."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import regex

from warraq_core.documents.words import TimedWord, joined
from warraq_core.languages.identification import UNDETERMINED, sampled_words
from warraq_core.languages.marks import ends_sentence
from warraq_core.languages.scripts import script_of
from warraq_core.languages.writing import writing_of
from warraq_core.punctuation.pauses import Rhythm, Timing
from warraq_core.punctuation.punctuator import Punctuator
from warraq_core.punctuation.settings import PunctuatorSettings
from warraq_core.runtime.names import DEFAULT_PUNCTUATOR

_CLOSING_MARK = regex.compile(r"\p{Terminal_Punctuation}(?![\p{Latin}\d])")
# A recogniser that writes marks seldom goes this long without one.
_BARE_WORDS = 25
_WORDS_TO_JUDGE = 30
_SILENT_PIECE_SECONDS = 1.5


@cache
def _default_settings() -> PunctuatorSettings:
    """Its config answers without the download of its base model."""
    return PunctuatorSettings.of(json.loads((Path(DEFAULT_PUNCTUATOR) / "config.json").read_bytes()))


@dataclass(frozen=True)
class PunctuatorChoice:
    open: Callable[[], Punctuator]
    is_default: bool

    @property
    def settings(self) -> PunctuatorSettings:
        return _default_settings() if self.is_default else self.open().settings

    def language_of(self, words: Sequence[TimedWord]) -> str | None:
        """The default needs evidence. One that the user named for a single language is taken to be for these words."""
        finder = self.settings.finder
        if finder is None or (not self.is_default and len(finder.languages) == 1):
            return next(iter(self.settings.languages), None)
        return finder.find(sampled_words(joined(words)), needs_evidence=self.is_default)


class _Finisher(Protocol):
    def feed(self, words: Sequence[TimedWord]) -> list[TimedWord]: ...

    def flush(self, silent_until: float | None = None) -> list[TimedWord]: ...

    def close(self) -> list[TimedWord]: ...


class _ByModel:
    def __init__(self, punctuator: Punctuator, language: str | None, starts_sentence: bool) -> None:
        self._session = punctuator.session(language=language, pace="pieces", insists=False)
        self._session.stream.writer.starts_sentence = starts_sentence

    def feed(self, words: Sequence[TimedWord]) -> list[TimedWord]:
        for word in words:
            self._session.take({"text": _shown(word), "start": word.start, "end": word.end, "timed": word})
        return _timed(self._session.feed(""))

    def flush(self, silent_until: float | None = None) -> list[TimedWord]:
        return _timed(self._session.flush(silent_until))

    def close(self) -> list[TimedWord]:
        return _timed(self._session.close())


class _ByPauses:
    """For a language with no model. It sets no capitals, which some spellings use for other sounds."""

    def __init__(self, language: str | None) -> None:
        self._language, self._rhythm = language, Rhythm()
        self._last: TimedWord | None = None
        self._has_written = False

    def feed(self, words: Sequence[TimedWord]) -> list[TimedWord]:
        final = []
        for word in words:
            before, after = (each and Timing.of(each.start, each.end, each.text) for each in (self._last, word))
            pause = self._rhythm.pause(before, after) if before and after else None
            final += self._release(ends=bool(pause and pause.is_long))
            self._last = word
        return final

    def flush(self, silent_until: float | None = None) -> list[TimedWord]:
        return self._release(ends=silent_until is not None)

    def close(self) -> list[TimedWord]:
        """A clip with no pause in it may be less than a sentence, and stays as it is."""
        return self._release(ends=self._has_written)

    def _release(self, ends: bool) -> list[TimedWord]:
        word, self._last = self._last, None
        if word is None or not ends or _CLOSING_MARK.search(word.text):
            return [word] if word else []
        self._has_written = True
        return [replace(word, text=word.text + writing_of(self._language, script_of(word.text)).period)]


class Punctuating:
    def __init__(self, choice: PunctuatorChoice | None) -> None:
        self._choice = choice
        self._language: str | None = None
        self._first_words: list[TimedWord] = []
        self._unjudged: list[Sequence[TimedWord]] = []
        self._finisher: _Finisher | None = None
        self._finisher_language: str | None = None
        self._latest: TimedWord | None = None

    def feed(self, words: Sequence[TimedWord], language: str | None) -> list[TimedWord]:
        """Takes a piece's words. A piece with none is a long pause, which no word waits out."""
        if self._choice is None:
            return list(words)
        self._language = language
        self._first_words += words[: max(0, 4 * _WORDS_TO_JUDGE - len(self._first_words))]
        self._unjudged.append(words)
        if words and language is None and len(self._first_words) < _WORDS_TO_JUDGE:
            return []
        final = self._pass_on(self._choice)
        if not words and self._finisher and self._latest:
            final += self._finisher.flush(self._latest.end + _SILENT_PIECE_SECONDS)
        return final

    def close(self) -> list[TimedWord]:
        final = self._pass_on(self._choice) if self._choice else []
        return final + (self._finisher.close() if self._finisher else [])

    def _pass_on(self, choice: PunctuatorChoice) -> list[TimedWord]:
        pieces, self._unjudged = self._unjudged, []
        final = []
        for piece in pieces:
            for stretch in _stretches(piece):
                latest = self._latest.text if self._latest else "."
                continues_bare = self._finisher is not None and not _CLOSING_MARK.search(latest)
                is_unmarked_piece = len(stretch) == len(piece) and not _CLOSING_MARK.search(stretch[-1].text)
                if continues_bare or is_unmarked_piece or len(stretch) >= _BARE_WORDS:
                    final += self._finish(choice, stretch, ends_sentence(latest[-2:]))
                else:
                    final += [*self._leave_off(), *stretch]
                self._latest = stretch[-1]
        return final

    def _finish(self, choice: PunctuatorChoice, words: Sequence[TimedWord], starts_sentence: bool) -> list[TimedWord]:
        language = self._language or choice.language_of(self._first_words)
        final = self._leave_off() if language != self._finisher_language else []
        if self._finisher is None:
            starts_sentence = ends_sentence(final[-1].text[-2:]) if final else starts_sentence
            has_model = language is None or choice.settings.knows(language)
            by_pauses = _ByPauses(None if language == UNDETERMINED else language)
            self._finisher = _ByModel(choice.open(), language, starts_sentence) if has_model else by_pauses
            self._finisher_language = language
        return final + self._finisher.feed(words)

    def _leave_off(self) -> list[TimedWord]:
        finisher, self._finisher = self._finisher, None
        return finisher.flush() if finisher else []


def _stretches(words: Sequence[TimedWord]) -> Iterator[Sequence[TimedWord]]:
    """Each ends with one of the recogniser's marks, or with the piece."""
    start = 0
    for end, word in enumerate(words, start=1):
        if end == len(words) or _CLOSING_MARK.search(word.text):
            yield words[start:end]
            start = end


def _shown(word: TimedWord) -> str:
    """A word in lower case would tell the punctuator that the capitals around it are meant."""
    return word.text.capitalize() if word.keeps_case else word.text


def _timed(items: Sequence[Any]) -> list[TimedWord]:
    return [_with_marks(item["timed"], item["text"]) for item in items]


def _with_marks(word: TimedWord, text: str) -> TimedWord:
    if word.keeps_case:
        text = regex.sub(regex.escape(_shown(word)), lambda _: word.text, text, count=1, flags=regex.IGNORECASE)
    return replace(word, text=text)
