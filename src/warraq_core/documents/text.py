"""Users' text files as strings."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from warraq_core.errors import InputError

OPENERS: dict[str, Any] = {".xz": lzma.open, ".gz": gzip.open, ".bz2": bz2.open}
_MOST_BYTES = 2e9
_UNICODE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")


def read_lines(path: Path | None, encoding: str | None = None) -> Iterator[str]:
    """The lines of a file, or of standard input, with their line breaks as they were."""
    with open_bytes(path) as raw:
        yield from read_pieces(raw, path or "standard input", encoding, iter)


@contextmanager
def open_bytes(path: Path | None) -> Iterator[io.BufferedReader]:
    if path is not None and not path.is_file() and not path.is_fifo() and not path.is_char_device():
        raise InputError(f"{path}: {'a folder, not a file' if path.is_dir() else 'no such file'}")
    try:
        # A reader of our own: a thread left waiting on `sys.stdin` would crash the interpreter at exit.
        with open(0, "rb", closefd=False) if path is None else OPENERS.get(path.suffix, open)(path, "rb") as raw:
            yield raw
    except (lzma.LZMAError, gzip.BadGzipFile, EOFError) as error:
        raise InputError(f"{path} is not a whole compressed file") from error


def read_pieces(
    raw: io.BufferedReader, name: object, encoding: str | None, pieces: Callable[[IO[str]], Iterator[str]]
) -> Iterator[str]:
    line = 1
    try:
        for piece in pieces(decoded(raw, encoding)):
            if "\0" in piece:
                line += piece.partition("\0")[0].count("\n")
                raise UnicodeError
            yield piece
            line += piece.count("\n")
    except UnicodeError as error:
        line += error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
        raise InputError(
            f"{name}, line {line}: not {encoding or 'UTF-8'} text; "
            "name the file's encoding with --encoding, such as cp1256 or cp1252"
        ) from error


def marked_encoding(start: bytes) -> str | None:
    """The encoding that a byte order mark names, with its byte order."""
    return next((name for name in _UNICODE if start.startswith("\ufeff".encode(name))), None)


def decoded(raw: Any, encoding: str | None) -> IO[str]:
    """As the file's byte order mark says, or else as the user does, or else UTF-8."""
    if declared := marked_encoding(raw.peek(4)):
        raw.read(len("\ufeff".encode(declared)))
    try:
        return io.TextIOWrapper(raw, encoding=declared or encoding or "utf-8-sig", newline="")
    except LookupError as error:
        raise InputError(f"--encoding {encoding} is not an encoding") from error


def refuse_huge(path: Path | None) -> None:
    if path is not None and path.is_file() and path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path} is over {_MOST_BYTES / 1e9:.0f} GB, and would be read whole; split it")


def read_text(path: Path | None, encoding: str | None = None) -> str:
    refuse_huge(path)
    return "".join(read_lines(path, encoding))


def lines_of(characters: Iterable[str]) -> Iterator[str]:
    """Each line as soon as it ends."""
    line = ""
    for character in characters:
        if line.endswith("\r") and character != "\n":
            yield line
            line = ""
        line += character
        if character == "\n":
            yield line
            line = ""
    if line:
        yield line
