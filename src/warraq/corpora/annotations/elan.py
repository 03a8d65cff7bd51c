"""ELAN's files: their tiers, and the recordings that they point to."""

import math
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from warraq.corpora.annotations.tiers import Tier, Utterance
from warraq_core.errors import InputError


class Link(NamedTuple):
    name: str
    places: list[str]
    """Where it was, from the ELAN file's folder and in full."""
    origin: float
    """The second of the recording at which the annotations' clock starts."""


class ElanFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.document = ElementTree.parse(path).getroot()
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise InputError(f"{path} is not an ELAN file ({error})") from error
        if self.document.tag != "ANNOTATION_DOCUMENT":
            raise InputError(f"{path} is not an ELAN file")

    def links(self) -> list[Link]:
        links = []
        for media in self.document.iter("MEDIA_DESCRIPTOR"):
            urls = filter(None, (media.get("RELATIVE_MEDIA_URL"), media.get("MEDIA_URL")))
            paths = [re.sub(r"^file:(?://|/(?=\.))?", "", url).replace("\\", "/") for url in urls]
            if places := [unquote(path) for path in paths]:
                links.append(Link(places[0].rpartition("/")[2], places, self._seconds(media.get("TIME_ORIGIN") or "0")))
        return links

    def tiers(self) -> list[Tier]:
        spans = self._spans()
        participants = {tier.get("TIER_ID"): tier.get("PARTICIPANT", "") for tier in self.document.iter("TIER")}
        tiers = []
        for tier in self.document.iter("TIER"):
            name, parent = tier.get("TIER_ID", ""), tier.get("PARENT_REF")
            participant = participants.get(name) or participants.get(parent, "")
            # Words that only divide a stretch, with no times of their own, are one utterance.
            texts: dict[tuple[float, float] | None, list[str]] = defaultdict(list)
            for annotation in tier.iterfind("ANNOTATION/*"):
                if text := " ".join(annotation.findtext("ANNOTATION_VALUE", "").split()):
                    texts[spans.get(annotation.get("ANNOTATION_ID"))].append(text)
            found = [Utterance(*span, " ".join(parts), participant or name) for span, parts in texts.items() if span]
            kind = tier.get("LINGUISTIC_TYPE_REF", "")
            tiers.append(Tier(name, sorted(found), parent, kind, participant, len(texts[None])))
        return tiers

    def _spans(self) -> dict[str | None, tuple[float, float]]:
        slots = self.document.iterfind("TIME_ORDER/TIME_SLOT")
        times = {slot.get("TIME_SLOT_ID"): self._seconds(value) for slot in slots if (value := slot.get("TIME_VALUE"))}
        spans: dict[str | None, tuple[float, float]] = {}
        for tier in self.document.iter("TIER"):
            following = defaultdict(list)
            for each in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION"):
                following[each.get("TIME_SLOT_REF1")].append(each)
            for first in [each for slot, group in following.items() if slot in times for each in group]:
                chain = [first]
                while (slot := chain[-1].get("TIME_SLOT_REF2")) not in times and following.get(slot):
                    chain.append(following[slot].pop())
                if slot in times:
                    span = times[first.get("TIME_SLOT_REF1")], times[slot]
                    spans |= {each.get("ANNOTATION_ID"): span for each in chain}
        references = self.document.iter("REF_ANNOTATION")
        waiting = {each.get("ANNOTATION_ID"): each.get("ANNOTATION_REF") for each in references}
        while ready := [name for name, parent in waiting.items() if parent in spans]:
            spans |= {name: spans[waiting.pop(name)] for name in ready}
        return spans

    def _seconds(self, milliseconds: str) -> float:
        try:
            if math.isfinite(value := float(milliseconds)):
                return value / 1000
        except ValueError:
            pass
        raise InputError(f"{self.path}: {milliseconds!r} is not a time in milliseconds")
