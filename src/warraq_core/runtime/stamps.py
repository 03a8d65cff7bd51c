"""Values that change when a model or Warraq's code does, and that take no time to compute."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from warraq_core.runtime.cache import fingerprint

_SOURCE = Path(__file__).parents[2]
_MODEL_SUFFIXES = (".json", ".safetensors", ".bin", ".txt", ".model")


def is_commit(revision: str | None) -> bool:
    return bool(re.fullmatch("[0-9a-f]{40}", revision or ""))


def model_stamp(name: str, revision: str | None = None, ask_hub: bool = False) -> str | None:
    """That of a folder's files, or a Hub model's commit. None if the model cannot be found."""
    if Path(name).is_dir():
        return _stamp(_files(Path(name).resolve(), _MODEL_SUFFIXES, depth=1))
    if is_commit(revision):
        return revision
    from huggingface_hub import hf_hub_download

    try:
        # The Hub's cache keeps each commit's files in a folder of that name.
        return Path(hf_hub_download(name, "config.json", revision=revision, local_files_only=not ask_hub)).parent.name
    except (OSError, ValueError):
        return None


def code_stamp() -> str:
    return _stamp(file for package in ("warraq", "warraq_core") for file in _files(_SOURCE / package, (".py",), 1))


def _files(folder: str | Path, suffixes: tuple[str, ...], depth: int) -> Iterator[os.DirEntry[str]]:
    for entry in os.scandir(folder):
        if entry.name.endswith(suffixes) and entry.is_file():
            yield entry
        elif depth and entry.is_dir() and entry.name[0] not in "._" and os.access(entry, os.R_OK):
            yield from _files(entry.path, suffixes, depth - 1)


def _stamp(files: Iterator[os.DirEntry[str]]) -> str:
    # Unlike the time of the last write, that of the last change cannot be copied from another file.
    facts = sorted((file.path, file.stat().st_size, file.stat().st_mtime_ns, file.stat().st_ctime_ns) for file in files)
    return fingerprint([ascii(facts).encode()])
