"""The separator, header and cells of a table as people save it."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import NamedTuple

from warraq_core.errors import InputError

ROWS_ABOVE_HEADER = 20
SEPARATORS = ",;\t|"
# Common Voice and LJSpeech quote nothing, and their sentences' own quotation marks need not pair up.
_MAY_BE_UNQUOTED = "\t|"

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole book


class Record(NamedTuple):
    number: int
    cells: list[str]
    start: int = 0
    """Where it begins in a delimited text."""


class NoHeaderError(InputError):
    """None of the table's first rows names a column that was looked for."""


@dataclass(frozen=True)
class Delimited:
    text: str
    separator: str
    is_quoted: bool
    columns: list[str]
    """As `column_key` spells them."""
    records: list[Record]
    """Those below the header, without empty rows and repeats of the header."""

    def cell_span(self, record: Record, column: int) -> tuple[int, int]:
        """Where a cell stands in the text, with the quotation marks around it if it has them."""
        start = end = record.start - 1
        for cell in record.cells[: column + 1]:
            start = end + 1
            while self.is_quoted and self.text.startswith(" ", start):
                start += 1
            in_quotes = self.is_quoted and self.text.startswith('"', start)
            end = start + len(cell) + (cell.count('"') + 2 if in_quotes else 0)
        return start, end


def column_key(name: object) -> str:
    """`File Name`, `file-name` and `file_name` are one column."""
    return "_".join(str(name).casefold().replace("-", " ").split())


def find_separator(text: str, key_columns: Collection[str]) -> str | None:
    """The one that makes a header of one of the first rows: a row with a key column."""
    top = list(islice(io.StringIO(text, newline=""), ROWS_ABOVE_HEADER))

    def header_width(separator: str) -> int:
        rows = (split_line(line, separator) for line in top)
        return max((len(cells) for cells in rows if _is_header(cells, key_columns)), default=0)

    return max(filter(header_width, SEPARATORS), key=header_width, default=None)


def parse_delimited(text: str, key_columns: Collection[str], name: object) -> Delimited:
    separator = find_separator(text, key_columns)
    if separator is None:
        raise no_header(name, key_columns)
    records, is_quoted = split_records(text, separator, name)
    return Delimited(text, separator, is_quoted, *below_header(records, key_columns, name))


def split_records(text: str, separator: str, name: object, may_be_quoted: bool = True) -> tuple[list[Record], bool]:
    """Every row, and whether quotation marks in this text enclose cells."""
    lines = list(io.StringIO(text, newline=""))
    starts = [0, *accumulate(map(len, lines))]

    def unquoted() -> list[Record]:
        return [
            Record(index + 1, line.rstrip("\r\n").split(separator), starts[index]) for index, line in enumerate(lines)
        ]

    if not may_be_quoted:
        return unquoted(), False
    reader, first = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 0
    records: list[Record] = []
    try:
        for cells in reader:
            if reader.line_num > first + 1 and _are_rows(lines[first : reader.line_num], cells, separator):
                raise csv.Error
            records.append(Record(len(records) + 1, cells, starts[first]))
            first = reader.line_num
    except csv.Error as error:
        if separator not in _MAY_BE_UNQUOTED:
            raise InputError(f"{name}, line {first + 1}: a quotation mark is not closed or not doubled") from error
        return unquoted(), False
    return records, True


def split_line(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _are_rows(lines: list[str], cells: list[str], separator: str) -> bool:
    """Whether a cell of several lines is really rows that lie between two stray quotation marks."""

    def shape(cell: str) -> tuple[str, bool, bool]:
        return "".join(re.findall(r"\.[a-z]\w{1,3}$", cell.lower())), any(map(str.isdigit, cell)), " " in cell

    long = next(index for index, cell in enumerate(cells) if "\n" in cell or "\r" in cell)
    if separator == "\t" and "\t" in cells[long]:
        return True
    # Prose has a space after its commas, and its lines do not begin like the row's own name or number.
    rows = [(line.strip().split(separator), f"{separator} " not in line) for line in lines]
    for index, cell in enumerate(map(str.strip, cells)):
        place, own = index if index < long else index - len(cells), shape(cell)
        alike = (tight for row, tight in rows if len(row) >= len(cells) and shape(row[place].strip()) == own)
        if index != long and cell and sum(tight or own[0] != "" or own[1] for tight in alike) > 1:
            return True
    return False


def _is_header(cells: Sequence[str], key_columns: Collection[str]) -> bool:
    return any(column_key(cell) in key_columns for cell in cells)


def header_index(grid: Sequence[Sequence[str]], key_columns: Collection[str]) -> int | None:
    """A title that happens to be a column's name, such as "Audio", gives way to a header of several cells."""
    found = [index for index, cells in enumerate(grid[:ROWS_ABOVE_HEADER]) if _is_header(cells, key_columns)]
    return min(found, key=lambda index: sum(map(bool, grid[index])) == 1, default=None)


def no_header(name: object, key_columns: Collection[str]) -> NoHeaderError:
    return NoHeaderError(f"{name}: no column is called {' or '.join(islice(key_columns, 4))}")


def below_header(records: list[Record], key_columns: Collection[str], name: object) -> tuple[list[str], list[Record]]:
    top = header_index([record.cells for record in records[:ROWS_ABOVE_HEADER]], key_columns)
    if top is None:
        raise no_header(name, key_columns)
    header = [column_key(cell) for cell in records[top].cells]
    if repeated := {column for column in header if column and header.count(column) > 1}:
        raise InputError(f"{name}, row {top + 1}: two columns are called {min(repeated)}")
    rows = [record for record in records[top + 1 :] if any(map(str.strip, record.cells))]
    for number, cells, _ in rows:
        if any(map(str.strip, cells[len(header) :])):
            raise InputError(f"{name}, row {number}: more cells than the header has; quote text that holds a separator")
    return header, [
        row for row in rows if column_key(row.cells[0]) != header[0] or [*map(column_key, row.cells)] != header
    ]
