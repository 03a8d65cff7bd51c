"""The files of a corpus's folder, and which of them its table means."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import product, takewhile
from pathlib import Path
from typing import NamedTuple

from warraq_core.documents.corpus_kinds import AUDIO_SUFFIXES
from warraq_core.errors import InputError

# Words in a folder's name that say what kind of file it holds, not whose.
KIND_WORD = re.compile(
    r"(?:audio|wave?|clip|sound|recording|media|video|mp3|flac|opus|ogg|data|file|text|txt|transcript(?:ion)?"
    r"|annotation|lab(?:el)?|eaf|elan|textgrid|praat|subtitle|caption|srt|vtt|alignment)s?"
)
_ABSOLUTE = re.compile(r"/|[a-zA-Z]+:/")
Parts = tuple[str, ...]


class Mention(NamedTuple):
    """A recording as a table names it."""

    name: str
    owner: str = ""
    """Its speaker or sheet, which may be the name of its folder."""


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def by_preference(recording: Path) -> int:
    return AUDIO_SUFFIXES.index(recording.suffix.lower())


class Folder:
    """Names in a `confined` folder, which came from the Hub or an archive, cannot lead out of it."""

    def __init__(self, root: Path, confined: bool = False) -> None:
        self.root, self.confined = root.resolve(), confined

    @cached_property
    def files(self) -> list[Path]:
        return sorted(_walk(self.root, frozenset()))

    @cached_property
    def recordings(self) -> list[Path]:
        return self.with_suffix(AUDIO_SUFFIXES)

    def with_suffix(self, suffixes: Collection[str]) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in suffixes]

    def inner(self, root: Path) -> "Folder":
        return self if root == self.root else Folder(root, self.confined)

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else path.name

    def called(self, name: str, under: str | None = None) -> list[Path]:
        """The recordings of that name or stem, in any case and spelling of accents; `under` a folder of that name."""
        return self._by_name.get((folded(name), under and folded(under)), [])

    def beside(self, path: Path, name: str) -> list[Path]:
        place = folded(str(path.parent))
        nearby = self.called(name, None if path.parent == self.root else path.parent.name)
        return [each for each in nearby if folded(str(each.parent)) == place]

    def path_to(self, name: str, base: Path | None = None) -> Path:
        path = Path(os.path.normpath((base or self.root) / name.replace("\\", "/")))
        return self.root / "(elsewhere)" / path.name if self.confined and not path.is_relative_to(self.root) else path

    def locate(self, mentions: Sequence[Mention]) -> list[Path]:
        """Each one's recording, or else the place where it is missing.

        A table's files may have moved together. One missing file is never replaced by a namesake from elsewhere.
        """
        groups: dict[Parts, list[Mention]] = defaultdict(list)
        for mention in dict.fromkeys(mentions):
            name = mention.name.replace("\\", "/")
            groups[_parts(name)[:1] if _ABSOLUTE.match(name) else ()].append(mention)
        found: dict[Mention, Path] = {}
        for anchor, group in groups.items():
            found |= self._locate_together(group, is_absolute=bool(anchor))
        claims = defaultdict(list)
        for mention, path in found.items():
            claims[path].append(mention)
        kept = {each: path for path, rivals in claims.items() for each in self._rightful(path, rivals)}
        return [kept.get(each) or self.path_to(each.name) for each in mentions]

    def _rightful(self, path: Path, rivals: list[Mention]) -> list[Mention]:
        """Of different names that lead to one file, only the file's own."""
        if len({each.name for each in rivals}) == 1:
            return rivals
        rivals = [each for each in rivals if _is_spelled_as(each.name, path)] or rivals
        if len({_parts(each.name)[:-1] for each in rivals}) == 1:
            return rivals
        return [each for each in rivals if self._at(self.root, each.name) == path]

    def _locate_together(self, group: list[Mention], is_absolute: bool) -> dict[Mention, Path]:
        for base in (self.root, self.root / "clips"):
            found = {each: path for each in group if (path := self._at(base, each.name))}
            if found:
                return found
        if found := self._deeper(group):
            return found
        levels = zip(*(_parts(each.name)[:-1] for each in group), strict=False)
        shared = [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]
        here = {folded(path.name): path for path in sorted(self.root.glob("*/"))}
        bases = [self.root, *(path for name, path in here.items() if KIND_WORD.fullmatch(name))]
        for cut, left_off in enumerate(shared, start=1):
            tails = {each: _parts(each.name)[cut:] for each in group}
            is_container = is_absolute or left_off == folded(self.root.name) or KIND_WORD.fullmatch(left_off)
            if left_off not in here and (is_container or all(len(tail) > 1 for tail in tails.values())):
                for base in bases:
                    if found := {each: path for each in group if (path := self._at(base, "/".join(tails[each])))}:
                        return found
        # Kaldi's and NeMo's paths start where the recipe is run, above the table.
        for base in self.root.parents[:3]:
            paths = {each: self.path_to(each.name, base) for each in group if len(_parts(each.name)) > 1}
            if found := {each: path for each, path in paths.items() if os.path.isfile(path)}:  # noqa: PTH113
                return found
        return {}

    def _at(self, base: Path, name: str) -> Path | None:
        direct = self.path_to(name, base)
        if os.path.isfile(direct):  # noqa: PTH113  # Path.is_file raises for a name that is too long
            return direct
        return _only(name, self.beside(direct, direct.name))

    def _deeper(self, group: list[Mention]) -> dict[Mention, Path]:
        """For a table that leaves out the first folders of its paths."""
        owners, found = {folded(each.owner) for each in group}, {}
        for each in group:
            *folders, last = _parts(each.name) or ("",)
            own = self.called(last, each.owner) if each.owner else []
            candidates = own or self.called(last, folders[-1] if folders else None)
            places = {path: _parts(self.name_of(path))[:-1] for path in candidates}
            fitting = [path for path, place in places.items() if list(place[len(place) - len(folders) :]) == folders]
            if path := _only(each.name, [path for path in fitting if own or owners.isdisjoint(places[path])]):
                found[each] = path
        return found

    @cached_property
    def _by_name(self) -> dict[tuple[str, str | None], list[Path]]:
        index: dict[tuple[str, str | None], list[Path]] = defaultdict(list)
        for path in self.recordings:
            for key in product((folded(path.name), folded(path.stem)), {None, *_parts(self.name_of(path))[:-1]}):
                index[key].append(path)
        return index


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """Follows links to folders, where recordings are often kept, but not in a ring."""
    if (real := folder.resolve()) not in above and os.access(folder, os.R_OK):
        for entry in os.scandir(folder):
            if not entry.name.startswith((".", "~$", "__MACOSX")):
                yield from _walk(Path(entry), above | {real}) if entry.is_dir() else [Path(entry)]


def _parts(name: str) -> Parts:
    return tuple(part for part in re.split(r"[/\\]", folded(name)) if part not in ("", ".", ".."))


def _is_spelled_as(name: str, path: Path) -> bool:
    return unicodedata.normalize("NFC", name.replace("\\", "/").rpartition("/")[2]) in (
        unicodedata.normalize("NFC", own) for own in (path.name, path.stem)
    )


def _only(name: str, found: list[Path]) -> Path | None:
    """Copies of one recording in several formats count as one."""
    found = [path for path in found if _is_spelled_as(name, path)] or found
    if len({path.with_suffix("") for path in found}) > 1:
        raise InputError(f"{name} could be {found[0]} or {found[-1]}: give its whole path")
    return min(found, key=by_preference, default=None)
