"""SRT and VTT: writing cues from timed words, reading them, and finding the spoken text in an existing file."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from warraq_core.documents.words import TimedWord, group_words, joined, width
from warraq_core.errors import InputError

LINE_WIDTH = 42
_CUE_SECONDS = 7.0
_SHORTEST_CUE = 1.0
_TIME = r"(?:\d+:)?\d{1,2}:\d{2}[.,]\d{1,3}"
_TIMING_LINE = re.compile(rf"[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}.*")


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


def parse_cues(text: str, name: str) -> list[tuple[float, float, str]]:
    import pysubs2

    if not is_subtitles(text):
        raise InputError(f"{name} is not an SRT or VTT file")
    kind = "vtt" if text.lstrip().startswith("WEBVTT") else "srt"
    cues = pysubs2.SSAFile.from_string("\n".join(text.splitlines()) + "\n", format_=kind)
    return [(cue.start / 1000, cue.end / 1000, " ".join(html.unescape(cue.plaintext).split())) for cue in cues]


def is_subtitles(text: str) -> bool:
    lines = text[:2000].lstrip().splitlines()
    return bool(lines) and (lines[0].startswith("WEBVTT") or any(map(_TIMING_LINE.fullmatch, lines[:2])))


def spoken_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the lines of the cues are, so that all else in the file can be left exactly as it was."""
    position, in_cue = 0, False
    lines = text.splitlines(keepends=True)
    for line, following in zip_longest(lines, lines[1:], fillvalue=""):
        is_timing = bool(_TIMING_LINE.match(line))
        is_number = line.strip().isdigit() and bool(_TIMING_LINE.match(following))
        if in_cue and line.strip() and not is_timing and not is_number:
            yield position, position + len(line)
        in_cue = is_timing or (in_cue and bool(line.strip()))
        position += len(line)
