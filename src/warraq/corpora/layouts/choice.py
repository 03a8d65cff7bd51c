"""Tells which layout a file or folder has, and reads it."""

import logging
from collections.abc import Sequence
from pathlib import Path

from warraq.corpora.folder import Folder
from warraq.corpora.layouts.annotated import annotated_rows
from warraq.corpora.layouts.archives import is_archive, unpacked
from warraq.corpora.layouts.iwslt import iwslt_rows
from warraq.corpora.layouts.kaldi import kaldi_rows, librispeech_rows
from warraq.corpora.layouts.loose import loose_rows
from warraq.corpora.layouts.table import table_rows
from warraq.corpora.layouts.webdataset import samples_of, webdataset_rows
from warraq.corpora.named_splits import one_split, split_of
from warraq.corpora.rows import WHAT_TO_BUILD, CorpusOptions, SpeechRow, some_of
from warraq_core.documents.corpus_kinds import (
    ANNOTATION_SUFFIXES,
    AUDIO_SUFFIXES,
    TABLE_NAMES,
    TABLE_SUFFIXES,
    first_tables,
    is_segment_list,
    is_speech_corpus,
)
from warraq_core.errors import InputError

logger = logging.getLogger(__name__)


def read_rows(path: Path, options: CorpusOptions) -> list[SpeechRow]:
    """The rows of any local corpus but Parquet."""
    if path.is_dir():
        rows = _folder_rows(Folder(path), path, options)
    elif is_archive(path):
        rows = _archive_rows(unpacked({path.name: path}), path, options)
    elif path.suffix.lower() in AUDIO_SUFFIXES:
        raise InputError(f"{path} is a recording, not a corpus; name its folder or its table")
    else:
        folder = Folder(path.parent)
        rows = _listing_rows(folder.root / path.name, folder, options)
    return checked(rows, path, options)


def checked(rows: list[SpeechRow], where: object, options: CorpusOptions) -> list[SpeechRow]:
    if not rows:
        raise InputError(f"{where} holds no recording{' with a transcript' if options.needs_text else ''}")
    return rows


def gathered_rows(folder: Folder, where: object, options: CorpusOptions) -> list[SpeechRow]:
    """For files that are known to be one split: every table among them is read."""
    listings = _listings(folder) or [
        path for path in folder.with_suffix(TABLE_SUFFIXES) if _is_table(path, folder, options)
    ]
    if listings := listings or folder.with_suffix((".parquet",)):
        return [row for path in listings for row in _listing_rows(path, folder.inner(path.parent), options)]
    if not folder.with_suffix(ANNOTATION_SUFFIXES) and (samples := samples_of(folder)):
        return webdataset_rows(samples, folder, where, options)
    return _unlisted_rows(folder, where, options)


def _archive_rows(folder: Folder, where: object, options: CorpusOptions) -> list[SpeechRow]:
    while (
        len(inside := [path for path in folder.root.iterdir() if path.name != "__MACOSX"]) == 1 and inside[0].is_dir()
    ):
        folder = folder.inner(inside[0])
    return _folder_rows(folder, where, options)


def _listing_rows(path: Path, folder: Folder, options: CorpusOptions) -> list[SpeechRow]:
    if path.name == "wav.scp":
        return kaldi_rows(folder, options)
    if is_segment_list(path):
        return iwslt_rows(path, folder.inner(path.parents[1]), options)
    if path.suffix.lower() in ANNOTATION_SUFFIXES:
        return annotated_rows([path], folder, options)
    return table_rows(path, folder, options)


def _folder_rows(folder: Folder, where: object, options: CorpusOptions) -> list[SpeechRow]:
    root = folder.root
    if (root / "wav.scp").is_file():
        return kaldi_rows(folder, options)
    lists = [path for path in sorted([*root.glob("*.yaml"), *root.glob("txt/*.yaml")]) if is_segment_list(path)]
    strays = [
        path for path in sorted(root.iterdir()) if path.suffix.lower() in TABLE_SUFFIXES and path.name[0] not in ".~"
    ]
    tables = first_tables(root, TABLE_NAMES) or lists or [path for path in strays if _is_table(path, folder, options)]
    if len(tables) > 1:
        raise InputError(f"{where} has several tables ({some_of([path.name for path in tables])}): name one")
    if tables:
        if others := [path.name for path in strays if path != tables[0] and _is_table(path, folder, options)]:
            logger.warning("%s: %s is read, not %s", where, tables[0].name, some_of(others))
        return _listing_rows(tables[0], folder, options)
    if nested := _listings(folder):
        raise InputError(f"{where} holds corpora of its own, such as {nested[0].parent}: name the ones you mean")
    archives = {folder.name_of(path): path for path in folder.files if is_archive(path)}
    if archives and not folder.recordings:
        return gathered_rows(unpacked({name: archives[name] for name in one_split(archives, where)}), where, options)
    if options.needs_text:
        _refuse_several_splits(folder, where)
    return _unlisted_rows(folder, where, options, [path for path in strays if path.suffix.lower() != ".json"])


def _unlisted_rows(
    folder: Folder, where: object, options: CorpusOptions, strays: Sequence[Path] = ()
) -> list[SpeechRow]:
    if lists := [path for path in folder.files if path.name.endswith(".trans.txt")]:
        return librispeech_rows(lists, folder, options)
    rows = loose_rows(folder, options)
    if not options.needs_text or any(row.text for row in rows):
        return rows
    if len(strays) == 1:
        return table_rows(strays[0], folder, options)  # for its own account of what is wrong with it
    if samples := samples_of(folder):
        return webdataset_rows(samples, folder, where, options)
    raise InputError(f"{where} has no layout that pairs recordings with transcripts; {WHAT_TO_BUILD}")


def _is_table(path: Path, folder: Folder, options: CorpusOptions) -> bool:
    """A JSON file of a recording's own name describes just that recording."""
    is_about_one = path.suffix.lower() == ".json" and bool(folder.called(path.name.partition(".")[0]))
    return not is_about_one and is_speech_corpus(path, options.audio_column, options.encoding)


def _listings(folder: Folder) -> list[Path]:
    """The tables that have a corpus's own name, however deep."""
    parents = dict.fromkeys(path.parent for path in folder.with_suffix(TABLE_SUFFIXES))
    tables = [table for parent in parents for table in first_tables(parent, TABLE_NAMES) if is_speech_corpus(table)]
    return tables + [path for path in folder.files if path.name == "wav.scp" or is_segment_list(path)]


def _refuse_several_splits(folder: Folder, where: object) -> None:
    places = {folder.name_of(parent) for parent in {path.parent for path in folder.recordings} - {folder.root}}
    splits = {split_of(place): place for place in sorted(places)}
    if len(splits.keys() - {None}) > 1:
        names = " and ".join(place for split, place in splits.items() if split)
        raise InputError(f"{where} holds several splits, such as {names}: name the one you mean")
