"""From examples to one batch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from warraq_core.errors import InputError

IGNORED = -100


def pad_batch(examples: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
    """Pads the end of every axis: with -100 where the name ends in "labels", and elsewhere with 0."""
    names = examples[0].keys()
    if odd := next((names ^ example.keys() for example in examples if example.keys() != names), None):
        raise InputError(f"only some rows of a batch have {min(odd)}; give every row the same columns")
    batch = {}
    for name in names:
        arrays = [np.asarray(example[name]) for example in examples]
        shape = map(max, zip(*(array.shape for array in arrays), strict=True))
        padded = np.full((len(arrays), *shape), IGNORED if name.endswith("labels") else 0, arrays[0].dtype)
        for row, array in enumerate(arrays):
            padded[row, ...][tuple(map(slice, array.shape))] = array
        batch[name] = torch.from_numpy(padded)
    return batch


def require_columns(rows: Sequence[Mapping[str, Any]], *names: str) -> None:
    """`Trainer` drops the columns that the model's `forward` does not name, before a collator sees them."""
    for name in names:
        if any(row.get(name) is None for row in rows):
            raise InputError(f"every row needs {name!r}, and TrainingArguments needs remove_unused_columns=False")
