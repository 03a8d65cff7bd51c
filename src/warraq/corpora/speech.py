"""A speech corpus in any of the usual layouts, as a `datasets.Dataset`.

Every row has `file_name`, `audio`, `text` and `speaker`, and keeps the other columns of its table.
"""

import logging
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from warraq.corpora.annotations import ANNOTATION_SUFFIXES, linked_media, read_annotations
from warraq.corpora.text import read_text_rows
from warraq_core.documents.corpus_kinds import AUDIO_SUFFIXES, TABLE_SUFFIXES, is_speech_corpus
from warraq_core.documents.table_files import read_table
from warraq_core.documents.tables import column_key
from warraq_core.documents.text import read_text
from warraq_core.errors import InputError

logger = logging.getLogger(__name__)

_AUDIO_COLUMNS = ("file_name", "path", "audio", "filename", "audio_filepath", "audio_path", "audio_file", "file", "wav")
_ID_COLUMNS = ("stem", "id")
_TEXT_COLUMNS = ("text", "transcription", "sentence", "transcript", "text_diacritized", "text_undiacritized")
_SPEAKER_COLUMNS = ("speaker", "speaker_id", "client_id")
# In order of preference. Common Voice's other tables hold test clips, or clips that listeners rejected.
_TABLE_NAMES = ("metadata.*", "manifest.*", "train.tsv", "validated.tsv", "*_list.tsv", "*_input.json")
_SECONDS = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE]-\d+)?")
_HUB_DATASET = re.compile(r"hf:(?P<name>[^:]+)(?::(?P<config>[^:]*))?(?::(?P<split>.+))?")


@dataclass(frozen=True)
class CorpusOptions:
    """What settles a file that could be read in several ways."""

    encoding: str | None = None
    text_column: str | None = None
    audio_column: str | None = None
    tier: str | None = None
    needs_text: bool = True


def read_speech_corpus(sources: Sequence[str | Path], options: CorpusOptions | None = None) -> Any:
    """`sources` are folders, tables, annotation files, Parquet files, or `hf:name[:config[:split]]`."""
    from datasets import concatenate_datasets

    parts = [_read_source(source, options or CorpusOptions()) for source in sources]
    if len(parts) == 1:
        return parts[0]
    return concatenate_datasets([part.select_columns(["file_name", "audio", "text", "speaker"]) for part in parts])


def read_speech_or_text(sources: Sequence[str], options: CorpusOptions) -> Any:
    """Speech corpora or text files, but not both."""
    spoken = [is_speech_corpus(source) for source in sources]
    if any(spoken) and not all(spoken):
        raise InputError(f"{sources[spoken.index(False)]} is not a speech corpus, and text cannot be mixed with those")
    return read_speech_corpus(sources, options) if any(spoken) else read_text_rows(map(Path, sources), options.encoding)


def _read_source(source: str | Path, options: CorpusOptions) -> Any:
    from datasets import Dataset, Features, Value, load_dataset

    path = Path(source)
    if hub := _HUB_DATASET.fullmatch(str(source)):
        return _from_arrow(
            load_dataset(hub["name"], hub["config"] or None, split=hub["split"] or "train"), path, options
        )
    if not path.exists():
        raise InputError(f"{path}: no such file or folder (a data set on the Hub is written hf:NAME)")
    parquet = [path] if path.suffix.lower() == ".parquet" else sorted(path.glob("*.parquet"))
    if parquet:
        return _from_arrow(Dataset.from_parquet(list(map(str, parquet))), path, options)

    folder = _Folder(path if path.is_dir() else path.parent)
    table = _find_table(path) if path.is_dir() else path
    if table is None:
        rows = list(_loose_rows(folder, options))
    elif table.suffix.lower() in ANNOTATION_SUFFIXES:
        rows = list(_annotated_rows(table, folder, options))
    else:
        rows = list(_table_rows(table, folder, options))
    if not rows:
        raise InputError(f"{path} holds no recording{' with a transcript' if options.needs_text else ''}")
    columns = {name: [row.get(name, "") for row in rows] for name in dict.fromkeys(key for row in rows for key in row)}
    return Dataset.from_dict(columns, Features({**dict.fromkeys(columns, Value("string")), "audio": _audio_feature()}))


def _audio_feature() -> Any:
    from datasets import Value

    return {"path": Value("string"), "bytes": Value("binary"), "start": Value("float64"), "end": Value("float64")}


def _cell(path: object, start: float | None = None, end: float | None = None, data: bytes | None = None) -> Any:
    return {"path": str(path), "bytes": data, "start": start, "end": end}


