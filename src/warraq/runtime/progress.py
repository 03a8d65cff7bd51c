"""Progress bars on standard error, shown only on a terminal."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from warraq.audio.decoding import SAMPLE_RATE, stated_seconds

Item = TypeVar("Item")
_SECONDS_BEFORE_SHOWING = 2


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    yield from _bar(iterable=items, desc=description, total=total) if on_terminal() and total != 1 else items


def audio_progress(blocks: Iterable[np.ndarray], source: Any, description: str) -> Iterator[np.ndarray]:
    """Counts the seconds of a recording as its blocks are read."""
    total = stated_seconds(source) if on_terminal() else None
    shape = "{l_bar}{bar}| {n:.0f}/{total:.0f} s [{elapsed}<{remaining}]" if total else "{desc}: {n:.0f} s [{elapsed}]"
    with _bar(desc=description, total=total, bar_format=shape) as bar:
        for block in blocks:
            yield block
            bar.update(min(len(block) / SAMPLE_RATE, total - bar.n) if total else len(block) / SAMPLE_RATE)


def _bar(**options: Any) -> Any:
    from tqdm.auto import tqdm

    return tqdm(delay=_SECONDS_BEFORE_SHOWING, leave=False, disable=not on_terminal(), **options)


@contextmanager
def without_bars() -> Iterator[None]:
    """Hides transformers' bars for reading and writing weights, which it would draw into a log file too."""
    from transformers.utils import logging

    previous = logging.set_tqdm_hook(lambda make, args, options: make(*args, **options | {"disable": True}))
    try:
        yield
    finally:
        logging.set_tqdm_hook(previous)


def on_terminal() -> bool:
    return sys.stderr.isatty()
