"""Training windows for a window tagger, drawn from many languages and encoded as they are needed."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from warraq.punctuation.arguments import PunctuationTrainingArguments
from warraq.training.examples import Examples
from warraq.training.padding import IGNORED
from warraq_core.languages.casing import PARTS, Shape, shapes_of
from warraq_core.languages.identification import plain_words
from warraq_core.languages.marks import NOTHING, MarkSet
from warraq_core.languages.splitting import is_unspaced
from warraq_core.punctuation.encoding import WindowEncoder, fitting
from warraq_core.punctuation.words import Word, read_reference

# As shares of `context_tokens`. Windows of a few exact sizes make batches with next to no padding.
_SIZES = (0.25, 0.375, 0.5, 0.625, 0.75, 1.0)
_SAMPLED_CHARACTERS = 6000
# Khmer and Burmese put spaces between phrases, and a recogniser may not.
_SPACELESS_SHARE = 0.3


class WindowExamples(Examples):
    """A window starts at any word, so that its edges say nothing about where sentences end."""

    def __init__(self, texts: Mapping[str | None, str], model: Any, args: PunctuationTrainingArguments) -> None:
        self.texts = texts = {language: text for language, text in texts.items() if plain_words(text[:10_000])}
        self.hint_share = args.hint_share
        self.encoder: WindowEncoder = model.encoder
        self.marks = {language: MarkSet(model.config.marks, language) for language in texts}
        self.token_width = {language: self._characters_a_token(language) for language in texts}
        tokens = np.array([len(text) / self.token_width[language] for language, text in texts.items()])
        shares = tokens**args.language_balance * [args.language_weights.get(each or "", 1) for each in texts]
        sizes = [round(share * model.config.context_tokens) for share in _SIZES]
        generator = random.Random(args.seed)
        self.windows = [
            window
            for language, share in zip(texts, shares / shares.sum(), strict=True)
            for window in self._drawn(language, share * tokens.sum(), sizes, generator)
        ]
        self.lengths = [size for _, _, size in self.windows]

    def _characters_a_token(self, language: str | None) -> float:
        text, marks = self.texts[language], self.marks[language]
        step = max(_SAMPLED_CHARACTERS // 10, len(text) // 10)
        sample = " ".join(text[start : start + _SAMPLED_CHARACTERS // 10] for start in range(0, len(text), step))
        units = self.encoder.units(read_reference(sample, marks), marks)
        return len(sample) / max(1, sum(len(unit.ids) for unit in units))

    def _drawn(
        self, language: str | None, tokens: float, sizes: Sequence[int], generator: random.Random
    ) -> list[tuple[str | None, int, int]]:
        """No text is drawn twice until all has been drawn once."""
        windows = []
        while tokens > 0:
            tiles, start = [], 0
            while start < len(self.texts[language]):
                tiles.append((language, start, size := generator.choice(sizes)))
                start += max(1, round((size - 2) * self.token_width[language]))
            generator.shuffle(tiles)
            while tiles and tokens > 0:
                windows.append(tiles.pop())
                tokens -= windows[-1][2] - 2
        return windows

    def __getitem__(self, index: int) -> dict[str, Any]:
        language, start, size = self.windows[index]
        generator = random.Random(int(torch.randint(2**31, ())))
        text, marks, span = self.texts[language], self.marks[language], round(size * self.token_width[language])
        # Each epoch cuts elsewhere. The words before the window tell whether it starts a sentence.
        start = max(0, min(start + generator.randint(-span // 8, span // 8), len(text) - span))
        words = read_reference(text[start : start + 2 * span], marks) or [Word("0", "0")]  # a stretch of signs alone
        skipped = 2 if start and len(words) > 4 else 0
        labels = word_labels(words, marks)[skipped:]
        words = words[skipped:]
        shown = generator.random() if generator.random() < self.hint_share else 0
        spaceless = generator.random() < _SPACELESS_SHARE
        for number, word in enumerate(words):
            word.attached |= spaceless and is_unspaced(word.core)
            if word.mark and generator.random() < shown:
                word.typed, labels[number, 0] = marks.spellings[word.mark], IGNORED
            else:
                word.typed = ""
        units = self.encoder.units(words, marks)
        units = units[: fitting(units, size)]
        return self.encoder.window(units) | {"labels": labels[[unit.word for unit in units]]}


def word_labels(words: Sequence[Word], marks: MarkSet) -> np.ndarray:
    """For each word its mark, whether it opens a question, and the shapes of its parts."""
    is_cased = any(word.case for word in words)
    for word, following in pairwise(words):
        is_initial = len(word.core) == 1 and word.case and word.core != "i"
        if word.typed == "." and word.mark == marks.period and is_cased and (is_initial or following.text[0].islower()):
            word.mark = NOTHING  # an abbreviation or an ordinal
    labels = np.full((len(words), 2 + PARTS), IGNORED, dtype=np.int64)
    finished = max((number for number, word in enumerate(words) if word.mark in marks.endings), default=-1)
    for number, word in enumerate(words):
        labels[number, :2] = word.mark, word.asks if number <= finished else IGNORED
        shapes = shapes_of(word.spelled, marks.language) if is_cased else []
        # The capital that starts a sentence or a quotation says nothing about the word.
        opens = number == 0 or words[number - 1].mark in marks.endings or ":" in words[number - 1].typed
        for part, shape in enumerate(shapes):
            if shape is not None and not (opens and part == 0 and shape == Shape.CAPITAL):
                labels[number, 2 + part] = shape
    return labels


def cut_windows(words: Sequence[Word], encoder: WindowEncoder, marks: MarkSet, size: int) -> Iterator[dict[str, Any]]:
    """All the words, with no hints."""
    labels = word_labels(words, marks)
    for word in words:
        word.typed = ""
    units, start = encoder.units(words, marks), 0
    while start < len(units):
        window = units[start : start + fitting(units[start : start + size], size)]
        yield encoder.window(window) | {"labels": labels[[unit.word for unit in window]]}
        start += len(window)
