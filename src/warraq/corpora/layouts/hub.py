"""A data set on the Hub. `datasets` says which files make up a split; audio files are then read like local ones."""

import re
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zipfile import BadZipFile

from datasets import Dataset, load_dataset, load_dataset_builder
from datasets.exceptions import DatasetsError
from huggingface_hub import HfApi, HfFileSystem, hf_hub_download
from huggingface_hub.hf_file_system import HfFileSystemResolvedRepositoryPath

from warraq.corpora.folder import Folder, folded
from warraq.corpora.layouts.archives import is_archive, unpacked
from warraq.corpora.layouts.arrow import as_dataset, standardized, unreadable
from warraq.corpora.layouts.choice import checked, gathered_rows
from warraq.corpora.rows import CorpusOptions
from warraq.corpora.sound_cells import name_in
from warraq_core.documents.corpus_kinds import ANNOTATION_SUFFIXES, AUDIO_COLUMNS, AUDIO_SUFFIXES, TABLE_SUFFIXES
from warraq_core.documents.table_files import read_table
from warraq_core.documents.tables import NoHeaderError, column_key
from warraq_core.errors import InputError

_LOADED_BY_DATASETS = ("parquet", "arrow", "cache")


def read_hub_dataset(name: str, config: str | None, split: str | None, options: CorpusOptions) -> Dataset:
    where = f"hf:{name}"
    try:
        builder = load_dataset_builder(name, config)
        splits = {str(key): list(files) for key, files in (builder.config.data_files or {}).items()}
        split = split or ("train" if len(splits) != 1 else next(iter(splits)))
        if unknown := [each for each in re.sub(r"\[.*?\]", "", split).split("+") if splits and each not in splits]:
            raise InputError(
                f"{where} has no split {unknown[0]!r}; it has {', '.join(splits)} (write hf:NAME:CONFIG:SPLIT)"
            )
        if builder.name in _LOADED_BY_DATASETS:
            loaded = load_dataset(name, config, split=split)
            return standardized(loaded, Folder(Path(name), confined=True), where, options)
    except InputError:
        raise
    except (DatasetsError, FileNotFoundError, ValueError, RuntimeError, BadZipFile) as error:
        raise unreadable(where, error) from error
    if "[" in split:
        raise InputError(f"{where} is a folder of files, so a part of a split cannot be taken")
    repository = _Repository(name, next(iter(splits.values()))[0])
    own = {repository.name_of(url) for each in split.split("+") for url in splits[each]}
    others = {repository.name_of(url) for urls in splits.values() for url in urls} - own
    folder = unpacked(repository.fetch(own | _companions(repository, own, others, options)))
    rows = gathered_rows(folder, where, options)
    # One table may list the recordings of every split.
    rows = [row for row in rows if folder.name_of(row.path) not in others]
    return as_dataset(checked(rows, where, options))


def _resolved(url: str) -> HfFileSystemResolvedRepositoryPath:
    path = HfFileSystem().resolve_path(url)
    if not isinstance(path, HfFileSystemResolvedRepositoryPath):
        raise InputError(f"{url} is not in a data set's repository; download it, and name the folder")
    return path


class _Repository:
    """One revision of a data set, or a local folder laid out as one."""

    def __init__(self, name: str, url: str) -> None:
        self.local = Folder(Path(name)) if Path(name).is_dir() else None
        self.remote = None if self.local else _resolved(url)
        self.name = name

    def name_of(self, url: str) -> str:
        if self.local is not None:
            return self.local.name_of(Path(url).parent.resolve() / Path(url).name)
        return _resolved(url).path_in_repo

    def names(self) -> list[str]:
        if self.remote is not None:
            return HfApi().list_repo_files(self.remote.repo_id, repo_type="dataset", revision=self.remote.revision)
        return [self.local.name_of(path) for path in self.local.files] if self.local else []

    def fetch(self, names: Collection[str]) -> dict[str, Path]:
        if (remote := self.remote) is None:
            return {name: Path(self.name, name) for name in names}

        def download(name: str) -> Path:
            return Path(hf_hub_download(remote.repo_id, name, repo_type="dataset", revision=remote.revision))

        with ThreadPoolExecutor(8) as pool:
            return dict(zip(names, pool.map(download, names), strict=True))


def _companions(repository: _Repository, own: set[str], others: set[str], options: CorpusOptions) -> set[str]:
    """What `datasets` leaves out of a split: the recordings that its table names, and the files beside them."""
    rest = [name for name in repository.names() if name not in own]
    tables = {name for name in own if name.lower().endswith(TABLE_SUFFIXES)}
    stems = {str(Path(name).with_suffix("")) for name in own}
    beside = (*AUDIO_SUFFIXES, *ANNOTATION_SUFFIXES, ".txt", ".lab", ".json")
    found = {name for name in rest if name.lower().endswith(beside) and str(Path(name).with_suffix("")) in stems}
    if not tables:
        above = {parent for name in own for parent in Path(name).parents}
        return found | {name for name in rest if Path(name).stem == "metadata" and Path(name).parent in above}
    if any(name.lower().endswith(AUDIO_SUFFIXES) or is_archive(name) for name in own):
        return found
    keys = (column_key(options.audio_column),) if options.audio_column else AUDIO_COLUMNS
    try:
        sheets = [read_table(Path(path), keys, options.encoding) for path in unpacked(repository.fetch(tables)).files]
    except NoHeaderError:
        return found
    cells = (row.cells.get(key) for each in sheets for rows in each.values() for row in rows for key in keys)
    named = {folded(re.split(r"[/\\]", name_in(cell))[-1]) for cell in cells}
    sounds = [name for name in rest if name.lower().endswith(AUDIO_SUFFIXES)]
    listed = {name for name in sounds if not named.isdisjoint((folded(Path(name).name), folded(Path(name).stem)))}
    return found | (listed or {name for name in rest if is_archive(name) and name not in others})
