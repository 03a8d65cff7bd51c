"""Punctuates a stream of timed words, if the recogniser has not and the punctuator knows their language."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import regex

from warraq_core.documents.words import TimedWord
from warraq_core.punctuation.punctuator import Punctuator
from warraq_core.punctuation.session import PunctuationSession
from warraq_core.punctuation.settings import PunctuatorSettings
from warraq_core.runtime.names import DEFAULT_PUNCTUATOR

_CLOSING_MARK = regex.compile(r"\p{Terminal_Punctuation}(?!\w)")
# Enough to show whether the recogniser writes marks, and which language this is.
_WORDS_TO_JUDGE = 50


@dataclass(frozen=True)
class PunctuatorChoice:
    open: Callable[[], Punctuator]
    is_default: bool

    def suits(self, language: str | None, words: Sequence[str]) -> bool:
        """One that the user named is used unless it is for another language; the default must know this one."""
        if self.is_default:  # its config answers without the download of its base model
            config = json.loads((Path(DEFAULT_PUNCTUATOR) / "config.json").read_bytes())
            return PunctuatorSettings.of(config).knows(language, words)
        settings = self.open().settings
        return not language or not settings.languages or settings.knows(language, [])


class Punctuating:
    def __init__(self, choice: PunctuatorChoice | None) -> None:
        self._choice, self._language = choice, None
        self._unjudged: list[TimedWord] = []
        self._session: PunctuationSession | None = None

    def feed(self, words: Sequence[TimedWord], language: str | None) -> list[TimedWord]:
        """Takes a piece's words. A piece with none is a long pause, which no word waits out."""
        self._language = language
        if any(_CLOSING_MARK.search(word.text) for word in words):
            self._choice = None
        self._unjudged += words
        if words and self._choice and not self._session and len(self._unjudged) < _WORDS_TO_JUDGE:
            return []
        return self._pass_on(flushes=not words)

    def close(self) -> list[TimedWord]:
        return self._pass_on(flushes=False) + (_timed(self._session.close()) if self._session else [])

    def _pass_on(self, flushes: bool) -> list[TimedWord]:
        words, self._unjudged = self._unjudged, []
        if self._choice is None:
            session, self._session = self._session, None
            return (_timed(session.flush()) if session else []) + words
        if self._session is None:
            if not words or not self._choice.suits(self._language, [word.text for word in words]):
                return words
            self._session = self._choice.open().session()
        for word in words:
            self._session.take({"text": word.text, "timed": word})
        return _timed(self._session.flush() if flushes else self._session.feed(""))


def _timed(items: Sequence[Any]) -> list[TimedWord]:
    return [replace(item["timed"], text=item["text"]) for item in items]