class _Folder:
    """Finds files by name, however the system that saved the table spelled case, accents and slashes."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def files(self) -> list[Path]:
        found = (path for path in self.root.rglob("*") if path.is_file())
        return sorted(path for path in found if not any(part[0] == "." for part in path.relative_to(self.root).parts))

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        index: dict[str, list[Path]] = {}
        for path in self.files:
            for name in {path.name, path.stem}:
                index.setdefault(_folded(name), []).append(path)
        return index

    def find(self, name: str, suffixes: Collection[str]) -> Path | None:
        """A file of that name or stem. Among several, the one whose folders match; else the choice is the user's."""
        name = name.replace("\\", "/")
        for direct in (self.root / name, self.root / "clips" / name):
            if direct.is_file() and (suffixes is AUDIO_SUFFIXES or direct.suffix.lower() in suffixes):
                return direct
        folders, _, last = _folded(name).rpartition("/")
        found = [path for path in self._by_name.get(last, []) if path.suffix.lower() in suffixes]
        if folders:
            found = [path for path in found if _share_tail(folders, _folded(path.parent.resolve().as_posix()))] or (
                found if ":" in folders or name.startswith("/") else []
            )
        if len({path.parent for path in found}) > 1:
            raise InputError(f"{name} could be {found[0]} or {found[-1]}: give its folder too")
        return min(found, key=lambda path: list(suffixes).index(path.suffix.lower()), default=None)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _share_tail(first: str, second: str) -> bool:
    return first.rpartition("/")[2] == second.rpartition("/")[2]


def _first_tables(folder: Path, patterns: Sequence[str]) -> list[Path]:
    """The tables that match the first pattern that any does."""
    tables = sorted(path for path in folder.iterdir() if path.suffix.lower() in TABLE_SUFFIXES)
    tables = [path for path in tables if not path.name.startswith((".", "~$"))]
    for pattern in patterns:
        if found := [path for path in tables if Path(path.name.lower()).match(pattern)]:
            return found
    return []


def _find_table(folder: Path) -> Path | None:
    found = _first_tables(folder, (*_TABLE_NAMES, "*.[ct]sv", "*.xlsx", "*.jsonl"))
    if len(found) > 1:
        raise InputError(f"{folder} has several tables ({', '.join(path.name for path in found)}): name one")
    if found:
        return found[0]
    nested = sorted(path for pattern in _TABLE_NAMES for path in folder.glob(f"*/{pattern}"))
    if nested:
        raise InputError(f"{folder} holds corpora of its own, such as {nested[0].parent}: name the ones you mean")
    return None


def _choose_column(columns: Collection[str], known: Sequence[str], chosen: str | None, where: object) -> str | None:
    if chosen is not None and column_key(chosen) not in columns:
        raise InputError(f"{where} has no column {chosen!r}; it has {', '.join(columns)}")
    return column_key(chosen) if chosen is not None else next((name for name in known if name in columns), None)


def _text_column(columns: Collection[str], options: CorpusOptions, where: object) -> str | None:
    candidates = [name for name in _TEXT_COLUMNS[:4] if name in columns]
    if len(candidates) > 1 and options.text_column is None and options.needs_text:
        raise InputError(f"{where}: the transcript could be {' or '.join(candidates)}; choose with --text-column")
    return _choose_column(columns, _TEXT_COLUMNS, options.text_column, where)


def _table_rows(table: Path, folder: _Folder, options: CorpusOptions) -> Iterator[dict[str, Any]]:
    keys = (column_key(options.audio_column),) if options.audio_column else (*_AUDIO_COLUMNS, *_ID_COLUMNS)
    rows = [row for sheet in read_table(table, keys, options.encoding) for row in sheet]
    columns = list(dict.fromkeys(name for _, row in rows for name in row))
    audio_column = _choose_column(columns, keys, options.audio_column, table)
    text_column = _text_column(columns, options, table)
    speaker_column = _choose_column(columns, _SPEAKER_COLUMNS, None, table)
    for number, row in rows:
        name = row.get(audio_column or "")
        name = name.get("path") if isinstance(name, dict) else name
        if name is None or name == "":
            raise InputError(f"{number}: no audio file is named; is --audio-column needed?")
        # A missing file stays in the corpus, so that it is reported beside the rows that worked.
        audio = folder.find(str(name), AUDIO_SUFFIXES) or folder.root / str(name)
        text = row.get(text_column or "")
        if text_column is None and (sidecar := folder.find(audio.stem, (".txt",))):
            text = " ".join(read_text(sidecar, options.encoding).split())
        elif text_column is None and options.needs_text:
            raise InputError(f"{table}: none of {', '.join(columns)} is the transcript; name it with --text-column")
        others = {key: str(cell) for key, cell in row.items() if key not in (audio_column, text_column)}
        yield others | {
            "file_name": str(name).replace("\\", "/"),
            "audio": _cell(audio.resolve(), *_span(row, f"{number}")),
            "text": "" if text is None else str(text),
            "speaker": str(row.get(speaker_column or "", "")),
        }


