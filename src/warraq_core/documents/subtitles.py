"""Writes SRT and VTT cues from timed words."""

import html
import logging
import math
import re
import unicodedata
from collections.abc import Sequence

from warraq_core.documents.cueing import CueLimits, Subtitle, make_cues
from warraq_core.documents.words import TimedWord, width
from warraq_core.errors import InputError
from warraq_core.languages.direction import runs_right_to_left

logger = logging.getLogger(__name__)

_RIGHT_TO_LEFT_MARK, _RIGHT_TO_LEFT_EMBEDDING, _END_OF_EMBEDDING = "\u200f", "\u202b", "\u202c"


def format_subtitles(
    words: Sequence[TimedWord], kind: str, limits: CueLimits | None = None, duration: float = math.inf, name: str = ""
) -> str:
    """`duration` and `name` are the recording's. A limit that cannot be kept is logged."""
    from pysubs2.formats.subrip import SubripFormat
    from pysubs2.formats.webvtt import WebVTTFormat

    if kind not in ("srt", "vtt"):
        raise InputError(f"subtitles are 'srt' or 'vtt', not {kind!r}")
    # Only the times are left to pysubs2: its writer reads braces and backslashes in the text as styling.
    stamp = (WebVTTFormat if kind == "vtt" else SubripFormat).ms_to_timestamp
    limits = limits or CueLimits()
    cues = make_cues(words, limits, duration)
    _report(cues, limits, name)
    blocks = ["WEBVTT\n"] if kind == "vtt" else []
    for number, cue in enumerate(cues, start=1):
        text = "\n".join(_with_direction(cue.lines))
        # SRT has no escapes; a word joiner keeps players from reading a tag or a timing line.
        text = html.escape(text, quote=False) if kind == "vtt" else re.sub(r"(<|\{|--(?=>))", "\\1\u2060", text)
        blocks.append(f"{number}\n{stamp(round(cue.start * 1000))} --> {stamp(round(cue.end * 1000))}\n{text}\n")
    return "\n".join(blocks)


def _with_direction(lines: Sequence[str]) -> Sequence[str]:
    """Players lay a line out from the left, which would put an Arabic line's full stop before its first word."""
    if not runs_right_to_left(" ".join(lines)):
        return lines
    # Marks hold the punctuation in place. Only an embedding orders the phrases around a Latin word.
    embedded = (
        f"{_RIGHT_TO_LEFT_EMBEDDING}{line}{_END_OF_EMBEDDING}" if "L" in map(unicodedata.bidirectional, line) else line
        for line in lines
    )
    return [f"{_RIGHT_TO_LEFT_MARK}{line}{_RIGHT_TO_LEFT_MARK}" for line in embedded]


def _report(cues: Sequence[Subtitle], limits: CueLimits, name: str) -> None:
    faults = {
        f"a word is longer than a line of {limits.line_length}": [
            max(map(width, cue.lines)) > limits.line_length for cue in cues
        ],
        f"the speech is too fast for {limits.reading_speed or 0:g} characters a second": [
            limits.seconds_to_read(cue.characters) > cue.end - cue.start + 0.001 for cue in cues
        ],
    }
    for fault, found in faults.items():
        if numbers := [str(number) for number, is_found in enumerate(found, start=1) if is_found]:
            listed = ", ".join(numbers[:10]) + (", ..." if numbers[10:] else "")
            logger.warning("In %d of %d cues%s, %s: %s", len(numbers), len(cues), name and f" of {name}", fault, listed)
