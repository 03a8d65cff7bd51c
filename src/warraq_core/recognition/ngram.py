"""A character n-gram model with Kneser-Ney smoothing.

Characters, not words: a few hours of transcripts hold too few of a language's words, and all of its spelling.
"""

import json
import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

FILE_NAME = "language_model.safetensors"
_DISCOUNT = 0.85


class CharacterNgram:
    """An n-gram is one integer, with a digit a token and the latest token last.

    `weight` scales the log-probabilities in beam search, and `bonus` is added for each token.
    """

    def __init__(
        self, grams: np.ndarray, counts: np.ndarray, size: int, order: int, weight: float = 0.5, bonus: float = 1.0
    ) -> None:
        self.size, self.order, self.weight, self.bonus = size, order, weight, bonus
        self._tables = [(grams, counts)]
        for length in range(order - 1, 0, -1):
            self._tables.insert(0, np.unique(self._tables[0][0] % size**length, return_counts=True))
        self._probabilities = lru_cache(maxsize=200_000)(self._interpolate)

    @classmethod
    def count(cls, sentences: Iterable[Sequence[int]], size: int, delimiter: int, order: int = 8) -> Self:
        order = min(order, int(62 / math.log2(size)))
        # A sentence starts after a run of word delimiters, and ends with one.
        parts = [np.array([delimiter] * (order - 1) + [*sentence, delimiter]) for sentence in sentences]
        digits = size ** np.arange(order)
        grams = np.concatenate([np.convolve(part, digits, "valid") for part in parts])
        return cls(*np.unique(grams, return_counts=True), size=size, order=order)

    def extend(self, context: int, token: int) -> int:
        return (context * self.size + token) % self.size ** (self.order - 1)

    def start(self, delimiter: int) -> int:
        return delimiter * sum(self.size**place for place in range(self.order - 1))

    def probabilities(self, context: int) -> np.ndarray:
        """Of each next token."""
        return self._probabilities(context, self.order - 1)

    def _interpolate(self, context: int, length: int) -> np.ndarray:
        shorter = self._probabilities(context % self.size ** (length - 1), length - 1) if length else None
        shorter = np.full(self.size, 1 / self.size) if shorter is None else shorter
        grams, counts = self._tables[length]
        seen = slice(*grams.searchsorted((context * self.size, (context + 1) * self.size)))
        if seen.start == seen.stop:
            return shorter
        mass = shorter * _DISCOUNT * (seen.stop - seen.start)
        mass[grams[seen] % self.size] += counts[seen] - _DISCOUNT
        return mass / counts[seen].sum()

    def save(self, folder: Path) -> None:
        settings = {"size": self.size, "order": self.order, "weight": self.weight, "bonus": self.bonus}
        grams, counts = self._tables[-1]
        save_file({"grams": grams, "counts": counts}, folder / FILE_NAME, {"settings": json.dumps(settings)})

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, "np") as file:
            return cls(file.get_tensor("grams"), file.get_tensor("counts"), **json.loads(file.metadata()["settings"]))
