"""Tells a speech corpus from a document, quickly enough for a command to ask before it loads anything."""

import glob
import re
from pathlib import Path

from warraq_core.errors import InputError

AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".m4a", ".ogg", ".opus", ".aac", ".aif", ".aiff", ".wma", ".amr", ".oga", ".sph"),
    *(".au", ".caf", ".3gp", ".webm", ".mp4", ".mkv", ".mov", ".avi", ".mpg", ".mpeg", ".m4v", ".wmv"),
)
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".json")
TIER_SUFFIXES = (".eaf", ".textgrid")
ANNOTATION_SUFFIXES = (*TIER_SUFFIXES, ".srt", ".vtt", ".sbv")

# Each in order of preference.
AUDIO_COLUMNS = (
    *("file_name", "path", "audio", "filename", "audio_filepath", "audio_path", "audio_file", "audio_file_name"),
    *("audio_filename", "wav_filename", "wav_path", "file_path", "filepath", "file", "wav", "stem", "id"),
)
TEXT_COLUMNS = ("text", "transcription", "sentence", "transcript", "text_diacritized", "text_undiacritized")
# Common Voice's other tables hold test clips, or clips that listeners rejected.
TABLE_NAMES = ("metadata.*", "manifest.*", "train.tsv", "validated.tsv", "*_list.tsv", "*_input.json")

HUB_DATASET = re.compile(r"hf:(?P<name>[^:]+)(?::(?P<config>[^:]*))?(?::(?P<split>.+))?")
_ROWS_TRIED = 5


def is_speech_corpus(source: str | Path, audio_column: str | None = None, encoding: str | None = None) -> bool:
    """A table is one only if it names recordings, or the user says which of its columns does."""
    path, suffix = Path(source), Path(source).suffix.lower()
    if HUB_DATASET.fullmatch(str(source)):
        return True
    if path.is_dir():
        telling = (*AUDIO_SUFFIXES, ".parquet", ".scp", ".yaml")
        found = (file for file in path.rglob("*") if file.suffix.lower() in telling)
        if any(file.suffix != ".yaml" or is_segment_list(file) for file in found):
            return True
        # A folder of text may hold a stray table, so only one with a corpus's own name counts.
        return any(is_speech_corpus(table, audio_column, encoding) for table in first_tables(path, TABLE_NAMES))
    if suffix in TABLE_SUFFIXES:
        return audio_column is not None or _names_recordings(path, encoding)
    return suffix in (".parquet", *TIER_SUFFIXES) or path.name == "wav.scp" or is_segment_list(path)


def is_segment_list(path: Path) -> bool:
    """Whether this is the `txt/train.yaml` of IWSLT and MuST-C."""
    return path.suffix == ".yaml" and path.absolute().parent.name == "txt"


def first_tables(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    """The tables that match the first pattern that any does."""
    tables = sorted(path for path in folder.iterdir() if path.suffix.lower() in TABLE_SUFFIXES)
    tables = [path for path in tables if not path.name.startswith((".", "~$"))]
    for pattern in patterns:
        if found := [path for path in tables if Path(path.name.lower()).match(pattern)]:
            return found
    return []


def _names_recordings(table: Path, encoding: str | None) -> bool:
    from warraq_core.documents.table_files import first_rows

    try:
        rows = first_rows(table, AUDIO_COLUMNS, _ROWS_TRIED, encoding)
    except InputError:
        return False  # whoever reads it next says what is wrong
    if any(name.startswith(("audio", "wav")) for row in rows for name in row.keys() & AUDIO_COLUMNS):
        return True
    names = {str(row[name]) for row in rows for name in row.keys() & AUDIO_COLUMNS if row[name]}
    if any(name.lower().endswith(AUDIO_SUFFIXES) for name in names):
        return True
    stems = {re.split(r"[/\\]", name)[-1] for name in names if len(name) < 200}
    patterns = [f"{'*/' * depth}{glob.escape(stem)}.*" for depth in range(3) for stem in stems]
    return any(path.suffix.lower() in AUDIO_SUFFIXES for pattern in patterns for path in table.parent.glob(pattern))
