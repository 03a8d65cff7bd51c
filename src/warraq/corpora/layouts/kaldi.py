"""Kaldi's data folders, and LibriSpeech's lists, which have the form of its `text`."""

import re
from collections.abc import Sequence
from pathlib import Path

from warraq.corpora.folder import Folder, Mention
from warraq.corpora.rows import WHOLE, CorpusOptions, Span, SpeechRow
from warraq.corpora.times import seconds
from warraq_core.documents.text import read_lines
from warraq_core.errors import InputError


def kaldi_rows(folder: Folder, options: CorpusOptions) -> list[SpeechRow]:
    """A row for every utterance that any of the files names."""

    def optional(name: str) -> dict[str, str]:
        return _entries(folder.root / name, options.encoding) if (folder.root / name).is_file() else {}

    listing = folder.root / "wav.scp"
    names = _entries(listing, options.encoding)
    for key, name in names.items():
        if name.endswith("|") or re.search(r"\.ark:\d+", name):
            what = "a command, which Warraq never runs" if name.endswith("|") else "a place in an archive"
            raise InputError(f"{listing}: {key} is {what}; save its sound to a file, and list that file's path")
    paths = dict(zip(names, folder.locate([Mention(name) for name in names.values()]), strict=True))
    texts, speakers, segments = optional("text"), optional("utt2spk"), optional("segments")
    if options.needs_text and not texts:
        raise InputError(f"{folder.root} has no file called text, with an utterance's id and its words on each line")
    parts = {key: _segment(key, entry, folder.root / "segments") for key, entry in segments.items()}
    used = {recording for recording, _ in parts.values()}
    # Beside segments, an id that only `text` and wav.scp share may still be a part of its recording.
    parts |= {
        key: (key, WHOLE) for key in names if key not in used and key not in parts and not (segments and key in texts)
    }
    rows = []
    for key in dict.fromkeys([*texts, *parts]):
        recording, span = parts.get(key, ("", WHOLE))
        missing = folder.root / f"({key} is not in {'segments' if segments and not recording else 'wav.scp'})"
        path = paths.get(recording, missing)
        rows.append(SpeechRow(key, path, texts.get(key, ""), speakers.get(key, ""), span))
    return rows


def librispeech_rows(lists: Sequence[Path], folder: Folder, options: CorpusOptions) -> list[SpeechRow]:
    entries = [(path, *entry) for path in lists for entry in _entries(path, options.encoding).items()]
    paths = folder.locate([Mention(folder.name_of(path.parent / key)) for path, key, _ in entries])
    return [
        SpeechRow(folder.name_of(path), path, text, key.partition("-")[0])
        for (_, key, text), path in zip(entries, paths, strict=True)
    ]


def _entries(path: Path, encoding: str | None) -> dict[str, str]:
    entries: dict[str, str] = {}
    for number, line in enumerate(read_lines(path, encoding), start=1):
        if line.strip():
            key, value, *_ = (*line.strip().split(maxsplit=1), "")
            if entries.setdefault(key, value) != value:
                raise InputError(f"{path}, line {number}: {key} is listed twice")
    return entries


def _segment(key: str, entry: str, where: Path) -> tuple[str, Span]:
    fields = entry.split()
    if len(fields) == 4:
        raise InputError(f"{where}: {key} is in one channel of its recording; save each channel to a file of its own")
    if len(fields) == 3 and (start := seconds(fields[1])) is not None:
        end = seconds(fields[2])
        if re.fullmatch(r"-1(\.0*)?", fields[2]) or (end is not None and end >= start):
            return fields[0], Span(start, end)
    raise InputError(f"{where}: {key} must be followed by a recording's id, a start and a later end, in seconds")
