"""Which recording a transcript's file belongs to, where only their names tell."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from warraq.corpora.folder import KIND_WORD, Folder, by_preference, folded
from warraq_core.documents.text import read_text
from warraq_core.errors import InputError

TRANSCRIPT_SUFFIXES = (".txt", ".lab")


def read_transcript(path: Path, encoding: str | None) -> str:
    return " ".join(read_text(path, encoding).split())


def pair_up(folder: Folder, transcripts: Collection[Path]) -> dict[Path, Path]:
    """The recording of each transcript that has one: its namesake beside it, or in a tree that mirrors its own.

    `audio/anna/1.wav` goes with `text/anna/1.txt`, and never with `bob/1.txt`.
    """
    named = [path for path in transcripts if folder.called(path.stem)]
    pairs = {}
    for path in named:
        if beside := [each for each in folder.beside(path, path.stem) if each.parent == path.parent]:
            pairs[path] = min(beside, key=lambda each: (path.stem not in (each.stem, each.name), by_preference(each)))
    spelled = {recording for path, recording in pairs.items() if path.stem == recording.stem}
    pairs = {path: each for path, each in pairs.items() if path.stem == each.stem or each not in spelled}
    taken = {recording.with_suffix("") for recording in pairs.values()}
    trees = _Trees(folder, named)
    mirrors = defaultdict(list)  # or a thousand speakers who each have a 1.wav would all be compared
    for recording in folder.recordings:
        mirrors[folded(recording.stem), *trees.places[recording.parent]].append(recording)
    claims = defaultdict(list)
    for path in named:
        if path not in pairs:
            namesakes = mirrors.get((folded(path.stem), *trees.places[path.parent])) or folder.called(path.stem)
            free = [each for each in namesakes if each.with_suffix("") not in taken]
            if found := trees.mirroring(path, free):
                _refuse_several(path, found)
                claims[min(found, key=by_preference)].append(path)
    for recording, paths in claims.items():
        closest = trees.mirroring(recording, paths)
        _refuse_several(recording, closest)
        pairs |= dict.fromkeys(closest, recording)
    return pairs


def _refuse_several(path: Path, partners: Sequence[Path]) -> None:
    if len({partner.with_suffix("") for partner in partners}) > 1:
        raise InputError(f"{path} could go with {partners[0]} or {partners[-1]}: put each pair in one folder")


class _Trees:
    def __init__(self, folder: Folder, transcripts: Sequence[Path]) -> None:
        kinds = (folder.recordings, transcripts)
        self.mixed = {path.parent for path in kinds[0]} & {path.parent for path in kinds[1]}
        tops = [{path.relative_to(folder.root).parts[0] for path in paths} for paths in kinds]
        # One folder of all the sound and one of all the text are known by that, whatever they are called.
        are_two_trees = len(transcripts) > 1 and len(tops[0]) == len(tops[1]) == 1 and tops[0] != tops[1]
        self.places = {
            parent: _telling_words(parent.relative_to(folder.root).parts[are_two_trees:])
            for parent in {path.parent for paths in kinds for path in paths}
        }

    def mirroring(self, path: Path, candidates: Sequence[Path]) -> list[Path]:
        own = self.places[path.parent]
        if same := [each for each in candidates if self.places[each.parent] == own]:
            return same
        apart = [each for each in candidates if self.mixed.isdisjoint((path.parent, each.parent))]
        return [each for each in apart if _is_within(*sorted((own, self.places[each.parent]), key=len))]


def _telling_words(folders: Sequence[str]) -> list[str]:
    words = re.findall(r"mp3|\d+|[^\d\s_./-]+", folded("/".join(folders)))
    return [word for word in words if not KIND_WORD.fullmatch(word)]


def _is_within(shorter: list[str], longer: list[str]) -> bool:
    rest = iter(longer)
    return all(word in rest for word in shorter)
