"""Writes SRT and VTT cues from timed words."""

import html
import re
from collections.abc import Sequence
from itertools import zip_longest

from warraq_core.documents.words import TimedWord, group_words, joined, width

LINE_WIDTH = 42
_CUE_SECONDS = 7.0
_SHORTEST_CUE = 1.0


def format_subtitles(words: Sequence[TimedWord], kind: str) -> str:
    from pysubs2.formats.subrip import SubripFormat
    from pysubs2.formats.webvtt import WebVTTFormat

    # Only the times are left to pysubs2: its writer reads braces and backslashes in the text as styling.
    stamp = (WebVTTFormat if kind == "vtt" else SubripFormat).ms_to_timestamp
    cues = list(group_words(words, 2 * LINE_WIDTH - 8, _CUE_SECONDS))
    blocks = ["WEBVTT\n"] if kind == "vtt" else []
    for number, (cue, following) in enumerate(zip_longest(cues, cues[1:]), start=1):
        end = max(cue[-1].end, cue[0].start + _SHORTEST_CUE)
        end = end if following is None else min(end, following[0].start)
        text = _wrapped(cue)
        # SRT has no escapes; a word joiner keeps players from reading a tag or a timing line.
        text = html.escape(text, quote=False) if kind == "vtt" else re.sub(r"(<|\{|--(?=>))", "\\1\u2060", text)
        blocks.append(f"{number}\n{stamp(round(cue[0].start * 1000))} --> {stamp(round(end * 1000))}\n{text}\n")
    return "\n".join(blocks)


def _wrapped(cue: Sequence[TimedWord]) -> str:
    if width(joined(cue)) <= LINE_WIDTH or len(cue) == 1:
        return joined(cue)
    halves = ((joined(cue[:cut]), joined(cue[cut:])) for cut in range(1, len(cue)))
    return "\n".join(min(halves, key=lambda lines: max(map(width, lines))))
