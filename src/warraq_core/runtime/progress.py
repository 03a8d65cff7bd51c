"""Progress bars on standard error, shown only on a terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

Item = TypeVar("Item")
_SECONDS_BEFORE_SHOWING = 2


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    yield from bar(iterable=items, desc=description, total=total) if on_terminal() and total != 1 else items


def bar(**options: Any) -> Any:
    from tqdm.auto import tqdm

    return tqdm(delay=_SECONDS_BEFORE_SHOWING, leave=False, disable=not on_terminal(), **options)


def on_terminal() -> bool:
    return sys.stderr.isatty()
