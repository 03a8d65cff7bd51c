"""Writes decided words with their capitals, and with each language's own marks."""

import math
from collections import Counter
from collections.abc import Sequence

from warraq_core.languages.marks import MarkSet
from warraq_core.languages.scripts import script_of
from warraq_core.languages.writing import Writing, with_asking_sign, writing_of
from warraq_core.punctuation.settings import PunctuatorSettings
from warraq_core.punctuation.words import Word

_WEAK_ENDINGS = (";", "؛", "；", "...", "…")
# So that a Latin name at the start of a sentence does not bring its own marks.
_VOTES_OF_THE_LAST_SENTENCE = 3
_LONGEST_QUESTION = 60


class Writer:
    """Where a question has a sign before its end, as Spanish has ¿, a sentence is held until its end or a commit."""

    def __init__(self, settings: PunctuatorSettings, marks: MarkSet, keep_case: bool) -> None:
        self.settings, self.marks, self.keep_case = settings, marks, keep_case
        self.starts_sentence = self.adds_spaces = True
        self._scripts: Counter[str | None] = Counter()
        self._held: list[Word] = []
        self._sign = ""
        self._has_asked = False

    def fitting(self, labels: Sequence[int]) -> Sequence[int]:
        """A question that has been opened does not end in a full stop."""
        is_open = self._has_asked and self.marks.question is not None
        return [label for label in labels if label != self.marks.period] if is_open else labels

    def write(self, word: Word, language: str | None) -> None:
        text = word.text if self.keep_case else word.cased(self.starts_sentence, self.settings.spellings, language)
        mark = self.marks.spellings[word.mark]
        if self.settings.writes_local_marks:
            writing = self._writing(word, language)
            mark, self._sign = ("", writing.comma, writing.period, writing.question)[word.mark], writing.asking
            mark = mark if self.adds_spaces else mark.strip()
        word.final_text = text + mark if word.takes_mark else text
        if self._sign:
            self._has_asked |= self._sign in text
            self._held.append(word)
        ends = word.mark in self.marks.endings
        if ends:
            if word.mark == self.marks.question and word.takes_mark:
                self._ask(-math.inf)
            self._held, self._has_asked = [], False
            script = self._script
            self._scripts = Counter({script: _VOTES_OF_THE_LAST_SENTENCE} if script != "Latin" else {})
        elif len(self._held) >= _LONGEST_QUESTION:
            self.commit()
        self.starts_sentence = ends and (word.typed not in _WEAK_ENDINGS or word.mark == self.marks.question)

    def commit(self) -> None:
        """Lets the held words go before their sentence has ended, with the sign only if a question is likely."""
        self._ask(0.0)
        self._held = []

    def holds(self, word: Word) -> bool:
        return bool(self._held) and word is self._held[0]

    def _ask(self, least_odds: float) -> None:
        # Spanish opens a question at the start of a clause.
        places = [
            word
            for place, word in enumerate(self._held)
            if self._sign != "¿" or place == 0 or self._held[place - 1].mark
        ]
        if places and not self._has_asked and (word := max(places, key=lambda each: each.asking)).asking > least_odds:
            word.final_text, self._has_asked = with_asking_sign(word.final_text or "", self._sign), True

    def _writing(self, word: Word, language: str | None) -> Writing:
        if script := script_of(word.core):
            self._scripts["Han" if script in ("Hiragana", "Katakana") else script] += 1
        return writing_of(language, self._script)

    @property
    def _script(self) -> str | None:
        return max(filter(None, self._scripts), key=self._scripts.__getitem__, default=None)
