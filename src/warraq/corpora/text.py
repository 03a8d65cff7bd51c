"""Files and folders of text to train on."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from warraq_core.documents.text import OPENERS, read_lines
from warraq_core.errors import InputError

_TEXT_SUFFIXES = (".txt", *OPENERS)


def text_files(sources: Iterable[Path]) -> list[Path]:
    """The files named, and the text files in the folders named."""
    files = []
    for source in sources:
        found = sorted(path for path in source.rglob("*") if path.suffix.lower() in _TEXT_SUFFIXES)
        if source.is_dir() and not found:
            raise InputError(f"{source} holds no .txt file")
        files += found if source.is_dir() else [source]
    return files


def read_text_rows(sources: Iterable[Path], encoding: str | None = None) -> Any:
    """A `datasets.Dataset` with one `text` a line that is not empty."""
    from datasets import Dataset

    lines = (line.strip() for path in text_files(sources) for line in read_lines(path, encoding))
    return Dataset.from_dict({"text": [line for line in lines if line]})
