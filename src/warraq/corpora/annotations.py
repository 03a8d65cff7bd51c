"""The utterances that an ELAN, Praat or subtitle file marks in a long recording."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

from warraq_core.documents.subtitles import parse_cues
from warraq_core.documents.text import read_text
from warraq_core.documents.tiers import WORD_TIER
from warraq_core.errors import InputError

ANNOTATION_SUFFIXES = (".eaf", ".textgrid", ".srt", ".vtt")


@dataclass(frozen=True)
class Utterance:
    start: float
    end: float
    text: str
    speaker: str


def read_annotations(path: Path, tier: str | None = None, encoding: str | None = None) -> list[Utterance]:
    """Those of `tier`, or else of every tier of speech, taken to be one a speaker."""
    suffix = path.suffix.lower()
    if suffix in (".srt", ".vtt"):
        cues = parse_cues(read_text(path, encoding), str(path))
        return [Utterance(start, end, text, path.stem) for start, end, text in cues if text]
    tiers = _elan_tiers(path, with_dependents=tier is not None) if suffix == ".eaf" else _praat_tiers(path)
    tiers = {name: [utterance for utterance in utterances if utterance.text] for name, utterances in tiers.items()}
    if tier is not None and tier not in tiers:
        raise InputError(f"{path} has no tier {tier!r}; it has {', '.join(tiers)}")
    chosen = [tier] if tier is not None else [name for name in tiers if name != WORD_TIER] or list(tiers)
    utterances = sorted((each for name in chosen for each in tiers[name]), key=lambda utterance: utterance.start)
    overlap = sum(max(0, min(first.end, second.end) - second.start) for first, second in pairwise(utterances))
    if overlap > 0.2 * sum(utterance.end - utterance.start for utterance in utterances):
        raise InputError(f"{path}: the tiers {', '.join(chosen)} cover the same speech; choose one with --tier")
    return utterances


def linked_media(path: Path) -> list[str]:
    """The names of the recordings that an ELAN file points to."""
    from urllib.parse import unquote

    if path.suffix.lower() != ".eaf":
        return []
    links = _elan_document(path).iter("MEDIA_DESCRIPTOR")
    return [unquote(link.get("MEDIA_URL", "")).replace("\\", "/").rpartition("/")[2] for link in links]


def _elan_document(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not an ELAN file ({error})") from error


def _elan_tiers(path: Path, with_dependents: bool) -> dict[str, list[Utterance]]:
    document = _elan_document(path)
    times = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in document.iter("TIME_SLOT")}
    annotations = {each.get("ANNOTATION_ID"): each for each in document.iterfind("TIER/ANNOTATION/*")}
    tiers: dict[str, list[Utterance]] = {}
    for tier in document.iter("TIER"):
        if tier.get("PARENT_REF") and not with_dependents:
            continue
        name = tier.get("TIER_ID", "")
        tiers[name] = []
        for annotation in tier.iterfind("ANNOTATION/*"):
            timed = annotation
            for _ in annotations:  # bounded, should the references form a ring
                if timed.get("ANNOTATION_REF") not in annotations:
                    break
                timed = annotations[timed.get("ANNOTATION_REF")]
            start, end = times.get(timed.get("TIME_SLOT_REF1")), times.get(timed.get("TIME_SLOT_REF2"))
            if start is None or end is None:
                raise InputError(f"{path}: annotation {annotation.get('ANNOTATION_ID')} of tier {name} has no times")
            text = " ".join(annotation.findtext("ANNOTATION_VALUE", "").split())
            tiers[name].append(Utterance(int(start) / 1000, int(end) / 1000, text, tier.get("PARTICIPANT") or name))
    return tiers


def _praat_tiers(path: Path) -> dict[str, list[Utterance]]:
    from praatio import textgrid
    from praatio.utilities.errors import PraatioException

    try:
        grid = textgrid.openTextgrid(str(path), includeEmptyIntervals=False, duplicateNamesMode="rename")
    except (PraatioException, ValueError, IndexError) as error:
        raise InputError(f"{path} is not a TextGrid saved as UTF-8 or UTF-16 text") from error
    return {
        tier.name: [Utterance(start, end, " ".join(label.split()), tier.name) for start, end, label in tier.entries]
        for tier in grid.tiers
        if isinstance(tier, textgrid.IntervalTier)
    }
