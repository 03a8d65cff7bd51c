"""Excel's .xlsx, on every sheet that has a column of text. Formulas and all other cells stay as they are."""

import copy
import re
from collections.abc import Mapping, Sequence

from warraq_core.documents.document import Document
from warraq_core.documents.formats.package import Element, Package
from warraq_core.documents.formats.rows import text_columns
from warraq_core.documents.formats.table import add_rows, column_of_text
from warraq_core.documents.prose import Field, Prose
from warraq_core.documents.tables import column_key, header_index, no_header


def read(data: bytes, name: object, text_column: str | None) -> Document:
    book, wanted = _Workbook(Package(data, name)), text_columns(text_column)
    document, has_column = Document(book.assemble), False
    for sheet in book.package.parts("worksheet+xml"):
        rows = [_by_column(row) for row in sheet.iter("{*}row")]
        letters = list(dict.fromkeys(letter for row in rows for letter in row))
        grid = [[book.value(row.get(letter)) for letter in letters] for row in rows]
        if (top := header_index(grid, wanted)) is not None:
            has_column, columns = True, [column_key(cell) for cell in grid[top]]
            letter = letters[column_of_text(columns, wanted)]
            add_rows(document, columns, grid[top + 1 :], (book.prose(row.get(letter)) for row in rows[top + 1 :]))
    if not has_column:
        raise no_header(name, wanted)
    return document


def _by_column(row: Element) -> dict[str, Element]:
    cells = enumerate(row.iterchildren("{*}c"))
    return {re.sub(r"\d", "", cell.get("r", "")) or str(place): cell for place, cell in cells}


def _runs(string: Element | None) -> Sequence[Element]:
    return [] if string is None else [*string.iterfind("{*}t"), *string.iterfind("{*}r/{*}t")]


class _Workbook:
    """Cells with the same text share one string, so a changed cell gets a copy of its own."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self._shared = [string for part in package.parts("sharedStrings+xml") for string in part.iter("{*}si")]
        self._places: dict[Field, tuple[Element, int]] = {}

    def value(self, cell: Element | None) -> str:
        if cell is None:
            return ""
        return "".join(run.text or "" for run in _runs(self._string(cell))) or cell.findtext("{*}v", "")

    def prose(self, cell: Element | None) -> Prose:
        prose = Prose(wrapped=False)
        for place, run in enumerate([] if cell is None else _runs(self._string(cell))):
            self._places[field := Field(run.text or "")] = (cell, place)
            prose.add(field)
        return prose

    def assemble(self, changed: Mapping[Field, str]) -> bytes:
        roots = set()
        for cell in dict.fromkeys(self._places[field][0] for field in changed):
            if cell.get("t") == "s":
                table = self._shared[0].getparent()
                self._shared.append(copy.deepcopy(self._string(cell)))
                table.append(self._shared[-1])
                table.set("uniqueCount", str(len(self._shared)))
                cell.find("{*}v").text = str(len(self._shared) - 1)
                roots.add(table)
            roots.add(cell.getroottree().getroot())
        for field, text in changed.items():
            cell, place = self._places[field]
            _runs(self._string(cell))[place].text = text
        return self.package.saved(roots)

    def _string(self, cell: Element) -> Element | None:
        number = cell.findtext("{*}v", "")
        is_shared = cell.get("t") == "s" and number.isdecimal() and int(number) < len(self._shared)
        return self._shared[int(number)] if is_shared else cell.find("{*}is")
