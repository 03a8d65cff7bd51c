"""Users' rows, and the examples that a trainer makes of them."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch

from warraq.corpora.rows import Rows


class Examples(torch.utils.data.Dataset[dict[str, Any]]):
    """Rows that a trainer has prepared for its model."""

    lengths: Sequence[int] | Any

    def __len__(self) -> int:
        return len(self.lengths)


def column(rows: Rows, name: str) -> Iterable[Any]:
    """One column of a `datasets.Dataset` or of a list of dicts."""
    alone = rows.select_columns(name) if hasattr(rows, "select_columns") else rows
    return (row[name] for row in alone)
