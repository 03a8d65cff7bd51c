"""One forward pass of a causal model over many streams, each with its own key-value cache and its own mask."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import nn
from transformers import DynamicCache

from warraq.runtime.batching import pad, sorted_batches
from warraq.runtime.engine import Engine
from warraq.runtime.precision import Precision

_HIDDEN = np.float32(-1e9)
_TOKENS_AT_ONCE = 1024
_LONGEST_WORD = 12


class WordTokens:
    """Tokenizes each word alone, so that its tokens never depend on how the text arrived."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        starts = (tokenizer.cls_token_id, tokenizer.bos_token_id, tokenizer.eos_token_id)
        self.start = next(token for token in starts if token is not None)
        self.of_piece = lru_cache(maxsize=100_000)(self._encode)

    def of_word(self, word: str) -> tuple[int, ...]:
        return self.of_piece(f" {word}")

    def _encode(self, piece: str) -> tuple[int, ...]:
        ids = self.tokenizer.backend_tokenizer.encode(piece[:200], add_special_tokens=False).ids
        return tuple(ids[:_LONGEST_WORD]) or (self.start,)


def run_backbone(
    backbone: nn.Module, ids: torch.Tensor, positions: torch.Tensor, mask: torch.Tensor, cache: Any = None
) -> torch.Tensor:
    """The last hidden states. `mask` is added to the attention scores, which makes even a BERT causal."""
    inputs = {"input_ids": ids, "position_ids": positions, "attention_mask": mask}
    return backbone(**inputs, cache=cache, use_cache=cache is not None).last_hidden_state


class CachedStep(nn.Module):
    """Runs new tokens after `past`, of shape (layers * 2, batch, heads, tokens, size), and applies `readout`."""

    def __init__(self, backbone: nn.Module, readout: nn.Module) -> None:
        super().__init__()
        self.backbone, self.readout = backbone, readout

    def forward(
        self, ids: torch.Tensor, positions: torch.Tensor, mask: torch.Tensor, past: torch.Tensor, *asked: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        parts = past.unbind(0)
        cache: Any = DynamicCache(list(zip(parts[::2], parts[1::2], strict=True)))
        states = run_backbone(self.backbone, ids, positions, mask, cache)
        seen = past.shape[3]
        added = [torch.stack([layer.keys[:, :, seen:], layer.values[:, :, seen:]]) for layer in cache.layers]
        places, *targets = asked
        return self.readout(states.flatten(0, 1)[places], *targets), torch.stack(added)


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
    def __init__(self, backbone: Any, readout: nn.Module, precision: Precision, scores_targets: bool = False) -> None:
        config = backbone.config
        heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
        size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        self._shape = (config.num_hidden_layers, 2, heads, size)
        past = np.zeros((*self._shape[:3], 3, size), dtype=np.float32)
        example = Job(past, [1] * 5, [1, 4], targets=[[1, 2], [1, 2]] if scores_targets else None)
        # A scorer adds up several log-probabilities, and int8's error in each costs it about a point of F1.
        self.engine = Engine(
            CachedStep(backbone, readout), precision, self._inputs([example, example]), quantize=not scores_targets
        )

    def run(self, jobs: Sequence[Job]) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each job, the readouts that it asked for, and the keys and values of its new tokens."""
        results: list[Any] = [None] * len(jobs)
        for batch in sorted_batches([len(job.tokens) + job.seen // 8 for job in jobs], _TOKENS_AT_ONCE):
            readouts, added = self.engine(*self._inputs([jobs[index] for index in batch]))
            start = 0
            for row, index in enumerate(batch):
                end = start + len(jobs[index].asked)
                results[index] = readouts[start:end], added[:, :, row, :, : len(jobs[index].tokens)]
                start = end
        return results

    def _inputs(self, jobs: Sequence[Job]) -> tuple[np.ndarray, ...]:
        ids = pad([np.array(job.tokens, dtype=np.int64) for job in jobs])
        width, seen = ids.shape[1], max(job.seen for job in jobs)
        layers, pair, heads, size = self._shape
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
