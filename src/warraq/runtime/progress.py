"""Progress bars on standard error, shown only on a terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from transformers.utils import logging

Item = TypeVar("Item")
_SECONDS_BEFORE_SHOWING = 2


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    yield from logging.tqdm_lib.tqdm(
        items, desc=description, total=total, delay=_SECONDS_BEFORE_SHOWING, leave=False, disable=not on_terminal()
    )


def on_terminal() -> bool:
    return sys.stderr.isatty()
