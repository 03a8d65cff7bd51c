"""One forward pass of a causal model over many streams, each with its own key-value cache and its own mask."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from tokenizers import Tokenizer

from warraq_core.runtime.batching import pad, sorted_batches
from warraq_core.runtime.runner import Runner

_HIDDEN = np.float32(-1e9)
_TOKENS_AT_ONCE = 1024
_LONGEST_WORD = 12


class WordTokens:
    """Tokenizes each word alone, so that its tokens never depend on how the text arrived."""

    def __init__(self, backend: Tokenizer, start: int) -> None:
        self.backend, self.start = backend, start
        self.of_piece = lru_cache(maxsize=100_000)(self._encode)

    @classmethod
    def of(cls, tokenizer: Any) -> Self:
        starts = (tokenizer.cls_token_id, tokenizer.bos_token_id, tokenizer.eos_token_id)
        return cls(tokenizer.backend_tokenizer, next(token for token in starts if token is not None))

    def of_word(self, word: str) -> tuple[int, ...]:
        return self.of_piece(f" {word}")

    def _encode(self, piece: str) -> tuple[int, ...]:
        ids = self.backend.encode(piece[:200], add_special_tokens=False).ids
        return tuple(ids[:_LONGEST_WORD]) or (self.start,)


@dataclass
class Job:
    """New tokens for one stream. They form a tree: each follows its parent, and -1 is the end of `past`."""

    past: np.ndarray | None
    tokens: Sequence[int]
    asked: Sequence[int]
    """The tokens whose readout is wanted."""
    parents: Sequence[int] | None = None
    targets: Sequence[Sequence[int]] | None = None
    """For a language model, the tokens to score after each token asked."""

    @property
    def seen(self) -> int:
        return 0 if self.past is None else self.past.shape[3]

    def visibility(self) -> np.ndarray:
        if self.parents is None:
            return np.tri(len(self.tokens), dtype=bool)
        visible = np.eye(len(self.tokens), dtype=bool)
        for token, parent in enumerate(self.parents):
            if parent >= 0:
                visible[token] |= visible[parent]
        return visible


def extended(past: np.ndarray | None, added: np.ndarray) -> np.ndarray:
    return added.copy() if past is None else np.concatenate([past, added], axis=3)


class Decoder:
    """`step` runs a `CachedStep`. `shape` is that of its cache: layers, 2, heads, and the size of a head."""

    def __init__(self, step: Runner, shape: Sequence[int]) -> None:
        self.step, self.shape = step, shape

    def run(self, jobs: Sequence[Job]) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each job, the readouts that it asked for, and the keys and values of its new tokens."""
        results: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for batch in sorted_batches([len(job.tokens) + job.seen // 8 for job in jobs], _TOKENS_AT_ONCE):
            readouts, added = self.step(*step_inputs([jobs[index] for index in batch], self.shape))
            start = 0
            for row, index in enumerate(batch):
                end = start + len(jobs[index].asked)
                results[index] = readouts[start:end], added[:, :, row, :, : len(jobs[index].tokens)]
                start = end
        return [results[index] for index in range(len(jobs))]


def step_inputs(jobs: Sequence[Job], shape: Sequence[int]) -> tuple[np.ndarray, ...]:
    ids = pad([np.array(job.tokens, dtype=np.int64) for job in jobs])
    width, seen = ids.shape[1], max(job.seen for job in jobs)
    layers, pair, heads, size = shape
    if len(jobs) == 1 and jobs[0].past is not None:
        past = jobs[0].past[:, :, None]
    else:
        past = np.zeros((layers, pair, len(jobs), heads, seen, size), dtype=np.float32)
    mask = np.full((len(jobs), 1, width, seen + width), _HIDDEN)
    positions = np.zeros_like(ids)
    for row, job in enumerate(jobs):
        visible, count = job.visibility(), len(job.tokens)
        mask[row, 0, :, : job.seen] = 0
        mask[row, 0, :count, seen : seen + count][visible] = 0
        positions[row, :count] = job.seen + visible.sum(1) - 1
        if len(jobs) > 1 and job.past is not None:
            past[:, :, row, :, : job.seen] = job.past
    asked = [np.array([row * width + place for row, job in enumerate(jobs) for place in job.asked], dtype=np.int64)]
    if jobs[0].targets is not None:
        asked.append(np.array([row for job in jobs for row in job.targets or ()], dtype=np.int64))
    return ids, positions, mask, past.reshape(layers * pair, *past.shape[2:]), *asked
