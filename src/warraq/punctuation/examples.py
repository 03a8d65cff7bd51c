"""Training windows for the causal tagger and the scorer."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from warraq.punctuation.model import Punctuator
from warraq.training.examples import Examples
from warraq.training.padding import IGNORED
from warraq_core.languages.marks import Case, MarkSet
from warraq_core.punctuation.decoder import WordTokens
from warraq_core.punctuation.words import Word


class ListedExamples(Examples):
    def __init__(self, windows: Sequence[dict[str, Any]]) -> None:
        self.windows, self.lengths = windows, [len(window["input_ids"]) for window in windows]

    def __getitem__(self, index: int) -> dict[str, Any]:
        return self.windows[index]


def causal_windows(
    words: Sequence[Word], model: Punctuator, size: int, hint_share: float = 0
) -> Iterator[dict[str, np.ndarray]]:
    """They run on from one another, so that their edges say nothing about where sentences end."""
    settings, marks, tokens = model.config.settings(), MarkSet(model.config.marks), WordTokens.of(model.tokenizer)
    generator, for_scorer, start = random.Random(len(words)), not settings.is_tagger, 0
    while start < len(words):
        shown = generator.random() if generator.random() < hint_share else 0
        ids, ends, labels = [tokens.start], [], []
        while start < len(words) and len(ids) < size - 4:
            word = words[start]
            starts_sentence = start == 0 or words[start - 1].mark in marks.endings
            ids += tokens.of_word(settings.as_scored(word.core, starts_sentence) if for_scorer else word.core)
            ends.append(len(ids) - 1)
            # A sentence's first capital says nothing about the word.
            labels.append((word.mark, IGNORED if starts_sentence and word.case == Case.CAPITAL else word.case))
            if word.mark and (for_scorer or generator.random() < shown):
                ids += tokens.of_piece(marks.spellings[word.mark])
            start += 1
        window = (
            {"input_ids": ids, "labels": ids} if for_scorer else {"input_ids": ids, "word_ends": ends, "labels": labels}
        )
        yield {name: np.array(values, dtype=np.int64) for name, values in window.items()}
