"""JSON and JSON Lines: rows with a text, and the transcripts of Whisper, Vosk and Warraq.

A transcript says its words up to three times: whole, by segment and one by one. The finest is read, and the others
get the same marks.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from typing import NamedTuple

from warraq_core.documents.document import Document, splice
from warraq_core.documents.formats.plain import add_value
from warraq_core.documents.formats.rows import runs_on, same_speaker, text_columns, word_time
from warraq_core.documents.prose import Field, Prose
from warraq_core.documents.tables import column_key
from warraq_core.documents.text import lines_of
from warraq_core.errors import InputError

_PARTS = ("segments", "words", "result", "chunks", "word_segments", "sentences", "transcription")
_SPACE = re.compile(r"\s*")

Row = Mapping[str, object]


class _String(Field):
    end: int


class _Spoken(NamedTuple):
    prose: Prose
    row: Row
    joint: str | None


def read(text: str, name: object, text_column: str | None) -> Document:
    reader = _Reader(name, text_column)
    document = reader.read(text)
    reader.check()
    return document


def read_live(characters: Iterable[str], name: object, text_column: str | None) -> Iterator[Document]:
    reader, text = _Reader(name, text_column), ""
    for line in lines_of(characters):
        text += line
        if line.rstrip().endswith(("}", "]")) and not line[0].isspace() and _is_whole(text):
            yield reader.read(text)
            text = ""
    yield reader.read(text)
    reader.check()


def _is_whole(text: str) -> bool:
    try:
        return bool(list(_values(text)))
    except json.JSONDecodeError:
        return False


def _values(text: str) -> Iterator[object]:
    """Each top-level value, with strings that know their place, so that all else keeps its very spelling."""

    def string(source: str, start: int, strict: bool) -> tuple[_String, int]:
        value, end = json.decoder.scanstring(source, start, strict)  # type: ignore[attr-defined]
        found = _String(value, start)
        found.end = end - 1
        return found, end

    decoder = json.JSONDecoder(object_pairs_hook=lambda pairs: {column_key(key): value for key, value in pairs})
    vars(decoder)["parse_string"] = string
    vars(decoder)["scan_once"] = py_make_scanner(decoder)
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = decoder.raw_decode(text, space.end())
        yield value


def _assemble(text: str, changed: Mapping[Field, str]) -> str:
    def written(string: _String, new: str) -> tuple[int, int, str]:
        raw = text[string.offset : string.end]
        escaped = json.dumps(new, ensure_ascii="\\u" in raw and raw.isascii())[1:-1]
        return string.offset, string.end, escaped.replace("/", "\\/") if "\\/" in raw else escaped

    return splice(text, (written(old, new) for old, new in changed.items() if isinstance(old, _String)))


class _Reader:
    def __init__(self, name: object, text_column: str | None) -> None:
        self.name, self.keys = name, text_columns(text_column)
        self._previous: Row | None = None
        self._lines, self._has_values, self._has_text = 0, False, False

    def read(self, text: str) -> Document:
        document = Document(lambda changed: _assemble(text, changed))
        try:
            for value in _values(text):
                self._has_values = True
                for row in _rows(value if isinstance(value, list) else [value]):
                    self._add_row(document, row)
        except json.JSONDecodeError as error:
            raise InputError(f"{self.name}, line {self._lines + error.lineno}: not JSON ({error.msg})") from error
        except RecursionError as error:
            raise InputError(f"{self.name} is JSON that is nested too deeply") from error
        self._lines += text.count("\n")
        return document

    def check(self) -> None:
        if self._has_values and not self._has_text:
            raise InputError(
                f"{self.name} is JSON with no {self.keys[0]!r} field; name the field of prose with --text-column"
            )

    def _add_row(self, document: Document, row: Row) -> None:
        for alternative in _rows(row.get("alternatives")):
            self._previous = None
            self._add_row(document, alternative)
            self._previous = None
        apart: list[list[_Spoken]] = []
        if spoken := self._spoken(document, row, apart):
            _add(document, spoken, " " if runs_on(self._previous, _plain(row)) else None)
            self._previous = None if apart else _plain(row)
        for each in apart:
            _add(document, each, None)

    def _spoken(self, document: Document, row: Row, apart: list[list[_Spoken]]) -> list[_Spoken]:
        """The finest parts of a row. A text that does not say the same as those is put `apart`."""
        own = next((value for key in self.keys if isinstance(value := row.get(key), _String)), None)
        self._has_text |= own is not None or "partial" in row
        versions = [self._parts(document, _rows(row.get(key)), own, apart) for key in _PARTS]
        if own is not None:
            time = word_time(row) if len(own.text.split()) == 1 else None
            versions.append([_Spoken(add_value(Prose(wrapped=False, time=time), own), _plain(row), " ")])
        finest, *others = [each for each in versions if any(one.prose.text.strip() for one in each)] or [[]]
        for other in others:
            if not document.add_copy([each.prose for each in other], [each.prose for each in finest]):
                apart.append(other)
        speaker = {"speaker": _plain(row)["speaker"]} if "speaker" in row else {}
        return [each._replace(row={**speaker, **each.row}) for each in finest if each.prose.text]

    def _parts(
        self, document: Document, rows: Sequence[Row], whole: Field | None, apart: list[list[_Spoken]]
    ) -> list[_Spoken]:
        parts = [part for row in rows for part in self._spoken(document, row, apart)]
        if whole is None:
            return parts
        # Whisper's words bring their own spaces, and in Chinese there are none.
        is_unspaced = "".join(part.prose.shown for part in parts).strip() == whole.text.strip()
        return [*parts[:1], *(part._replace(joint="") for part in parts[1:])] if is_unspaced else parts


def _add(document: Document, spoken: Sequence[_Spoken], joint: str | None) -> None:
    document.add(spoken[0].prose, joint)
    for previous, part in pairwise(spoken):
        document.add(part.prose, part.joint if same_speaker(previous.row, part.row) else None)


def _rows(value: object) -> list[Row]:
    return [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []


def _plain(row: Row) -> Row:
    return {key: value.text if isinstance(value, Field) else value for key, value in row.items()}
