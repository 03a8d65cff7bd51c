"""Opens a string, a file or a pipe as a document of the right format."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from types import ModuleType
from typing import Literal

from warraq_core.documents import kinds
from warraq_core.documents.document import Document
from warraq_core.documents.formats import plain
from warraq_core.documents.text import marked_encoding, open_bytes, read_pieces, refuse_huge
from warraq_core.errors import InputError

Pace = Literal["whole", "blocks", "live"]
"""One part; plain text in parts of bounded size; or a part for each word, line or record as it arrives."""

_MODULES = {
    **dict.fromkeys(("srt", "vtt", "sbv"), "captions"),
    **{"text": "plain", "ass": "substation", "html": "page", "md": "markdown", "ctm": "ctm", "json": "records"},
    **{"csv": "table", "docx": "word", "xlsx": "workbook"},
}
_CHARACTERS_AT_ONCE = 50_000


@dataclass
class DocumentFile:
    """`parts` gives the documents that make up the file, in order. The other fields say how it was saved."""

    kind: str = "text"
    parts: Iterator[Document] = field(default_factory=lambda: iter(()))
    suffix: str = ""
    encoding: str = "utf-8"
    byte_order_mark: str = ""
    is_live: bool = False


def open_string(text: str) -> DocumentFile:
    """A string is never refused: one that is in no format that Warraq writes is plain text."""
    if (kind := kinds.kind_of(text)) in kinds.NAMES:
        with suppress(InputError):
            return DocumentFile(kind, iter([_read(kind, text, "the text", None)]))
    return DocumentFile("text", iter([plain.read(text)]))


def read_string(text: str) -> Document:
    return next(open_string(text).parts)


def open_document(
    path: Path | None, encoding: str | None = None, text_column: str | None = None, pace: Pace = "whole"
) -> DocumentFile:
    """Reads as far as its first part, so that a file that cannot be used is refused before any work."""
    file = DocumentFile(suffix=kinds.suffix_of(path))
    parts = _parts(file, path, encoding, text_column, pace)
    file.parts = chain(list(islice(parts, 1)), parts)
    return file


def _parts(
    file: DocumentFile, path: Path | None, encoding: str | None, text_column: str | None, pace: Pace
) -> Iterator[Document]:
    name, suffix = path or "standard input", file.suffix
    if pace == "whole":
        refuse_huge(path)
    with open_bytes(path) as raw:
        head = raw.peek(4096)
        promised, binary = kinds.promised_by(suffix), kinds.binary_kind(head, encoding)
        if promised is not None and promised not in kinds.NAMES:
            raise _refusal(name, promised)
        if binary == "zip":
            refuse_huge(path)
            file.kind = _package_kind(data := raw.read(), name)
            yield _read(file.kind, data, name, text_column)
            return
        if binary is not None:
            raise _refusal(name, binary)
        marked = marked_encoding(head)
        file.encoding, file.byte_order_mark = marked or encoding or "utf-8", "\ufeff" * bool(marked)
        size = 1 if pace == "live" else _CHARACTERS_AT_ONCE
        pieces = read_pieces(raw, name, encoding, lambda text: iter(partial(text.read, size), ""))
        start = next(pieces, "")
        if pace == "live":
            start += "".join(islice(pieces, max(0, len(head.decode(file.encoding, "ignore").lstrip("\ufeff")) - 1)))
            while kinds.is_undecided(start) and (character := next(pieces, "")):
                start += character
        file.kind = kinds.kind_of(start, suffix)
        file.kind = "csv" if text_column and file.kind == "text" else file.kind
        if file.kind not in kinds.NAMES:
            raise _refusal(name, file.kind)
        live = getattr(_module(file.kind), "read_live", None) if pace == "live" else None
        if live is not None:
            file.is_live = True
            yield plain.read("")  # so that opening does not wait for a first word to end
            yield from live(chain(start, pieces), *((name, text_column) if file.kind == "json" else ()))
        elif pace == "blocks" and file.kind == "text":
            yield from plain.read_blocks(chain([start], pieces))
        else:
            refuse_huge(path)
            yield _read(file.kind, start + "".join(pieces), name, text_column)


def _module(kind: str) -> ModuleType:
    return import_module(f"warraq_core.documents.formats.{_MODULES[kind]}")


def _read(kind: str, content: str | bytes, name: object, text_column: str | None) -> Document:
    read = _module(kind).read
    if kind in ("json", "csv", "xlsx"):
        return read(content, name, text_column)
    return read(content, name) if kind == "docx" else read(content)


def _package_kind(data: bytes, name: object) -> str:
    import zipfile

    try:
        folders = {entry.partition("/")[0] for entry in zipfile.ZipFile(io.BytesIO(data)).namelist()}
    except zipfile.BadZipFile as error:
        raise InputError(f"{name} is a damaged zip, Word or Excel file") from error
    if "[Content_Types].xml" not in folders or not folders & {"word", "xl"}:
        raise _refusal(name, "a zip archive, and neither a Word document nor an Excel workbook")
    return "docx" if "word" in folders else "xlsx"


def _refusal(name: object, kind: str) -> InputError:
    return InputError(f"{name} is {kind}, which Warraq cannot rewrite; give its text as .txt, .docx, .html or .srt")
