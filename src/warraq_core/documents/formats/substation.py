"""ASS and SSA subtitles. Styles, comments, override codes and drawings stay as they are."""

import re

from warraq_core.documents.cues import seconds_of
from warraq_core.documents.document import Document
from warraq_core.documents.formats.captions import joint_after
from warraq_core.documents.inline import add_inline
from warraq_core.documents.prose import Field, Prose

_EVENT = re.compile(r"(?<![^\r\n])[ \t]*(format|dialogue) *:([^\r\n]*)", re.IGNORECASE)
_MARKUP = re.compile(
    r"(?P<space_drawing>\{[^{}]*\\p[1-9][^{}]*\}.*?(?=\{[^{}]*\\p0|$))|(?P<hidden>\{[^{}]*\})"
    r"|(?P<line>\\[Nn])|(?P<space>\\h)"
)
_TIME = re.compile(r"\s*\d+:\d+:\d+(?:\.\d+)?\s*")
_USUAL_COLUMNS = ("layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text")


def read(text: str) -> Document:
    source = Field(text)
    columns: tuple[str, ...] = _USUAL_COLUMNS
    # Signs, songs and a second language have styles of their own, and their lines lie between the dialogue's.
    styles: dict[str, list[tuple[dict[str, str], Prose]]] = {}
    for line in _EVENT.finditer(text):
        if line[1].lower() == "format":
            names = tuple(name.strip().lower() for name in line[2].split(","))
            columns = names if names[-1] == "text" else columns
        elif "text" in (event := dict(zip(columns, line[2].split(",", len(columns) - 1), strict=False))):
            prose = add_inline(Prose(), source, line.end() - len(event["text"]), line.end(), _MARKUP)
            styles.setdefault(event.get("style", ""), []).append((event, prose))
    document = Document.over(source)
    for events in styles.values():
        previous = None
        for event, prose in (each for each in events if each[1].text.strip()):
            if previous is None or previous.get("name") != event.get("name"):
                document.add(prose)
            else:
                document.add(prose, joint_after(_seconds(event, "start") - _seconds(previous, "end")))
            previous = event
    return document


def _seconds(event: dict[str, str], column: str) -> float:
    return seconds_of(event[column].strip()) if _TIME.fullmatch(event.get(column, "")) else 0.0
