"""One stream of words: what waits for a decision, and what is final."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal, Protocol

import numpy as np

from warraq_core.documents.document import Passage
from warraq_core.errors import InputError
from warraq_core.languages.identification import LanguageFollower
from warraq_core.languages.marks import NOTHING, MarkSet
from warraq_core.languages.scripts import foreign_script
from warraq_core.languages.spoken_numbers import number_grammar
from warraq_core.punctuation.pauses import Rhythm, Timing, evidence
from warraq_core.punctuation.settings import PunctuatorSettings
from warraq_core.punctuation.words import Word, WordReader, tokens
from warraq_core.punctuation.writer import Writer

Pace = Literal["words", "pieces", "whole"]
"""What a tagger that reads both ways sees ahead: just the lookahead, all that has come, or a full window."""

_WORDS_AHEAD_FOR_LANGUAGE = 40


class Stream:
    """A decider gives each waiting word its mark and case and settles it, and keeps what it needs in `memory`."""

    def __init__(
        self,
        settings: PunctuatorSettings,
        lookahead: int | None = None,
        keep_case: bool = False,
        language: str | None = None,
        pace: Pace = "words",
        insists: bool = True,
    ) -> None:
        """A `language` that `insists` is punctuated even if the model has met neither it nor its script."""
        self.pace: Pace = pace if settings.reads_both_ways and lookahead is None else "words"
        lookahead = settings.lookahead if lookahead is None else lookahead
        if not 0 <= lookahead <= settings.max_lookahead:
            raise InputError(f"this model's lookahead is from 0 to {settings.max_lookahead}, not {lookahead}")
        self.settings = settings
        self.lookahead: int = lookahead
        self.follower = LanguageFollower(settings.finder, language)
        self.marks = MarkSet(settings.marks, self.follower.language)
        self.writer = Writer(settings, self.marks, keep_case)
        self.waiting: deque[Word] = deque()
        """The words that the model reads and has not decided."""
        self.draining = False
        """Whether those are to be decided now, with whatever lookahead there is."""
        self.memory: Any = None
        self.unknown_scripts: set[str] = set()
        self.unknown_languages: set[str] = set()
        self._insists = insists and language is not None
        self._reader = WordReader(self.marks, settings.is_tagger and lookahead >= 2)
        self._unreleased: deque[Word] = deque()
        self._starts_line = True
        self._rhythm = Rhythm()
        self._timed: tuple[Word, Timing] | None = None
        self._settled_core = ""

    def read(self, passage: Passage, source: Any = None) -> Iterator[Word]:
        """Adds whole words, each as it is yielded. With what comes `before` each, they make up the stripped text."""
        text, times, copied = passage.text, deque(passage.times), 0
        for token in tokens(text):
            word = self.add(text[token.start : token.end], token.starts_line, token.attached)
            word.before, word.source, copied = text[copied : token.start], source, token.end
            while times and times[0].end <= token.end:
                spoken = times.popleft()
                if word.core and len(said := text[spoken.start : spoken.end].split()) == 1:
                    self._note_timing(word, Timing.of(spoken.start_seconds, spoken.end_seconds, said[0]))
            if word.core and self._timed and self._timed[0] is not word and not (times and times[0].start < token.end):
                self._timed = None
            yield word
        self._starts_line |= "\n" in text[copied:]

    def add(self, token: str, starts_line: bool = False, attached: bool = False) -> Word:
        word = self._reader.read(token, starts_line or self._starts_line)
        self._starts_line, word.attached = False, attached
        if self.settings.scripts and not self._insists and (name := foreign_script(word.core, self.settings.scripts)):
            self.unknown_scripts.add(name)
            word.core, self._reader.previous = "", None
        if word.core:
            word.language = self.marks.language = self.follower.follow(word.core)
            self.waiting.append(word)
        else:
            word.final_text = word.text
        self._unreleased.append(word)
        return word

    def _note_timing(self, word: Word, timing: Timing | None) -> None:
        if self._timed and timing and self.lookahead:
            self._timed[0].pause = self._rhythm.pause(self._timed[1], timing)
        self._timed = (word, timing) if timing else None

    def note_silence(self, until: float) -> None:
        if self._timed:
            self._timed[0].pause = self._rhythm.silence(self._timed[1], until)

    def hold(self, source: Any) -> Word:
        """Keeps the place of an item that has no words."""
        self._unreleased.append(Word("", final_text="", source=source))
        return self._unreleased[-1]

    def close(self) -> None:
        """The end of the stream is the end of a sentence."""
        self.draining = True
        if self.waiting and self.waiting[-1] is self._reader.previous:
            self.waiting[-1].closes_turn = True

    @property
    def language(self) -> str | None:
        """That of the first waiting word, as judged from no more words than its decision waits for."""
        ahead = _WORDS_AHEAD_FOR_LANGUAGE if self.pace != "words" else self._words_in_view
        return self.waiting[min(ahead, len(self.waiting) - 1)].language

    @property
    def _words_in_view(self) -> int:
        return self.lookahead if self.settings.is_tagger else min(self.lookahead, 1)

    def allowed_marks(self, word: Word) -> Sequence[int]:
        """For the first waiting word."""
        if word.typed:
            return [word.mark]
        # Without lookahead a word is final before the end of its turn is known, however the text arrives.
        if word.closes_turn and (self.lookahead or (self.draining and len(self.waiting) == 1)):
            return self.writer.fitting(self.marks.endings)
        return [NOTHING] if self._is_inside_number(word) else self.writer.fitting(range(len(self.marks)))

    def _is_inside_number(self, word: Word) -> bool:
        language = self.language or next(iter(self.settings.languages), None)
        if language is None or (word.pause and word.pause.is_long):
            return False
        ahead = [each.core for each in islice(self.waiting, 1, 1 + min(2, self._words_in_view))]
        return number_grammar(language).joins(self._settled_core, word.core, *[*ahead, "", ""][:2])

    def decide(self, scores: list[float]) -> None:
        """Settles the first waiting word by a tagger's score for each mark, and by the pause after it."""
        word = self.waiting[0]
        if word.pause:
            comma, ending = evidence(word.pause)
            for label in range(1, len(scores)):
                scores[label] += ending if label in self.marks.endings else comma
        word.mark = max(self.allowed_marks(word), key=scores.__getitem__)
        self.settle()

    def settle(self) -> None:
        """Makes the first waiting word final."""
        language, word = self.language, self.waiting.popleft()
        self._settled_core = word.core
        if language is None or self._insists or self.settings.knows(language):
            self.writer.write(word, language)
        else:
            self.unknown_languages.add(language)
            word.final_text = word.text
        if self.pace == "words":
            self.writer.commit()

    def release(self) -> Iterator[Word]:
        if self.pace == "pieces" or self.draining:
            self.writer.commit()
        while self._unreleased and self._unreleased[0].final_text is not None:
            if self.writer.holds(self._unreleased[0]):
                return
            yield self._unreleased.popleft()


class Decider(Protocol):
    settings: PunctuatorSettings
    on_decision: Callable[[Word, np.ndarray], None] | None
    """For calibration: is given each word and the scores behind its decision."""

    def advance(self, streams: Sequence[Stream]) -> None:
        """Settles every waiting word that has its lookahead."""
