"""Each word's state in a pretrained text encoder. It reads the tokens, so how a text was typed changes nothing."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
from tokenizers import Tokenizer

from warraq_core.diacritization import script
from warraq_core.runtime.batching import length_mask, pad, sorted_batches
from warraq_core.runtime.runner import Runner

_SEPARATORS = {script.DIGIT: " 10", script.BRACKET: ' "', script.COMMA: "،", script.COLON: ":", script.STOP: "."}
_LONGEST_WORD, _LONGEST_RUN, _PIECES_AT_ONCE = 12, 256, 384

Word = tuple[list[int], list[int]]
"""The encoder's pieces of a word, and those of the separator after it."""


class ContextReader:
    def __init__(self, tokenizer: Tokenizer, encoder: Runner) -> None:
        self.tokenizer, self.encoder = tokenizer, encoder
        self._start, *_, self._end = tokenizer.encode("").ids
        self._word = lru_cache(maxsize=100_000)(self._encode_word)

    def __call__(self, ids: np.ndarray) -> np.ndarray:
        """For a padded batch of tokens, an array of shape (rows, words, width)."""
        rows = [row[row != script.PAD].astype(np.uint8).tobytes() for row in ids]
        distinct = list(dict.fromkeys(rows))
        states = dict(zip(distinct, self.read(distinct), strict=True))
        return pad([states[row] for row in rows])

    def read(self, lines: Sequence[bytes]) -> list[np.ndarray]:
        """A row for each word of each line, which is given as its tokens' ids."""
        runs = [(number, run) for number, line in enumerate(lines) for run in self._runs(line)]
        pieces = [np.array([self._start, *chain.from_iterable(chain(*run)), self._end]) for _, run in runs]
        means: dict[int, np.ndarray] = {}
        for batch in sorted_batches(list(map(len, pieces)), _PIECES_AT_ONCE):
            chosen = [pieces[index] for index in batch]
            states = self.encoder(pad(chosen), length_mask(list(map(len, chosen))).astype(np.int64))[0]
            means |= {index: _word_means(runs[index][1], row) for index, row in zip(batch, states, strict=True)}
        by_line: list[list[np.ndarray]] = [[] for _ in lines]
        for index, (number, _) in enumerate(runs):
            by_line[number].append(means[index])
        return list(map(np.concatenate, by_line))

    def _runs(self, line: bytes) -> Iterator[list[Word]]:
        """The line's words, in runs of like length that the encoder has room for."""
        ends = np.flatnonzero(~script.is_letter(np.frombuffer(line[:-1], np.uint8))) + 1
        words = [self._word(line[start:end]) for start, end in pairwise([0, *ends.tolist(), len(line)])]
        totals = np.cumsum([len(own) + len(after) for own, after in words])
        count = -(-totals[-1] // _LONGEST_RUN)
        cuts = np.searchsorted(totals, np.arange(1, count) * totals[-1] / count).tolist()
        return (words[start:end] for start, end in pairwise([0, *cuts, len(words)]))

    def _encode_word(self, ids: bytes) -> Word:
        letters = "".join(script.LETTERS[token - script.FIRST_LETTER] for token in ids if token >= script.FIRST_LETTER)
        own = self.tokenizer.encode(f" {letters}", add_special_tokens=False)
        separator = _SEPARATORS.get(ids[-1], "") if ids else ""
        whole = self.tokenizer.encode(f" {letters}{separator}", add_special_tokens=False) if separator else own
        return own.ids[:_LONGEST_WORD] or [self._start], whole.ids[len(own.ids) :]


def _word_means(words: Sequence[Word], states: np.ndarray) -> np.ndarray:
    counts = np.array([(len(own), len(after)) for own, after in words])
    bounds = np.append(0, counts.cumsum()[:-1]) + 1
    return np.add.reduceat(states, bounds)[::2] / counts[:, :1].astype(np.float32)
