"""One stream of words: what waits for a decision, and what is final."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from warraq_core.errors import InputError
from warraq_core.languages.marks import MarkSet
from warraq_core.languages.scripts import foreign_script
from warraq_core.punctuation.settings import PunctuatorSettings
from warraq_core.punctuation.words import Word, WordReader, tokens, with_mark

logger = logging.getLogger(__name__)


class Stream:
    """A decider sets each waiting word's `mark` and `case` and settles it, and keeps what it needs in `memory`."""

    def __init__(self, settings: PunctuatorSettings, lookahead: int | None = None, keep_case: bool = False) -> None:
        lookahead = settings.lookahead if lookahead is None else lookahead
        if not 0 <= lookahead <= settings.max_lookahead:
            raise InputError(f"this model's lookahead is from 0 to {settings.max_lookahead}, not {lookahead}")
        self.settings, self.keep_case = settings, keep_case
        self.lookahead: int = lookahead
        self.marks = MarkSet(settings.marks)
        self.waiting: deque[Word] = deque()
        """The words that the model reads and has not decided."""
        self.draining = False
        """Whether those are to be decided now, with whatever lookahead there is."""
        self.starts_sentence = True
        self.memory: Any = None
        self.unknown_scripts: set[str] = set()
        self._reader = WordReader(self.marks, settings.is_tagger and lookahead >= 2)
        self._unreleased: deque[Word] = deque()
        self._starts_line = True

    def push(self, text: str, source: Any = None) -> list[Word]:
        """Adds whole words."""
        words = [self.add(match[0], starts_line, source) for match, starts_line in tokens(text, after_break=False)]
        self._starts_line |= "\n" in text[len(text.rstrip()) :]
        return words

    def add(self, token: str, starts_line: bool, source: Any) -> Word:
        word = self._reader.read(token, starts_line or self._starts_line)
        self._starts_line, word.source = False, source
        if name := foreign_script(word.core, self.settings.scripts):
            self.unknown_scripts.add(name)
            word.core, self._reader.previous = "", None
        if word.core:
            self.waiting.append(word)
        else:
            word.final_text = word.text
        self._unreleased.append(word)
        return word

    def hold(self, source: Any) -> list[Word]:
        """Keeps the place of an item that has no words."""
        self._unreleased.append(Word("", final_text="", source=source))
        return [self._unreleased[-1]]

    def close(self) -> None:
        """The end of the stream is the end of a sentence."""
        self.draining = True
        if self.waiting and self.waiting[-1] is self._reader.previous:
            self.waiting[-1].closes_turn = True

    def allowed_marks(self, word: Word) -> Sequence[int]:
        if word.typed:
            return [word.mark]
        # Without lookahead a word is final before the end of its turn is known, however the text arrives.
        if word.closes_turn and (self.lookahead or (self.draining and len(self.waiting) == 1)):
            return self.marks.endings
        return range(len(self.marks))

    def settle(self) -> None:
        """Makes the first waiting word final."""
        word = self.waiting.popleft()
        text = word.text if self.keep_case else word.cased(self.starts_sentence, self.settings.spellings)
        word.final_text = with_mark(text, self.marks.spellings[word.mark]) if word.takes_mark else text
        self.starts_sentence = word.mark in self.marks.endings and word.typed not in (";", "؛", "...", "…")

    def release(self) -> Iterator[Word]:
        while self._unreleased and self._unreleased[0].final_text is not None:
            yield self._unreleased.popleft()


class Decider(Protocol):
    settings: PunctuatorSettings
    on_decision: Callable[[Word, np.ndarray], None] | None
    """For calibration: is given each word and the scores behind its decision."""

    def advance(self, streams: Sequence[Stream]) -> None:
        """Settles every waiting word that has its lookahead."""


def warn_of(scripts: set[str]) -> None:
    if scripts:
        logger.warning("This punctuator does not know %s script; those words are left as they are", ", ".join(scripts))


def text_of(item: Any) -> tuple[str, str | None]:
    """A streamed item's text, and the key that holds it if the item is a dict."""
    key = next((key for key in ("text", "word") if key in item), None) if isinstance(item, Mapping) else None
    text = item[key] if key else item
    if not isinstance(text, str):
        raise InputError(f"punctuation takes strings, or dicts with a 'text' or 'word' string, not {item!r:.60}")
    return text, key
