"""A table with no header, whose first column names recordings: LJSpeech's, and those that follow it."""

from difflib import SequenceMatcher
from pathlib import Path
from statistics import mean

from warraq.corpora.folder import Folder
from warraq_core.documents.corpus_kinds import AUDIO_COLUMNS, AUDIO_SUFFIXES, TEXT_COLUMNS
from warraq_core.documents.table_files import Row
from warraq_core.documents.tables import Record, column_key, find_separator, split_line, split_records
from warraq_core.documents.text import read_lines, read_text
from warraq_core.errors import InputError

_ADD_A_HEADER = "add a first line that names the columns, with file_name and text among them"


def headerless_rows(table: Path, folder: Folder, encoding: str | None) -> list[Row]:
    """Empty if the table is of another kind."""
    if table.suffix.lower() in (".xlsx", ".json", ".jsonl"):
        return []
    first = next(filter(str.strip, read_lines(table, encoding)), "")
    separator = next((each for each in "|\t;," if _starts_with_recording(split_line(first, each), folder)), None)
    text = read_text(table, encoding) if separator or "|" in first else ""
    if separator is None and "|" in first and not find_separator(text, (*AUDIO_COLUMNS, *TEXT_COLUMNS)):
        starts = (split_line(line, "|") for line in text.split("\n", 20)[:20])  # the first clip may be missing
        separator = "|" if any(_starts_with_recording(cells, folder) for cells in starts) else None
    if separator is None:
        return []
    records, _ = split_records(text, separator, table, may_be_quoted=separator != "|" or first.startswith('"'))
    records = [record for record in records if any(map(str.strip, record.cells))]
    columns = _columns(records, separator, table)
    rows = []
    for number, cells, _ in records:
        named = dict(zip(columns, map(str.strip, cells), strict=False))
        named["text"] = named.get("text") or named.get("written_text", "")
        rows.append(Row(f"{table}, row {number}", {**named}))
    return rows


def _starts_with_recording(cells: list[str], folder: Folder) -> bool:
    if len(cells) < 2 or not any(cells[1:]) or column_key(cells[0]) in AUDIO_COLUMNS:
        return False
    name = cells[0].strip().replace("\\", "/").rpartition("/")[2]
    return (name.lower().endswith(AUDIO_SUFFIXES) and "," not in name and "\t" not in name) or bool(folder.called(name))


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
