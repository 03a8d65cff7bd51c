"""A speech corpus in any of the usual layouts, as a `datasets.Dataset`.

Every row has `file_name`, `audio`, `text` and `speaker`, and keeps the other columns of its table.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from warraq.corpora.folder import Folder
from warraq.corpora.named_splits import one_split, split_of
from warraq.corpora.rows import CorpusOptions
from warraq.corpora.text import read_text_rows
from warraq_core.documents.corpus_kinds import (
    ANNOTATION_SUFFIXES,
    HUB_DATASET,
    TABLE_NAMES,
    first_tables,
    is_speech_corpus,
)
from warraq_core.errors import InputError

if TYPE_CHECKING:
    from datasets import Dataset


def read_speech_corpus(sources: Sequence[str | Path], options: CorpusOptions | None = None) -> "Dataset":
    """`sources` are folders, tables, annotation files, archives, Parquet files, or `hf:name[:config[:split]]`."""
    from datasets import concatenate_datasets

    named = [sources] if isinstance(sources, str | Path) else sources
    options = options or CorpusOptions()
    parts = [_read_source(source, options) for source in named]
    if options.for_training:
        parts = list(map(_training_rows, parts, named))
    if len(parts) == 1:
        return parts[0]
    return concatenate_datasets([part.select_columns(["file_name", "audio", "text", "speaker"]) for part in parts])


def read_speech_or_text(sources: Sequence[str], options: CorpusOptions) -> "Dataset":
    """Speech corpora or text files, but not both."""
    spoken = [
        source.lower().endswith(ANNOTATION_SUFFIXES) or is_speech_corpus(source, options.audio_column, options.encoding)
        for source in map(str, sources)
    ]
    if any(spoken) and not all(spoken):
        raise InputError(f"{sources[spoken.index(False)]} is not a speech corpus, and text cannot be mixed with those")
    if any(spoken):
        return read_speech_corpus(sources, options)
    return read_text_rows(map(Path, sources), options.encoding, options.text_column)


def _read_source(source: str | Path, options: CorpusOptions) -> "Dataset":
    from warraq.corpora.layouts.arrow import as_dataset, read_parquet
    from warraq.corpora.layouts.choice import read_rows

    path = Path(source)
    if hub := HUB_DATASET.fullmatch(str(source)):
        from warraq.corpora.layouts.hub import read_hub_dataset

        return read_hub_dataset(hub["name"], hub["config"] or None, hub["split"], options)
    if not path.exists():
        raise InputError(f"{path}: no such file or folder (a data set on the Hub is written hf:NAME)")
    if files := _parquet_files(path):
        return read_parquet(files, Folder(path if path.is_dir() else path.parent), path, options)
    return as_dataset(read_rows(path, options))


def _training_rows(rows: "Dataset", source: str | Path) -> "Dataset":
    column = next((name for name in ("split", "set", "subset", "partition") if name in rows.column_names), None)
    splits = list(map(str, rows[column])) if column else []
    if "train" not in map(split_of, set(splits)):
        return rows
    kept = set(one_split(dict.fromkeys(splits), source))
    return rows.select([number for number, split in enumerate(splits) if split in kept])


def _parquet_files(path: Path) -> list[Path]:
    """Those of one split and one configuration."""
    if not path.is_dir():
        return [path] if path.suffix.lower() == ".parquet" else []
    if not any(path.glob("*.parquet")) and (first_tables(path, TABLE_NAMES) or (path / "wav.scp").exists()):
        return []
    folder = Folder(path)
    files = folder.with_suffix((".parquet",))
    if folder.recordings:
        files = [file for file in files if file.parent == folder.root]
    names = one_split([folder.name_of(file) for file in files], path)
    if len(places := sorted({Path(name).parent for name in names})) > 1:
        raise InputError(
            f"{path} holds corpora of its own, such as {places[0]} and {places[1]}: name the ones you mean"
        )
    return [folder.root / name for name in names]
