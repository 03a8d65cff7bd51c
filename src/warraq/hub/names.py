"""A model's name, which is a folder or a Hub id."""

import os
import re
from pathlib import Path
from typing import Any

from warraq.errors import InputError

STUB_MODULE = "modeling_warraq"


def is_local(name: str) -> bool:
    return Path(name).is_absolute() or Path(name).exists()


def existing(name: str | os.PathLike[str]) -> str:
    """The name, if it is a model's folder or could be a Hub id."""
    path = Path(name)
    if path.exists() and not (path / "config.json").is_file():
        raise InputError(f"{name} is not a saved model: it has no config.json")
    if not path.exists() and not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", str(name), re.ASCII):
        raise InputError(f"{name}: no such model folder")
    return str(name)


def portable_name(name: str | os.PathLike[str]) -> str:
    """A Hub id as it is, or a folder's name that holds wherever the program is run from."""
    return str(Path(name).resolve()) if Path(name).exists() else str(name)


def is_commit(revision: str | None) -> bool:
    return bool(re.fullmatch("[0-9a-f]{40}", revision or ""))


def pinned_revision(name: str, revision: str | None, **hub: Any) -> str | None:
    """The commit that a Hub model's revision is at, so that what is trained on it outlives changes to it."""
    from transformers.utils import cached_file

    if Path(name).exists():
        return None
    if is_commit(revision):
        return revision
    # The Hub's cache keeps each commit's files in a folder of that name.
    return Path(cached_file(name, "config.json", revision=revision, **hub) or "").parent.name
