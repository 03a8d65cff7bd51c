"""WebDataset's samples: `001.flac` with `001.json` or `001.txt`."""

from collections import defaultdict
from pathlib import Path

from warraq.corpora.folder import Folder, by_preference
from warraq.corpora.layouts.table import listed_rows
from warraq.corpora.pairing import read_transcript
from warraq.corpora.rows import CorpusOptions, SpeechRow
from warraq_core.documents.corpus_kinds import AUDIO_COLUMNS, AUDIO_SUFFIXES, TEXT_COLUMNS
from warraq_core.documents.table_files import Row, read_table
from warraq_core.documents.tables import column_key


def samples_of(folder: Folder) -> list[list[Path]]:
    """The files that share a name up to its first dot, if each such group has one recording at most."""
    groups = defaultdict(list)
    for path in folder.with_suffix((*AUDIO_SUFFIXES, ".json", ".txt")):
        groups[path.parent, path.name.partition(".")[0]].append(path)
    sounds = [{path.stem for path in group if path.suffix.lower() in AUDIO_SUFFIXES} for group in groups.values()]
    are_described = any(stems and len(group) > 1 for stems, group in zip(sounds, groups.values(), strict=True))
    return list(groups.values()) if are_described and all(len(stems) <= 1 for stems in sounds) else []


def webdataset_rows(
    samples: list[list[Path]], folder: Folder, where: object, options: CorpusOptions
) -> list[SpeechRow]:
    rows = []
    for files in samples:
        cells: dict[str, object] = {}
        for path in files:
            if path.suffix.lower() == ".json":
                described = [row.cells for sheet in read_table(path, (), options.encoding).values() for row in sheet]
                cells |= described[0] if len(described) == 1 else {}
        for path in files:
            if path.suffix.lower() == ".txt":
                field = column_key(path.stem.partition(".")[2]) or next((c for c in TEXT_COLUMNS if c in cells), "text")
                cells[field] = read_transcript(path, options.encoding)
        sounds = [path for path in files if path.suffix.lower() in AUDIO_SUFFIXES]
        name = folder.name_of(min(sounds, key=by_preference) if sounds else files[0].with_suffix(".wav"))
        own = {key: cell for key, cell in cells.items() if key not in AUDIO_COLUMNS or key == "id"}
        rows.append(Row(f"{where}, {name}", own | {"file_name": name}))
    return listed_rows(
        {"": rows}, where, folder, CorpusOptions(options.encoding, options.text_column, needs_text=options.needs_text)
    )
