"""A frozen encoder's outputs on disk, filed under a hash of everything that they depend on."""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from warraq_core.runtime.cache import Lease, cache_folder, fingerprint, prune
from warraq_core.runtime.files import staged_file


def cached_features(encoder: str, samples: np.ndarray, recipe: str, compute: Callable[[], np.ndarray]) -> Path:
    """The `.npy` file of a clip's features. `encoder` is that one's fingerprint, and `recipe` names every setting."""
    folder = cache_folder("features") / fingerprint([encoder.encode()])
    _lease_until_exit(folder)
    path = folder / f"{fingerprint([np.ascontiguousarray(samples), recipe.encode()])}.npy"
    if not _is_whole(path):
        limit = np.finfo(np.float16).max
        np.save(content := io.BytesIO(), compute().clip(-limit, limit).astype(np.float16))
        with staged_file(path) as staged:
            staged.write_bytes(_with_checksum(content.getvalue()))
    return path


@cache
def _lease_until_exit(folder: Path) -> Lease:
    folder.mkdir(exist_ok=True)
    lease = Lease(folder)
    prune()
    return lease


def _with_checksum(content: bytes) -> bytes:
    """NumPy does not read past the array's end."""
    return content + fingerprint([content]).encode()


def _is_whole(path: Path) -> bool:
    with suppress(FileNotFoundError):
        content = path.read_bytes()
        return content == _with_checksum(content[: -len(fingerprint([]))])
    return False
