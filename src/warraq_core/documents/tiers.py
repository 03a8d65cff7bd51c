"""ELAN and Praat files with a tier of utterances to correct, and a tier of word times."""

import itertools
import mimetypes
import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from warraq_core.documents.words import TimedWord, group_words, joined

UTTERANCE_TIER = "transcription"
WORD_TIER = "words"
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
# CTC marks a word from its first letter's peak to its last's, which would clip the sound when trained on again.
_MARGIN = 0.15


def _tiers(words: Sequence[TimedWord], duration: float) -> dict[str, Sequence[TimedWord]]:
    groups = list(group_words(words, max_width=200, max_seconds=15))
    limits = [0.0, *((before[-1].end + after[0].start) / 2 for before, after in itertools.pairwise(groups))]
    utterances = [
        TimedWord(joined(group), max(low, group[0].start - _MARGIN), min(high, group[-1].end + _MARGIN))
        for group, low, high in zip(groups, limits, [*limits[1:], duration], strict=False)
    ]
    return {UTTERANCE_TIER: utterances, WORD_TIER: words}


def _links(recording: Path, folder: Path) -> dict[str, str]:
    """The relative one still holds when both folders are moved together."""
    recording = recording.parent.resolve() / recording.name
    links = {"MEDIA_URL": recording.as_uri()}
    with suppress(ValueError):  # none leads to another drive
        relative = quote(Path(os.path.relpath(recording, folder.resolve())).as_posix())
        links["RELATIVE_MEDIA_URL"] = relative if relative.startswith("../") else f"./{relative}"
    return links


def format_elan(words: Sequence[TimedWord], duration: float, recording: str, folder: Path) -> str:
    """`folder` is where the file will be."""
    date = datetime.now(UTC).isoformat(timespec="seconds")
    document = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="", DATE=date, FORMAT="3.0", VERSION="3.0")
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    kind = mimetypes.guess_type(recording)[0] or "audio/*"
    SubElement(header, "MEDIA_DESCRIPTOR", _links(Path(recording), folder), MIME_TYPE=kind)
    slots = SubElement(document, "TIME_ORDER")
    for name, spans in _tiers(words, duration).items():
        tier = SubElement(document, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF="speech")
        for span in spans:
            start, end = (f"ts{len(slots) + step}" for step in (1, 2))
            for slot, seconds in ((start, span.start), (end, span.end)):
                SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(round(seconds * 1000)))
            times = {"ANNOTATION_ID": f"a{len(slots) // 2}", "TIME_SLOT_REF1": start, "TIME_SLOT_REF2": end}
            annotation = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", times)
            SubElement(annotation, "ANNOTATION_VALUE").text = span.text
    SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="speech", TIME_ALIGNABLE="true")
    indent(document)
    return tostring(document, encoding="utf-8", xml_declaration=True).decode() + "\n"


def format_textgrid(words: Sequence[TimedWord], duration: float) -> str:
    from praatio import textgrid

    duration = max(duration, 0.001)
    grid = textgrid.Textgrid(0, duration)
    for name, spans in _tiers(words, duration).items():
        grid.addTier(textgrid.IntervalTier(name, [(span.start, span.end, span.text) for span in spans], 0, duration))
    with tempfile.TemporaryDirectory() as folder:  # praatio writes to files only
        path = Path(folder) / "words.TextGrid"
        grid.save(str(path), format="long_textgrid", includeBlankSpaces=True)
        return path.read_text(encoding="utf-8")
