"""Long recordings with ELAN, Praat or subtitle files."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from warraq.corpora.annotations.captions import read_captions
from warraq.corpora.annotations.elan import ElanFile, Link
from warraq.corpora.annotations.praat import read_textgrid
from warraq.corpora.annotations.tiers import Utterance, choose_tiers
from warraq.corpora.folder import Folder, by_preference, folded
from warraq.corpora.pairing import pair_up
from warraq.corpora.rows import CorpusOptions, Span, SpeechRow, some_of
from warraq_core.documents.corpus_kinds import ANNOTATION_SUFFIXES, AUDIO_SUFFIXES, TIER_SUFFIXES
from warraq_core.errors import InputError

logger = logging.getLogger(__name__)


def annotated_rows(paths: Sequence[Path], folder: Folder, options: CorpusOptions) -> list[SpeechRow]:
    """Of a recording's files in several formats, the richest is read."""
    namesakes = pair_up(folder, paths)
    rows: list[SpeechRow] = []
    formats: dict[Path, str] = {}
    unread: dict[str, None] = {}
    for path in sorted(paths, key=lambda path: (ANNOTATION_SUFFIXES.index(path.suffix.lower()), path)):
        elan = ElanFile(path) if path.suffix.lower() == ".eaf" else None
        recording, origin = _recording(path, elan.links() if elan else [], namesakes.get(path), folder)
        if formats.get(recording, path.suffix.lower()) != path.suffix.lower():
            unread[folder.name_of(path)] = None
            continue
        for start, end, text, speaker in _utterances(path, elan, options, unread):
            formats[recording] = path.suffix.lower()
            span = Span(max(0.0, start + origin), max(0.0, start + origin, end + origin))
            name = f"{folder.name_of(recording)}#t={span.start:.3f},{span.end:.3f}"
            rows.append(SpeechRow(name, recording, text, speaker, span))
    if unread:
        logger.warning("%s: not taken as transcripts: %s", folder.root, some_of(unread, 12))
    return rows


def _utterances(path: Path, elan: ElanFile | None, options: CorpusOptions, unread: dict[str, None]) -> list[Utterance]:
    if path.suffix.lower() not in TIER_SUFFIXES:
        return read_captions(path, options.encoding)
    tiers = elan.tiers() if elan else read_textgrid(path, options.encoding)
    chosen = choose_tiers(tiers, options.tier, path)
    for tier in tiers:
        if tier in chosen and tier.untimed:
            logger.warning("%s: %d annotations of %r have no times, and are left out", path, tier.untimed, tier.name)
        elif tier not in chosen and options.tier is None and tier.role != "words" and not tier.parent:
            unread |= {f"tier {tier.name!r}": None} if tier.utterances or tier.untimed else {}
    return sorted(each for tier in chosen for each in tier.utterances)


def _recording(path: Path, links: list[Link], namesake: Path | None, folder: Folder) -> tuple[Path, float]:
    """The one that ELAN would play, or else the one of the file's own name; and where in it the times start."""
    links = sorted(
        (link for link in links if link.name.lower().endswith(AUDIO_SUFFIXES)),
        key=lambda link: by_preference(Path(f"_{link.name}")),
    )
    stems = {folded(Path(link.name).stem) for link in links}
    for link in links:
        for place in (*link.places[:-1], link.name):
            if os.path.isfile(found := folder.path_to(place, path.parent)):  # noqa: PTH113
                if namesake is not None and folded(namesake.stem) not in stems:
                    raise InputError(f"{path} links to {found.name}, but is named after {namesake.name}: rename one")
                return found, link.origin
    if namesake is not None:
        alike = [link for link in links if folded(link.name) == folded(namesake.name)]
        alike = alike or [link for link in links if link.name.lower().endswith(namesake.suffix.lower())] or links
        if len({link.origin for link in alike}) > 1:
            raise InputError(f"{path}: its recordings start at different times, and none is called {namesake.name}")
        return namesake, alike[0].origin if alike else 0.0
    for link in links:
        if os.path.isfile(found := folder.path_to(link.places[-1], path.parent)):  # noqa: PTH113
            return found, link.origin
        alias = path.with_name(f"{link.name}{path.suffix}")
        if moved := pair_up(folder, [alias]).get(alias):
            return moved, link.origin
    raise InputError(f"{path}: its recording is missing; put it in the same folder, under the same name")
