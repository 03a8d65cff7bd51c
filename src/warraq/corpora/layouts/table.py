"""A table with a row for each clip, or for each part of a long recording."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from pathlib import Path

from warraq.corpora.columns import choose_column, no_text_column, speaker_column, text_column
from warraq.corpora.folder import Folder, Mention
from warraq.corpora.layouts.headerless import headerless_rows
from warraq.corpora.named_splits import one_split, split_of
from warraq.corpora.pairing import TRANSCRIPT_SUFFIXES, pair_up, read_transcript
from warraq.corpora.rows import WHOLE, CorpusOptions, SpeechRow, cell_text, some_of
from warraq.corpora.sound_cells import holds_sound, name_in, sound_in
from warraq.corpora.times import TimeColumns, are_already_cut, seconds
from warraq_core.documents.corpus_kinds import AUDIO_COLUMNS, AUDIO_SUFFIXES
from warraq_core.documents.table_files import Row, read_table
from warraq_core.documents.tables import NoHeaderError, column_key
from warraq_core.errors import InputError

logger = logging.getLogger(__name__)


def table_rows(table: Path, folder: Folder, options: CorpusOptions) -> list[SpeechRow]:
    if table.suffix.lower() == ".parquet":
        from pyarrow import parquet

        return listed_rows({"": numbered(parquet.read_table(table).to_pylist(), table)}, table, folder, options)
    if options.audio_column is None and (rows := headerless_rows(table, folder, options.encoding)):
        return listed_rows({"": rows}, table, folder, options)
    keys = (column_key(options.audio_column),) if options.audio_column else AUDIO_COLUMNS
    try:
        sheets = read_table(table, keys, options.encoding)
    except NoHeaderError as error:
        raise InputError(f"{error}; name the column of recordings with --audio-column") from error
    if options.needs_text and "train" in map(split_of, sheets):
        sheets = {title: sheets[title] for title in one_split(sheets, table)}
    return listed_rows(sheets, table, folder, options)


def numbered(records: Iterable[Mapping[str, object]], table: object) -> list[Row]:
    return [
        Row(f"{table}, row {number}", {column_key(name): cell for name, cell in record.items()})
        for number, record in enumerate(records, start=1)
    ]


def listed_rows(
    sheets: Mapping[str, Sequence[Row]], table: object, folder: Folder, options: CorpusOptions
) -> list[SpeechRow]:
    """Each sheet has its own columns."""
    read = [(title, rows, *_read_sheet(rows, table, options)) for title, rows in sheets.items() if rows]
    paths = iter(
        folder.locate([Mention(row.file_name, row.speaker or title) for title, _, rows, _ in read for row in rows])
    )
    found = []
    for _, listed, rows, has_text in read:
        rows = [replace(row, path=next(paths)) for row in rows]
        if not has_text and options.needs_text:
            rows = _with_text_files(rows, folder, options.encoding, no_text_column(listed[0].cells, table))
        _check_repeats(rows, table)
        found += [replace(row, span=WHOLE) for row in rows] if are_already_cut(rows, table) else rows
    return found


def _read_sheet(rows: Sequence[Row], table: object, options: CorpusOptions) -> tuple[list[SpeechRow], bool]:
    columns = list(dict.fromkeys(name for row in rows for name in row.cells))
    audio = _audio_column(rows, columns, options.audio_column, table)
    text, speaker, times = text_column(columns, options, table), speaker_column(columns), TimeColumns.among(columns)
    read = []
    for number, (where, cells) in enumerate(rows, start=1):
        name, data = name_in(cells.get(audio)), sound_in(cells.get(audio), cells)
        if not name and data is None:
            raise InputError(f"{where}: no audio file is named in the column {audio}; is --audio-column needed?")
        if isinstance(transcript := cells.get(text or ""), list | dict):
            raise InputError(f"{where}: {text} holds a list or an object, not text")
        name = name.replace("\\", "/") or f"row {number}"
        others = {key: cell_text(cell) for key, cell in cells.items() if key not in (audio, text)}
        voice, span = cell_text(cells.get(speaker or "")), times.span(cells, where)
        read.append(SpeechRow(name, Path(), cell_text(transcript), voice, span, data, others))
    return read, text is not None


def _audio_column(rows: Sequence[Row], columns: Collection[str], chosen: str | None, table: object) -> str:
    """Of several with a usual name, the one that holds recordings."""
    known = [name for name in AUDIO_COLUMNS if name in columns]
    sounding = [name for name in known if any(holds_sound(row.cells.get(name)) for row in rows[:50])]
    files = {
        name: [name_in(row.cells.get(name)).replace("\\", "/") for row in rows[:50]] for name in known if not sounding
    }
    files = {name: cells for name, cells in files.items() if any(c.lower().endswith(AUDIO_SUFFIXES) for c in cells)}
    if chosen is None and len({tuple(Path(cell).stem for cell in cells) for cells in files.values()}) > 1:
        raise InputError(f"{table}: the recordings could be {' or '.join(files)}; choose with --audio-column")
    column = choose_column(columns, [*sounding, *files, *known], chosen, table)
    if column is None:
        raise InputError(f"{table}: none of {some_of(columns, 12)} names recordings; choose with --audio-column")
    return column


def _with_text_files(
    rows: list[SpeechRow], folder: Folder, encoding: str | None, failure: Exception
) -> list[SpeechRow]:
    pairs = pair_up(folder, folder.with_suffix(TRANSCRIPT_SUFFIXES))
    files = {recording.with_suffix(""): path for path, recording in pairs.items()}
    paths = [files.get(row.path.parent / row.path.stem) if row.span == WHOLE else None for row in rows]
    if not any(paths):
        raise failure
    return [
        replace(row, text=read_transcript(path, encoding)) if path else row
        for row, path in zip(rows, paths, strict=True)
    ]


def _check_repeats(rows: Sequence[SpeechRow], table: object) -> None:
    """A recording that is listed whole with several transcripts may have its times in columns that were missed."""
    groups = defaultdict(list)
    for row in rows:
        if row.span.end is None and row.data is None:
            groups[row.path].append(row)
    repeats = [group for group in groups.values() if len({row.text for row in group}) > 1]
    if not repeats:
        return
    group = max(repeats, key=len)
    numbers = {
        name: times
        for name in group[0].others
        if len(times := [time for row in group if (time := seconds(row.others.get(name))) is not None]) == len(group)
        and len(set(times)) > 1
    }
    named = TimeColumns.among(numbers)
    pairs = (pair for pair in permutations(numbers, 2) if all(map(float.__lt__, *map(numbers.__getitem__, pair))))
    if suspects := [named.start] if named.start else next(pairs, None):
        raise InputError(
            f"{table}: {group[0].file_name} has several rows, which differ in {' and '.join(suspects)}; "
            "give each row's times in seconds, in columns called start and end"
        )
    names = [group[0].file_name for group in repeats]
    logger.warning("%s: listed more than once, with different transcripts: %s", table, some_of(names))
