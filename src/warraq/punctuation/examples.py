"""Turns punctuated text into training windows, and notes what else the text teaches."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from warraq.punctuation.config import PunctuatorConfig
from warraq.training.examples import Examples
from warraq_core.errors import InputError
from warraq_core.languages.marks import Case, MarkSet, set_case
from warraq_core.languages.scripts import main_scripts
from warraq_core.punctuation.decoder import WordTokens
from warraq_core.punctuation.words import Word, read_reference
from warraq_core.runtime.batching import groups

IGNORED = -100
_LINES_AT_ONCE = 2000


class PunctuationExamples(Examples):
    """Lines are joined, so that a window's edges say nothing about where sentences end."""

    def __init__(self, texts: Iterable[str], config: PunctuatorConfig, tokenizer: Any, hint_share: float) -> None:
        self.config, self.marks, self.tokens = config, MarkSet(config.marks), WordTokens.of(tokenizer)
        self.settings, self.hint_share = config.settings(), hint_share
        self.windows: list[dict[str, np.ndarray]] = []
        self.forms: Counter[str] = Counter()
        for lines in groups(texts, _LINES_AT_ONCE):
            words = read_reference("\n".join(lines), self.marks)
            self.forms.update(word.spelled for word in words)
            self.windows += self._windows(words)
        if not any(window["marks"].any() for window in self.windows):
            raise InputError(f"the training text has none of the marks {' '.join(config.marks)}; see --marks")
        self.lengths = [len(window["input_ids"]) for window in self.windows]

    def __getitem__(self, index: int) -> dict[str, Any]:
        return self.windows[index]

    def scripts(self) -> list[str]:
        return main_scripts(self.forms)

    def common_words(self) -> list[str]:
        """Words of one letter are left out: too many languages share them."""
        return [word for word, _ in self._caseless_counts().most_common(60) if len(word) > 1]

    def _caseless_counts(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for form, count in self.forms.items():
            totals[form.lower()] += count
        return totals

    def mixed_case_spellings(self, most: int = 300) -> dict[str, str]:
        """Words that are nearly always written in a way that no plain casing gives."""
        totals = self._caseless_counts()
        odd = (
            form
            for form, count in self.forms.most_common()
            if count >= max(3, 0.7 * totals[form.lower()])
            and form.isalpha()
            and all(form != set_case(form, case) for case in Case)
        )
        return {form.lower(): form for form, _ in zip(odd, range(most), strict=False)}

    def _windows(self, words: Sequence[Word]) -> Iterator[dict[str, np.ndarray]]:
        generator = random.Random(len(self.windows))
        for_scorer = not self.config.is_tagger
        start = 0
        while start < len(words):
            shown = generator.random() if generator.random() < self.hint_share else 0
            ids, ends, marks, cases = [self.tokens.start], [], [], []
            while start < len(words) and len(ids) < self.config.context_tokens - 4:
                word = words[start]
                starts_sentence = start == 0 or words[start - 1].mark in self.marks.endings
                ids += self.tokens.of_word(
                    self.settings.as_scored(word.core, starts_sentence) if for_scorer else word.core
                )
                ends.append(len(ids) - 1)
                marks.append(word.mark)
                # A sentence's first capital says nothing about the word.
                cases.append(IGNORED if starts_sentence and word.case == Case.CAPITAL else word.case)
                if word.mark and (for_scorer or generator.random() < shown):
                    ids += self.tokens.of_piece(self.marks.spellings[word.mark])
                start += 1
            window = {"input_ids": ids, "word_ends": ends, "marks": marks, "cases": cases}
            yield {name: np.array(values, dtype=np.int32) for name, values in window.items()}
