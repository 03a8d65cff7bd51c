"""Recordings with no table: each has a file of its own that holds its transcript, or marks its utterances."""

import logging
from pathlib import Path

from warraq.corpora.folder import KIND_WORD, Folder, folded
from warraq.corpora.layouts.annotated import annotated_rows
from warraq.corpora.pairing import TRANSCRIPT_SUFFIXES, pair_up, read_transcript
from warraq.corpora.rows import CorpusOptions, SpeechRow, some_of
from warraq_core.documents.corpus_kinds import ANNOTATION_SUFFIXES

logger = logging.getLogger(__name__)

_PAPERWORK = ("readme", "licen", "copying", "citation", "changelog")


def loose_rows(folder: Folder, options: CorpusOptions) -> list[SpeechRow]:
    """A subfolder is taken to be a speaker."""
    if not options.needs_text:
        return [_row(recording, "", folder) for recording in folder.recordings]
    rows = annotated_rows(folder.with_suffix(ANNOTATION_SUFFIXES), folder, options)
    annotated = {row.path.with_suffix("") for row in rows}
    files = folder.with_suffix(TRANSCRIPT_SUFFIXES)
    pairs = pair_up(folder, files)
    transcripts = {recording: path for path, recording in pairs.items()}  # sorted, so .txt replaces .lab
    for recording in folder.recordings:
        if recording.with_suffix("") not in annotated:
            path = transcripts.get(recording)
            rows.append(_row(recording, read_transcript(path, options.encoding) if path else "", folder))
    alone = [
        folder.name_of(path) for path in files if path not in pairs and not folded(path.name).startswith(_PAPERWORK)
    ]
    if alone and any(row.text for row in rows):
        logger.warning("%s: no recording goes with %s", folder.root, some_of(alone))
    return rows


def _row(recording: Path, text: str, folder: Folder) -> SpeechRow:
    name = folder.name_of(recording)
    speakers = (part for part in name.split("/")[:-1] if not KIND_WORD.fullmatch(folded(part)))
    return SpeechRow(name, recording, text, next(speakers, ""))