def _span(row: dict[str, Any], where: str) -> tuple[float | None, float | None]:
    """The part of its file that a row stands for, by `start` and `end` or by `offset` and `duration`."""
    for first, second in (("start", "end"), ("offset", "duration")):
        if first in row and second in row and {row[first], row[second]} - {None, ""}:
            typed = [str(row[name]).replace(",", ".") for name in (first, second)]
            if not all(map(_SECONDS.fullmatch, typed)):
                raise InputError(f"{where}: {first} and {second} must be numbers of seconds")
            start, other = map(float, typed)
            return start, other + (start if second == "duration" else 0)
    return None, None


def _annotated_rows(path: Path, folder: _Folder, options: CorpusOptions) -> Iterator[dict[str, Any]]:
    beside = path.relative_to(folder.root).with_suffix("").as_posix()
    found = (folder.find(name, AUDIO_SUFFIXES) for name in (beside, *linked_media(path), path.stem))
    audio = next(filter(None, found), None)
    if audio is None:
        raise InputError(f"{path}: its recording is missing; put it in the same folder, under the same name")
    for utterance in read_annotations(path, options.tier, options.encoding):
        yield {
            "file_name": f"{audio.relative_to(folder.root).as_posix()}#t={utterance.start:.3f},{utterance.end:.3f}",
            "audio": _cell(audio.resolve(), utterance.start, utterance.end),
            "text": utterance.text,
            "speaker": utterance.speaker,
        }


def _loose_rows(folder: _Folder, options: CorpusOptions) -> Iterator[dict[str, Any]]:
    """Recordings beside `.txt` or annotation files. A subfolder is taken to be a speaker."""
    annotations: dict[Path, Path] = {}
    for suffix in reversed(ANNOTATION_SUFFIXES) if options.needs_text else ():
        annotations |= {path.with_suffix(""): path for path in folder.files if path.suffix.lower() == suffix}
    annotated = set()
    for path in sorted(annotations.values()):
        for row in _annotated_rows(path, folder, options):
            annotated.add(row["audio"]["path"])
            yield row
    for audio in folder.files:
        if audio.suffix.lower() not in AUDIO_SUFFIXES or str(audio.resolve()) in annotated:
            continue
        name = audio.relative_to(folder.root)
        sidecar = folder.find(name.with_suffix(".txt").as_posix(), (".txt",))
        text = " ".join(read_text(sidecar, options.encoding).split()) if sidecar and options.needs_text else ""
        speaker = name.parts[0] if len(name.parts) > 1 else ""
        yield {"file_name": name.as_posix(), "audio": _cell(audio.resolve()), "text": text, "speaker": speaker}


def _from_arrow(dataset: Any, source: Path, options: CorpusOptions) -> Any:
    from datasets import Audio, Features, Value

    dataset = dataset.rename_columns({name: column_key(name) for name in dataset.column_names})
    audio_column = _choose_column(dataset.column_names, ("audio", *_AUDIO_COLUMNS), options.audio_column, source)
    text_column = _text_column(dataset.column_names, options, source)
    speaker_column = _choose_column(dataset.column_names, _SPEAKER_COLUMNS, None, source)
    if audio_column is None or (text_column is None and options.needs_text):
        raise InputError(f"{source} has {', '.join(dataset.column_names)}; use --audio-column and --text-column")
    if isinstance(dataset.features[audio_column], Audio):
        dataset = dataset.cast_column(audio_column, Audio(decode=False))  # decoding there would need torchcodec
    root = source if source.is_dir() else source.parent

    def standard(row: dict[str, Any], index: int) -> dict[str, Any]:
        audio = row[audio_column] if isinstance(row[audio_column], dict) else {"path": row[audio_column]}
        name = audio.get("path") or str(index)
        return {
            "file_name": name,
            "audio": _cell((root / name).resolve(), data=audio.get("bytes")),
            "text": row.get(text_column or "") or "",
            "speaker": str(row.get(speaker_column or "", "")),
        }

    added = {
        "file_name": Value("string"),
        "audio": _audio_feature(),
        "text": Value("string"),
        "speaker": Value("string"),
    }
    features = Features({**{name: kind for name, kind in dataset.features.items() if name != audio_column}, **added})
    return dataset.map(standard, with_indices=True, remove_columns=[audio_column], features=features)
