"""Metadata tables as people save them: CSV, TSV, Excel, JSON and JSON Lines."""

import csv
import io
import json
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from warraq_core.documents.text import read_text, refuse_huge
from warraq_core.errors import InputError

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".json")
_ROWS_ABOVE_HEADER = 20
NumberedRow = tuple[int, dict[str, Any]]


def column_key(name: object) -> str:
    """`File Name`, `file-name` and `file_name` are one column."""
    return "_".join(str(name).casefold().replace("-", " ").split())


def read_table(path: Path, key_columns: Sequence[str], encoding: str | None = None) -> list[NumberedRow]:
    """Each row that is not empty, with its number in the file. The header is the first row with a key column."""
    if path.suffix.lower() in (".json", ".jsonl"):
        return list(_json_rows(path, read_text(path, encoding)))

    def is_header(cells: Sequence[str]) -> bool:
        return any(column_key(cell) in key_columns for cell in cells)

    is_excel = path.suffix.lower() == ".xlsx"
    grid = _excel_cells(path) if is_excel else _delimited_cells(path, read_text(path, encoding), is_header)
    top = next((index for index, cells in enumerate(grid[:_ROWS_ABOVE_HEADER]) if is_header(cells)), None)
    if top is None:
        raise InputError(f"{path}: no column is called {', '.join(key_columns[:4])}; name it with --audio-column")
    header = [column_key(cell) for cell in grid[top]]
    if repeated := {name for name in header if name and header.count(name) > 1}:
        raise InputError(f"{path}, row {top + 1}: two columns are called {min(repeated)}")
    rows = []
    for number, cells in enumerate(grid[top + 1 :], start=top + 2):
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(f"{path}, row {number}: more cells than the header has; quote text that holds a separator")
        if any(cell.strip() for cell in cells) and list(map(column_key, cells)) != header:
            padded = zip(header, [*cells, *[""] * len(header)], strict=False)
            rows.append((number, {name: cell.strip() for name, cell in padded if name}))
    return rows


def _delimited_cells(path: Path, text: str, is_header: Callable[[Sequence[str]], bool]) -> list[list[str]]:
    top = text.splitlines()[:_ROWS_ABOVE_HEADER]

    def header_width(separator: str) -> int:
        rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in top)
        return next((len(cells) for cells in rows if is_header(cells)), 0)

    separator = max(",;\t|", key=header_width)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        grid = list(reader)
        if separator != "\t" or not any("\t" in cell and "\n" in cell for cells in grid for cell in cells):
            return grid
    except csv.Error as error:
        if separator != "\t":
            raise InputError(
                f"{path}, line {reader.line_num}: a quotation mark is not closed or not doubled"
            ) from error
    # Many Common Voice releases quote nothing, and their sentences' own quotation marks need not pair up.
    return list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", quoting=csv.QUOTE_NONE))


def _excel_cells(path: Path) -> list[list[str]]:
    from openpyxl import load_workbook

    refuse_huge(path)
    try:
        sheet = load_workbook(path, data_only=True).worksheets[0]
    except (zipfile.BadZipFile, KeyError) as error:
        raise InputError(f"{path} is not an Excel workbook") from error
    return [["" if value is None else str(value) for value in row] for row in sheet.iter_rows(values_only=True)]


def _json_rows(path: Path, text: str) -> Iterator[NumberedRow]:
    """Takes one array of objects, or objects one after another."""
    decoder, position, number = json.JSONDecoder(), 0, 0
    while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: not JSON ({error.msg})") from error
        for row in value if isinstance(value, list) else [value]:
            number += 1
            if not isinstance(row, dict):
                raise InputError(f"{path}, row {number}: each row must be a JSON object")
            yield number, {column_key(name): cell for name, cell in row.items()}
