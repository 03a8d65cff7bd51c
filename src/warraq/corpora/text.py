"""Users' text files as strings."""

import bz2
import gzip
import io
import lzma
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from warraq.errors import InputError

_OPENERS: dict[str, Any] = {".xz": lzma.open, ".gz": gzip.open, ".bz2": bz2.open}
_TEXT_SUFFIXES = (".txt", *_OPENERS)


def read_lines(path: Path | None, encoding: str | None = None) -> Iterator[str]:
    """The lines of a file, or of standard input, with their line breaks as they were."""
    if path is not None and not path.exists():
        raise InputError(f"{path}: no such file")
    with sys.stdin.buffer if path is None else _OPENERS.get(path.suffix, open)(path, "rb") as raw:
        number = 0
        try:
            for number, line in enumerate(decoded(raw, encoding), start=1):  # noqa: B007
                if "\0" in line:
                    raise UnicodeError
                yield line
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object[: error.start].count(b"\n") + 1
            raise InputError(
                f"{path or 'standard input'}, line {number}: not {encoding or 'UTF-8'} text; "
                "name the file's encoding with --encoding, such as cp1256 or cp1252"
            ) from error


def decoded(raw: Any, encoding: str | None) -> IO[str]:
    """UTF-8 unless the user names another encoding or the file does, by a UTF-16 byte order mark."""
    declared = "utf-16" if raw.peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    try:
        return io.TextIOWrapper(raw, encoding=encoding or declared, newline="")
    except LookupError as error:
        raise InputError(f"--encoding {encoding} is not an encoding") from error


def read_text(path: Path | None, encoding: str | None = None) -> str:
    return "".join(read_lines(path, encoding))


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
