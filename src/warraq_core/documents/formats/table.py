"""CSV and TSV with a column of text. Only that column's cells change, and are quoted if they then need it."""

from collections.abc import Iterable, Mapping, Sequence

from warraq_core.documents.document import Document, splice
from warraq_core.documents.formats.plain import add_value
from warraq_core.documents.formats.rows import runs_on, text_columns, word_time
from warraq_core.documents.prose import Field, Prose
from warraq_core.documents.tables import parse_delimited


def read(text: str, name: object, text_column: str | None) -> Document:
    wanted = text_columns(text_column)
    table = parse_delimited(text, wanted, name)
    column = column_of_text(table.columns, wanted)
    records = [each for each in table.records if len(each.cells) > column and not each.cells[column].startswith("=")]
    spans = [table.cell_span(record, column) for record in records]
    cells = {
        Field(record.cells[column], start + (end - start > len(record.cells[column]))): (start, end)
        for record, (start, end) in zip(records, spans, strict=True)
    }
    # A table of one column may be read with either separator.
    separators = table.separator if len(table.columns) > 1 else ",;"

    def written(cell: Field, new: str) -> str:
        start, end = cells[cell]
        needs_quotes = end - start > len(cell.text) or any(sign in new for sign in separators)
        return '"' + new.replace('"', '""') + '"' if table.is_quoted and needs_quotes else new

    def assemble(changed: Mapping[Field, str]) -> str:
        return splice(text, ((*cells[cell], written(cell, new)) for cell, new in changed.items()))

    document = Document(assemble)
    add_rows(
        document,
        table.columns,
        (record.cells for record in records),
        (add_value(Prose(wrapped=False), cell) for cell in cells),
    )
    return document


def column_of_text(columns: Sequence[str], wanted: Sequence[str]) -> int:
    return next(columns.index(name) for name in wanted if name in columns)


def add_rows(document: Document, columns: Sequence[str], rows: Iterable[Sequence[str]], texts: Iterable[Prose]) -> None:
    previous = None
    for cells, prose in zip(rows, texts, strict=True):
        row = dict.fromkeys(columns, "") | dict(zip(columns, cells, strict=False))
        prose.time = word_time(row) if "word" in row else None
        if prose.text.strip():
            document.add(prose, " " if runs_on(previous, row) else None)
            previous = row
