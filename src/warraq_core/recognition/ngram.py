"""A character n-gram model with Kneser-Ney smoothing, and the part of it that may be published.

Characters, not words: a few hours of transcripts hold too few of a language's words, and all of its spelling.
"""

import json
import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from warraq_core.recognition.shared_grams import count_holders, smoothing_tables
from warraq_core.runtime.model_files import NGRAM as FILE_NAME

_DISCOUNT = 0.85


class CharacterNgram:
    """An n-gram is one integer, with a digit a token and the latest token last.

    `weight` scales the log-probabilities in beam search, and `bonus` is added for each token.
    Its counts can give its sentences back, so only `public`, if it has one, is for others to see.
    """

    _prefix = ""

    def __init__(
        self, grams: np.ndarray, counts: np.ndarray, size: int, order: int, weight: float = 0.5, bonus: float = 1.0
    ) -> None:
        self.grams, self.counts = grams, counts
        self.size, self.order, self.weight, self.bonus = size, order, weight, bonus
        self.public: CharacterNgram | None = None
        self._probabilities = lru_cache(maxsize=200_000)(self._interpolate)
        self._prepare()

    def _prepare(self) -> None:
        self._tables = [(self.grams, self.counts)]
        for length in range(self.order - 1, 0, -1):
            self._tables.insert(0, np.unique(self._tables[0][0] % self.size**length, return_counts=True))

    @staticmethod
    def count(sentences: Iterable[Sequence[int]], size: int, delimiter: int, order: int = 8) -> "CharacterNgram":
        order = min(order, int(62 / math.log2(size)))
        # A sentence starts after a run of word delimiters, and ends with one.
        parts = (np.array([delimiter] * (order - 1) + [*sentence, delimiter]) for sentence in sentences)
        digits = size ** np.arange(order)
        grams = [np.convolve(part, digits, "valid") for part in parts]
        model = CharacterNgram(*np.unique(np.concatenate(grams), return_counts=True), size=size, order=order)
        model.public = PublicNgram(*count_holders(grams, size, order), size=size, order=order)
        return model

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
        tokens = grams[seen] % self.size
        mass = shorter * _DISCOUNT * len(tokens) + self._uncounted(shorter, tokens, length, seen.start)
        mass[tokens] += counts[seen] - _DISCOUNT
        return mass / mass.sum()

    def _uncounted(self, shorter: np.ndarray, tokens: np.ndarray, length: int, row: int) -> np.ndarray | float:
        """The mass of the tokens that followed a context and are not in the table."""
        return 0.0

    def to_bytes(self) -> bytes:
        tensors: dict[str, np.ndarray] = {}
        metadata = {}
        for model in filter(None, {self, self.public}):
            tensors |= {f"{model._prefix}grams": model.grams, f"{model._prefix}counts": model.counts}
            settings = {"size": model.size, "order": model.order, "weight": model.weight, "bonus": model.bonus}
            metadata[f"{model._prefix}settings"] = json.dumps(settings)
        return save(tensors, metadata)

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).write_bytes(self.to_bytes())

    @staticmethod
    def load(path: Path) -> "CharacterNgram":
        with safe_open(path, "np") as file:
            whole, *public = (
                kind(*(file.get_tensor(kind._prefix + name) for name in ("grams", "counts")), **json.loads(settings))
                for kind in (CharacterNgram, PublicNgram)
                if (settings := file.metadata().get(f"{kind._prefix}settings"))
            )
        whole.public = public[0] if public else whole.public
        return whole


class PublicNgram(CharacterNgram):
    """Holds only the runs of characters that many transcripts share, and for each roughly how many do."""

    _prefix = "public_"

    def _prepare(self) -> None:
        self.public = self
        self._tables, self._left_out = smoothing_tables(self.grams, self.counts, self.size, self.order)

    def _uncounted(self, shorter: np.ndarray, tokens: np.ndarray, length: int, row: int) -> np.ndarray | float:
        others = shorter.copy()
        others[tokens] = 0
        return others * (self._left_out[length][row] / others.sum()) if others.any() else 0.0
