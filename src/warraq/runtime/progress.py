"""Progress bars on standard error, shown only on a terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
from tqdm.auto import tqdm

from warraq.audio.decoding import SAMPLE_RATE, stated_seconds

Item = TypeVar("Item")
_SECONDS_BEFORE_SHOWING = 2


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    yield from _bar(iterable=items, desc=description, total=total)


def audio_progress(blocks: Iterable[np.ndarray], source: Any, description: str) -> Iterator[np.ndarray]:
    """Counts the seconds of a recording as its blocks are read."""
    total = stated_seconds(source) if on_terminal() else None
    shape = "{l_bar}{bar}| {n:.0f}/{total:.0f} s [{elapsed}<{remaining}]" if total else "{desc}: {n:.0f} s [{elapsed}]"
    with _bar(desc=description, total=total, bar_format=shape) as bar:
        for block in blocks:
            yield block
            bar.update(min(len(block) / SAMPLE_RATE, total - bar.n) if total else len(block) / SAMPLE_RATE)


def _bar(**options: Any) -> Any:
    return tqdm(delay=_SECONDS_BEFORE_SHOWING, leave=False, disable=not on_terminal(), **options)


def on_terminal() -> bool:
    return sys.stderr.isatty()
