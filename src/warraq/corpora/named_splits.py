"""Keeps files that are named for testing apart from those named for training."""

import logging
import re
from collections.abc import Collection

from warraq.corpora.rows import some_of
from warraq_core.errors import InputError

logger = logging.getLogger(__name__)

_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing", "tst", "eval", "evaluation"), "test"),
}


def split_of(name: str) -> str | None:
    """The last word of a path that names a split: `train` for `data/train-00001-of-00002.parquet`."""
    return next((_SPLITS[word] for word in reversed(re.findall(r"[a-z]+", name.lower())) if word in _SPLITS), None)


def one_split(names: Collection[str], where: object) -> list[str]:
    """All the names if they are of one split, and else those for training."""
    splits = {name: split_of(name) for name in names}
    if len(set(splits.values())) <= 1:
        return list(names)
    if "train" not in splits.values():
        raise InputError(f"{where} holds several splits ({some_of(names)}): name the one you mean")
    others = [name for name in names if splits[name] != "train"]
    logger.warning("%s: only the training split is read, not %s", where, some_of(others))
    return [name for name in names if splits[name] == "train"]
