"""A user's list of names and terms."""

import os
from collections.abc import Iterable
from pathlib import Path

from warraq_core.documents.text import read_text
from warraq_core.errors import InputError

Vocabulary = str | os.PathLike[str] | Iterable[str] | None


def read_vocabulary(source: Vocabulary, encoding: str | None = None) -> tuple[str, ...]:
    """The terms of a list, or of a file with one a line."""
    if isinstance(source, str | os.PathLike):
        source = read_text(Path(source), encoding).splitlines()
    terms = list(source or ())
    if not all(isinstance(term, str) for term in terms):
        raise InputError("a vocabulary is a file's name, or a list of strings")
    return tuple(dict.fromkeys(" ".join(term.split()) for term in terms if term.strip()))
