"""Pins a model on the Hub to a commit."""

from pathlib import Path
from typing import Any

from transformers.utils import cached_file

from warraq_core.runtime.stamps import is_commit


def pinned_revision(name: str, revision: str | None, **hub: Any) -> str | None:
    """The commit that a Hub model's revision is at, so that what is trained on it outlives changes to it."""
    if Path(name).exists():
        return None
    if is_commit(revision):
        return revision
    # The Hub's cache keeps each commit's files in a folder of that name.
    return Path(cached_file(name, "config.json", revision=revision, **hub) or "").parent.name
