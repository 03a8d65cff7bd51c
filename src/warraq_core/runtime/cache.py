"""The place for what can be rebuilt, and the hashes that it is filed under."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def cache_folder(name: str) -> Path:
    from huggingface_hub.constants import HF_HOME

    folder = Path(os.environ.get("WARRAQ_CACHE") or Path(HF_HOME) / "warraq") / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def fingerprint(parts: Iterable[Any]) -> str:
    import xxhash

    digest = xxhash.xxh3_128()
    for part in parts:
        digest.update(xxhash.xxh3_128_digest(part))
    return digest.hexdigest()
