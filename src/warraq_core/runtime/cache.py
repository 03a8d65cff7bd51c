"""The place for what can be rebuilt. An entry is a folder, filed under a hash, and is not removed while leased."""

import os
import re
import shutil
import sys
import time
import weakref
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import xxhash

from warraq_core.errors import InputError

Kind = Literal["engines", "features", "corpora"]
PARTIAL = ".partial-"

_GIGABYTES = 20
_STALE_SECONDS = 60 * 24 * 3600
# A writer makes its folder first, and leases it a moment later.
_GRACE_SECONDS = 60
_LEASE = "lease"
_ENTRY = re.compile(rf"[0-9a-f]{{32}}|{re.escape(PARTIAL)}")


def cache_folder(kind: Kind) -> Path:
    # The Hub's rule for its home, which its own library takes a tenth of a second to tell.
    hub = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "huggingface"
    folder = Path(os.environ.get("WARRAQ_CACHE") or Path(hub) / "warraq").expanduser() / kind
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def fingerprint(parts: Iterable[bytes | np.ndarray]) -> str:
    digest = xxhash.xxh3_128()
    for part in parts:
        digest.update(xxhash.xxh3_128_digest(part))  # type: ignore[arg-type]
    return digest.hexdigest()


class Lease:
    """Keeps an entry from being pruned, by any process, for as long as this object lives."""

    def __init__(self, folder: Path) -> None:
        handle = os.open(folder / _LEASE, os.O_RDONLY | os.O_CREAT, 0o666)
        weakref.finalize(self, os.close, handle)
        _lock(handle, alone=False)
        with suppress(OSError):  # another user's cache can still be read
            os.utime(folder)


def _lock(handle: int, alone: bool) -> None:
    """Windows needs no lock: it refuses to rename a folder in which a file is open."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)


def discard(entry: Path) -> None:
    """Takes the entry away in one step, so that no one finds half of it."""
    away = entry.with_name(f"{PARTIAL}{os.urandom(8).hex()}")
    with suppress(FileNotFoundError):
        entry.rename(away)
        shutil.rmtree(away, ignore_errors=True) if away.is_dir() else away.unlink()


def prune() -> None:
    """Removes what was left half-written or is stale, and then the least recently used, down to the size limit."""
    entries = []
    for path in (path for kind in get_args(Kind) for path in cache_folder(kind).iterdir() if _ENTRY.match(path.name)):
        with suppress(FileNotFoundError):  # another process is pruning too
            size = sum(file.lstat().st_size for file in (path, *path.rglob("*")))
            entries.append((time.time() - path.stat().st_mtime, size, path))
    excess = sum(size for _, size, _ in entries) - _size_limit()
    for age, size, path in sorted(entries, key=lambda entry: (entry[2].name.startswith(PARTIAL), entry[0]))[::-1]:
        unwanted = age > _GRACE_SECONDS if path.name.startswith(PARTIAL) else excess > 0 or age > _STALE_SECONDS
        if unwanted and _discard_unless_leased(path):
            excess -= size


def _discard_unless_leased(entry: Path) -> bool:
    with suppress(OSError):
        if sys.platform == "win32" or not (entry / _LEASE).exists():
            discard(entry)
            return True
        with (entry / _LEASE).open("r+b") as lease:
            _lock(lease.fileno(), alone=True)
            discard(entry)
            return True
    return False


def _size_limit() -> float:
    typed = os.environ.get("WARRAQ_CACHE_GB") or _GIGABYTES
    try:
        return float(typed) * 1e9
    except ValueError as error:
        raise InputError(f"WARRAQ_CACHE_GB is a number of gigabytes, not {typed!r}") from error
