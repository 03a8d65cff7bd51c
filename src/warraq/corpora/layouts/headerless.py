"""A table with no header, whose first column names recordings: LJSpeech's, and those that follow it."""

from difflib import SequenceMatcher
from itertools import dropwhile, islice
from pathlib import Path
from statistics import mean

from warraq.corpora.folder import Folder
from warraq_core.documents.corpus_kinds import AUDIO_COLUMNS, AUDIO_SUFFIXES, TEXT_COLUMNS
from warraq_core.documents.table_files import Row
from warraq_core.documents.tables import (
    ROWS_ABOVE_HEADER,
    Record,
    column_key,
    find_separator,
    split_line,
    split_records,
)
from warraq_core.documents.text import read_lines, read_text
from warraq_core.errors import InputError

_ADD_A_HEADER = "add a first line that names the columns, with file_name and text among them"


def headerless_rows(table: Path, folder: Folder, encoding: str | None) -> list[Row]:
    """Empty if the table is of another kind."""
    if table.suffix.lower() in (".xlsx", ".json", ".jsonl"):
        return []
    first = next(filter(str.strip, read_lines(table, encoding)), "")
    separator = next((each for each in "|\t;," if _starts_with_recording(split_line(first, each), folder)), None)
    if separator is None:  # a title may come first, or a clip that is missing
        top = list(islice(read_lines(table, encoding), ROWS_ABOVE_HEADER))
        has_header = find_separator("".join(top), (*AUDIO_COLUMNS, *TEXT_COLUMNS)) is not None
        if not has_header and any(_starts_with_recording(split_line(line, "|"), folder) for line in top):
            separator = "|"
    if separator is None:
        return []
    records, _ = split_records(
        read_text(table, encoding), separator, table, may_be_quoted=separator != "|" or first.startswith('"')
    )
    records = [record for record in records if any(map(str.strip, record.cells))]
    records = list(dropwhile(lambda record: _is_title(record.cells, folder), records))
    if stray := next(
        (record for record in records if len(record.cells) == 1 and _is_title(record.cells, folder)), None
    ):
        raise InputError(f"{table}, row {stray.number}: no {separator!r} here; each transcript must be on one line")
    columns = _columns(records, separator, table)
    rows = []
    for number, cells, _ in records:
        named = dict(zip(columns, map(str.strip, cells), strict=False))
        named["text"] = named.get("text") or named.get("written_text", "")
        rows.append(Row(f"{table}, row {number}", {**named}))
    return rows


def _is_title(cells: list[str], folder: Folder) -> bool:
    return not any(map(str.strip, cells[1:])) and not _is_recording(cells[0], folder)


def _starts_with_recording(cells: list[str], folder: Folder) -> bool:
    return any(cells[1:]) and column_key(cells[0]) not in AUDIO_COLUMNS and _is_recording(cells[0], folder)


def _is_recording(cell: str, folder: Folder) -> bool:
    name = cell.strip().replace("\\", "/").rpartition("/")[2]
    is_one_file = name.lower().endswith(AUDIO_SUFFIXES) and not any(separator in name for separator in ",;\t")
    return is_one_file or bool(folder.called(name))


def _columns(records: list[Record], separator: str, table: Path) -> list[str]:
    """A third column is the transcript as spoken, with numbers spelled out, or one of the two is the speaker."""
    width = max(index + 1 for record in records for index, cell in enumerate(record.cells) if cell.strip())
    if width == 2:
        return ["file_name", "text"]
    full = [record.cells for record in records if len(record.cells) >= 3 and record.cells[2].strip()][:200]
    if width == 3 and separator in "|\t":
        if mean(SequenceMatcher(None, cells[1], cells[2]).ratio() for cells in full) > 0.5:
            return ["file_name", "written_text", "text"]
        second, third = ([cells[index].strip() for cells in full] for index in (1, 2))
        if len(full) == min(200, len(records)) and _are_speakers(second, third) != _are_speakers(third, second):
            return (
                ["file_name", "speaker", "text"] if _are_speakers(second, third) else ["file_name", "text", "speaker"]
            )
    raise InputError(f"{table} has no header, and its {width} columns could be read in several ways; {_ADD_A_HEADER}")


def _are_speakers(cells: list[str], others: list[str]) -> bool:
    are_names = not any(" " in cell for cell in cells)
    return are_names and (any(" " in cell for cell in others) or len(set(cells)) < len(set(others)))
