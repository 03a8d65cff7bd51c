"""How several processes prepare their examples together, however long that takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from torch import distributed

_PATIENCE = timedelta(days=20)  # just within the 32-bit milliseconds of some backends


def own_share_first(count: int) -> list[int]:
    """Every number below `count`, from a start that differs by process.

    Processes that share a cache thus divide the encoding, and each finds the rest done.
    """
    start = count * distributed.get_rank() // distributed.get_world_size() if _has_peers() else 0
    return [*range(start, count), *range(start)]


@contextmanager
def finishing_together() -> Iterator[None]:
    """Waits for the slowest process in a group of its own, since `ddp_timeout` limits waits in the usual one."""
    group = distributed.new_group(timeout=_PATIENCE) if _has_peers() else None
    yield
    if isinstance(group, distributed.ProcessGroup):
        distributed.barrier(group)
        distributed.destroy_process_group(group)


def _has_peers() -> bool:
    return distributed.is_available() and distributed.is_initialized()
