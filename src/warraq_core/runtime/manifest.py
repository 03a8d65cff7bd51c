"""A cache entry whose manifest lists each file's size and checksum, so that damage is found before it is run."""

import json
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from warraq_core.runtime.cache import PARTIAL, Lease, cache_folder, discard, prune

logger = logging.getLogger(__name__)

_MANIFEST = "manifest.json"
Facts = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    folder: Path
    facts: Facts
    lease: Lease


def find_entry(key: str) -> Entry | None:
    """The entry, if it is there and whole. A damaged one is removed."""
    folder = cache_folder("engines") / key
    try:
        lease = Lease(folder)
    except FileNotFoundError:
        return None
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest == _manifest(folder, manifest["facts"]):
            return Entry(folder, manifest["facts"], lease)
    except (OSError, ValueError, KeyError, TypeError):
        pass
    logger.warning("A file in Warraq's cache was damaged, and is being made again")
    del lease
    discard(folder)
    return None


def make_entry(key: str, fill: Callable[[Path], Facts]) -> Entry:
    """`fill` writes the files into an empty folder. The result takes the place of any entry with this key."""
    folder = cache_folder("engines") / key
    staging = folder.with_name(f"{PARTIAL}{os.urandom(8).hex()}")
    staging.mkdir()
    lease = Lease(staging)
    try:
        facts = json.loads(json.dumps(fill(staging)))
        (staging / _MANIFEST).write_text(json.dumps(_manifest(staging, facts)), encoding="utf-8")
        del lease  # Windows would not rename the folder
        discard(folder)
        os.utime(staging)
        staging.rename(folder)
    finally:
        discard(staging)
    entry = Entry(folder, facts, Lease(folder))
    prune()
    return entry


def find_or_make_entry(key: str, fill: Callable[[Path], Facts]) -> Entry:
    """Of several processes that lack the same entry, one makes it and the others wait."""
    if entry := find_entry(key):
        return entry
    from filelock import FileLock

    # The lock lies in a leased entry of its own, so that it is pruned like any other, and never while it is held.
    locks = cache_folder("engines") / f"{key}-making"
    locks.mkdir(exist_ok=True)
    lease = Lease(locks)
    with FileLock(locks / "lock"):
        entry = find_entry(key) or make_entry(key, fill)
    del lease
    return entry


def _manifest(folder: Path, facts: Facts) -> dict[str, Any]:
    files = sorted(path for path in folder.iterdir() if path.name != _MANIFEST)
    return {
        "facts": facts,
        "checksum": xxhash.xxh3_128_hexdigest(json.dumps(facts).encode()),
        "files": {path.name: [path.stat().st_size, _checksum(path)] for path in files},
    }


def _checksum(path: Path) -> str:
    digest, block = xxhash.xxh3_128(), memoryview(bytearray(1 << 18))
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(block):
            digest.update(block[:size])
    return digest.hexdigest()
