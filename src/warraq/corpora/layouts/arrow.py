"""Parquet files, and what `datasets` loads from the Hub. Their sound stays on disk."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from datasets import Audio, Dataset, Features, Image, Value, Video
from datasets.exceptions import DatasetsError

from warraq.corpora.columns import choose_column, no_text_column, speaker_column, text_column
from warraq.corpora.folder import Folder
from warraq.corpora.layouts.choice import checked
from warraq.corpora.layouts.table import listed_rows, numbered
from warraq.corpora.rows import WHOLE, CorpusOptions, SpeechRow, cell_text
from warraq.corpora.sound_cells import holds_sound, name_in, sound_in
from warraq.corpora.times import TimeColumns
from warraq_core.audio.decoding import SAMPLE_RATE, load_audio
from warraq_core.documents.corpus_kinds import AUDIO_COLUMNS
from warraq_core.documents.tables import column_key
from warraq_core.errors import InputError

_STANDARD = {
    "file_name": Value("string"),
    "audio": {"path": Value("string"), "bytes": Value("binary"), "start": Value("float64"), "end": Value("float64")},
    "text": Value("string"),
    "speaker": Value("string"),
}
_ROWS_TRIED = 8


def as_dataset(rows: Sequence[SpeechRow]) -> Dataset:
    cells = [row.as_dict() for row in rows]
    columns = {
        name: [row.get(name, "") for row in cells] for name in dict.fromkeys(key for row in cells for key in row)
    }
    return Dataset.from_dict(columns, Features(dict.fromkeys(columns, Value("string")) | _STANDARD))


def read_parquet(files: Sequence[Path], folder: Folder, where: object, options: CorpusOptions) -> Dataset:
    try:
        dataset = Dataset.from_parquet(list(map(str, files)))
    except (DatasetsError, pa.ArrowException, ValueError) as error:
        raise unreadable(where, error) from error
    return standardized(dataset, folder, where, options)


def unreadable(where: object, error: BaseException) -> InputError:
    cause = error.__cause__ if isinstance(error, DatasetsError) and error.__cause__ else error
    return InputError(f"{where} cannot be read: {' '.join(str(cause).split())[:300]}")


def standardized(dataset: Dataset, folder: Folder, where: object, options: CorpusOptions) -> Dataset:
    if len(set(map(column_key, dataset.column_names))) < len(dataset.column_names):
        raise InputError(f"{where}: two of {', '.join(dataset.column_names)} differ only in case or spacing")
    dataset = dataset.rename_columns({name: column_key(name) for name in dataset.column_names})
    raw = dataset.with_format("arrow")  # decoding by `datasets` would need torchcodec
    first = raw[:_ROWS_TRIED].to_pylist()
    sounding = [name for name in dataset.column_names if _is_sound(name, dataset.features[name], first)]
    if options.audio_column is None and len(sounding) > 1 and "audio" not in sounding:
        raise InputError(f"{where}: the recordings could be {' or '.join(sounding)}; choose with --audio-column")
    audio = choose_column(
        sounding if not options.audio_column else dataset.column_names,
        ("audio", *sounding),
        options.audio_column,
        where,
    )
    if audio not in sounding or audio is None:
        rows = numbered(raw.remove_columns(sounding)[:].to_pylist(), where)
        return as_dataset(checked(listed_rows({"": rows}, where, folder, options), where, options))
    media = [
        name for name, kind in dataset.features.items() if name in sounding or isinstance(kind, Audio | Image | Video)
    ]
    return _with_own_sound(raw, audio, media, first, folder, where, options)


def _is_sound(name: str, kind: object, first: list[dict[str, Any]]) -> bool:
    cells = [row[name] for row in first]
    is_likely = name in (*AUDIO_COLUMNS, "array", "speech", "bytes") or isinstance(kind, Audio)
    is_likely = is_likely or any(isinstance(cell, dict) and "sampling_rate" in cell for cell in cells)
    return is_likely and (
        any(map(holds_sound, cells)) or (bool(cells) and not any(cells) and isinstance(kind, Audio | dict))
    )


def _with_own_sound(
    raw: Dataset,
    audio: str,
    media: list[str],
    first: list[dict[str, Any]],
    folder: Folder,
    where: object,
    options: CorpusOptions,
) -> Dataset:
    text, speaker = text_column(raw.column_names, options, where), speaker_column(raw.column_names)
    if text is None and options.needs_text:
        raise no_text_column(raw.column_names, where)
    times = TimeColumns.among(raw.column_names)
    are_parts = all(_is_within(times, cells, sound_in(cells[audio], cells)) for cells in first)
    kept = {name: kind for name, kind in raw.features.items() if name not in media and name not in _STANDARD}
    features = Features(kept | _STANDARD)
    root, confined = folder.root, folder.confined

    def standard(batch: pa.Table, indices: list[int]) -> pa.Table:
        rows = []
        for index, cells in zip(indices, batch.to_pylist(), strict=True):
            name, data = name_in(cells[audio]), sound_in(cells[audio], cells)
            path = Folder(root, confined).path_to(name or f"(row {index + 1} has no sound)")
            span = times.span(cells, f"{where}, row {index + 1}") if are_parts else WHOLE
            said, voice = cell_text(cells.get(text or "")), cell_text(cells.get(speaker or ""))
            name = name or cell_text(cells.get("file_name")) or str(index)
            rows.append({key: cells[key] for key in kept} | SpeechRow(name, path, said, voice, span, data).as_dict())
        return pa.Table.from_pylist(rows, schema=features.arrow_schema)

    options_of_map = {"with_indices": True, "batched": True, "batch_size": 16, "writer_batch_size": 16}
    return raw.map(standard, remove_columns=raw.column_names, features=features, **options_of_map).with_format(None)


def _is_within(times: TimeColumns, cells: dict[str, Any], data: bytes | None) -> bool:
    """Sets such as AMI keep, beside each clip, the times that it had in the recording that it was cut from."""
    try:
        span = times.span(cells, "")
        return span.end is None or not data or span.end <= len(load_audio(data)) / SAMPLE_RATE + 0.2
    except InputError:
        return False
