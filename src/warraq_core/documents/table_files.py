"""The rows of a CSV, TSV, Excel, JSON or JSON Lines file, by column name."""

import json
import logging
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from warraq_core.documents.tables import (
    ROWS_ABOVE_HEADER,
    SEPARATORS,
    Record,
    below_header,
    column_key,
    find_separator,
    header_index,
    no_header,
    parse_delimited,
    split_line,
)
from warraq_core.documents.text import read_lines, read_text, refuse_huge
from warraq_core.errors import InputError


class Row(NamedTuple):
    where: str
    """The file and the row's number in it, for a message."""
    cells: dict[str, object]


def read_table(path: Path, key_columns: Collection[str], encoding: str | None = None) -> dict[str, list[Row]]:
    """The rows that are not empty, by their sheet's title. A sheet's header is its first row with a key column."""
    if path.suffix.lower() in (".json", ".jsonl"):
        return {"": list(_json_rows(path, read_text(path, encoding)))}
    if path.suffix.lower() == ".xlsx":
        return _excel_sheets(path, key_columns)
    table = parse_delimited(read_text(path, encoding), key_columns, path)
    return {"": _named(table.columns, table.records, path)}


def first_rows(path: Path, key_columns: Sequence[str], count: int, encoding: str | None) -> list[dict[str, object]]:
    """A look at a table that may be long or faulty. With no header, its first cells stand for the first key column."""
    if path.suffix.lower() == ".xlsx":
        return [row.cells for sheet in _excel_sheets(path, key_columns).values() for row in sheet[:count]]
    if path.suffix.lower() in (".json", ".jsonl"):
        return [row.cells for row in islice(_json_rows(path, read_text(path, encoding)), count)]
    lines = list(islice(filter(str.strip, read_lines(path, encoding)), ROWS_ABOVE_HEADER + count))
    separator = find_separator("".join(lines), key_columns)
    if separator is None:
        return [{key_columns[0]: re.split(f"[{SEPARATORS}]", line)[0].strip('" \r\n')} for line in lines[:count]]
    grid = [split_line(line, separator) for line in lines]
    top = header_index(grid, key_columns) or 0
    return [dict(zip(map(column_key, grid[top]), map(str.strip, row), strict=False)) for row in grid[top + 1 :][:count]]


def _named(columns: list[str], records: list[Record], name: object) -> list[Row]:
    padded = ((number, zip(columns, cells + [""] * len(columns), strict=False)) for number, cells, _ in records)
    return [Row(f"{name}, row {number}", {key: cell.strip() for key, cell in pairs if key}) for number, pairs in padded]


def _excel_sheets(path: Path, key_columns: Collection[str]) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    refuse_huge(path)
    try:
        book = load_workbook(path, data_only=True)
    except (zipfile.BadZipFile, KeyError) as error:
        raise InputError(f"{path} is not an Excel workbook") from error
    sheets, passed_over = {}, []
    for sheet in book.worksheets:
        name = f"{path}, sheet {sheet.title}" if len(book.worksheets) > 1 else path
        grid = [["" if value is None else str(value) for value in row] for row in sheet.iter_rows(values_only=True)]
        if header_index(grid, key_columns) is not None:
            records = [Record(number, cells) for number, cells in enumerate(grid, start=1)]
            sheets[sheet.title] = _named(*below_header(records, key_columns, name), name)
        elif any(map(any, grid)):
            passed_over.append(name)
    if not sheets:
        raise no_header(path, key_columns)
    for name in passed_over:
        logging.getLogger(__name__).warning("%s, so the sheet is not read", no_header(name, key_columns))
    return sheets


def _json_rows(path: Path, text: str) -> Iterator[Row]:
    """Takes one array of objects, or objects one after another. NaN, which pandas writes for an empty cell, is None."""
    decoder = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else name)
    position = number = 0
    while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: not JSON ({error.msg})") from error
        for row in value if isinstance(value, list) else [value]:
            number += 1
            if not isinstance(row, dict):
                raise InputError(f"{path}, row {number}: each row must be a JSON object")
            yield Row(f"{path}, row {number}", {column_key(name): cell for name, cell in row.items()})
