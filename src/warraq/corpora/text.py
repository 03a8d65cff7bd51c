"""Files and folders of text to train on."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from warraq.corpora.columns import no_text_column, text_column
from warraq.corpora.rows import CorpusOptions, cell_text
from warraq_core.documents.corpus_kinds import TABLE_SUFFIXES, TEXT_COLUMNS
from warraq_core.documents.table_files import read_table
from warraq_core.documents.tables import column_key
from warraq_core.documents.text import OPENERS, read_lines
from warraq_core.errors import InputError

_TEXT_SUFFIXES = (".txt", *OPENERS)


def text_files(sources: Iterable[Path]) -> list[Path]:
    """The files named, and the text files in the folders named."""
    files = []
    for source in sources:
        found = sorted(path for path in source.rglob("*") if path.suffix.lower() in _TEXT_SUFFIXES)
        if source.is_dir() and not found:
            raise InputError(f"{source} holds no .txt file")
        files += found if source.is_dir() else [source]
    return files


def read_text_rows(sources: Iterable[Path], encoding: str | None = None, column: str | None = None) -> Any:
    """A `datasets.Dataset` with one `text` for each line, or each table's row, that is not empty."""
    from datasets import Dataset

    lines = (line.strip() for path in text_files(sources) for line in _texts(path, encoding, column))
    return Dataset.from_dict({"text": [line for line in lines if line]})


def _texts(path: Path, encoding: str | None, column: str | None) -> Iterator[str]:
    if path.suffix.lower() not in TABLE_SUFFIXES:
        yield from read_lines(path, encoding)
        return
    for rows in read_table(path, (column_key(column),) if column else TEXT_COLUMNS, encoding).values():
        columns = list(dict.fromkeys(name for row in rows for name in row.cells))
        if (name := text_column(columns, CorpusOptions(text_column=column), path)) is None:
            raise no_text_column(columns, path)
        yield from (cell_text(row.cells.get(name)) for row in rows)
