"""Reads the cues of SRT, WebVTT and SBV files."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from warraq_core.documents.inline import TAGS, add_inline
from warraq_core.documents.kinds import ARROW, TIMING, is_webvtt
from warraq_core.documents.prose import Field, Prose
from warraq_core.errors import InputError
from warraq_core.languages.splitting import never_spaced

Role = Literal["timing", "text", "other"]

_TIME = r"-?\d+(?:: ?\d+){1,3}(?:[.,] ?\d*)?"
_TIMES = re.compile(rf"[\s\ufeff]*(?:\d+\s+)?({_TIME})\s*(?:{ARROW}|,)\s*({_TIME})(?![\w:])")
_BROKEN_TIMING = re.compile(r"\s*\S*\d\S*\s*-->")
_NUMBER = re.compile(r"[\s\ufeff\u200e\u200f]*\d+\s*")
_NAME = re.compile(r"\s*\S*\d\S*\s*")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]+([^<>]*)>")
_WIDE_MARK = re.compile("[\u3001-\u3011\uff01-\uff1f]")
_MARKUP = re.compile(rf"{TAGS}|(?P<line>\\N|\[br\])|(?P<space>\\h)|(?P<hidden_direction>[\u200e\u200f\u202a-\u202e]+)")


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    text: str
    """On one line, without tags or escapes."""
    voice: str | None = None
    """The first speaker that a WebVTT `<v>` tag names."""
    lines: tuple[str, ...] = field(default=(), compare=False)
    """The same text, broken as it is shown."""


def read_cues(text: str, name: str) -> list[Cue]:
    """Every cue in the file's order, empty ones too. `name` is for messages."""
    found: list[tuple[float, float, list[str]]] = []
    labelled = list(label_lines(io.StringIO(text, newline="")))
    timing = next((line for role, line in labelled if role == "timing"), "")
    numbered = not is_webvtt(text) and bool(re.search(ARROW, timing))
    for number, (role, line) in enumerate(labelled, start=1):
        if found and found[-1][2] and _has_no_times(labelled[number - 2 : number + 1], numbered):
            raise InputError(f"{name}, line {number}: {line.strip()[:60]!r} begins a cue that has no times")
        if role == "timing":
            if not (times := cue_times(line)):
                raise InputError(f"{name}, line {number}: {line.strip()[:60]!r} is not a cue's start and end")
            found.append((*times, []))
        elif role == "text":
            found[-1][2].append(line)
    if not found and text.strip() and not is_webvtt(text):
        raise InputError(f"{name} is not an SRT, WebVTT or SBV file")
    return [_cue(*each) for each in found]


def _cue(start: float, end: float, lines: list[str]) -> Cue:
    shown = tuple(filter(None, (" ".join(spoken(Field(line)).shown.split()) for line in lines)))
    return Cue(start, end, on_one_line(shown), voice_of("".join(lines)), shown)


def on_one_line(lines: Sequence[str]) -> str:
    """A line break stands for a space, but not in Chinese or Japanese."""
    text = "".join(lines[:1])
    for line in lines[1:]:
        text += line if never_spaced(text, line) or _WIDE_MARK.search(text[-1:] + line[:1]) else f" {line}"
    return text


def _has_no_times(around: list[tuple[Role, str]], numbered: bool) -> bool:
    """Whether the second of these lines opens a block of words that belong to no cue."""
    (_, before), (role, line), (next_role, following) = [*around, ("other", "")][:3]
    if before.strip() or not line.strip() or "timing" in (role, next_role):
        return False
    if numbered:  # as in SRT, whose cues may hold an empty line
        return bool(_NUMBER.fullmatch(line) and following.strip())
    is_aside = _NOT_A_CUE.match(line) or _NUMBER.fullmatch(line) or is_webvtt(line)
    return not is_aside and (role == "other" or not before.strip("\r\n"))


def label_lines(lines: Iterable[str]) -> Iterator[tuple[Role, str]]:
    """Every line with its role, as soon as that is known: a cue's name or number is told by what follows it."""
    held: list[str] = []
    webvtt = started = in_cue = stands_apart = False
    blank = True
    for line in lines:
        after_blank, blank = blank, not line.strip()
        webvtt |= not started and is_webvtt(line)
        is_timing = bool(TIMING.match(line) or (webvtt and not in_cue and _BROKEN_TIMING.match(line)))
        if held and blank and stands_apart and not webvtt:
            held.append(line)  # the file may be double-spaced
            continue
        yield from _released(held, is_timing)
        held = []
        if is_timing:
            started = in_cue = True
            yield "timing", line
        elif blank or not in_cue or (webvtt and after_blank and _NOT_A_CUE.match(line)):
            # In WebVTT an empty line ends the cue and a line of spaces does not. SRT's players read on over both.
            in_cue &= not webvtt or (blank and bool(line.strip("\r\n")))
            yield "other", line
        elif _NUMBER.fullmatch(line) or (after_blank and (webvtt or _NAME.fullmatch(line))):
            held, stands_apart = [line], after_blank
        else:
            yield "text", line
    yield from _released(held, bool(held and stands_apart and _NUMBER.fullmatch(held[0])))


def _released(held: list[str], is_name: bool) -> Iterator[tuple[Role, str]]:
    for place, line in enumerate(held):
        yield "other" if place or is_name else "text", line


def cue_times(line: str) -> tuple[float, float] | None:
    match = _TIMES.match(line)
    return (seconds_of(match[1]), seconds_of(match[2])) if match else None


def seconds_of(time: str) -> float:
    clock, _, fraction = time.replace(" ", "").replace(",", ".").partition(".")
    parts = clock.split(":")
    if len(parts) == 4:
        fraction = parts.pop()
    whole = sum(abs(int(part)) * 60**power for power, part in enumerate(reversed(parts)))
    return 0.0 if time.startswith("-") else float(f"{whole}.{fraction or 0}")


def spoken(source: Field, start: int = 0, end: int | None = None) -> Prose:
    return add_inline(Prose(), source, start, len(source.text) if end is None else end, _MARKUP)


def voice_of(text: str) -> str | None:
    import html

    match = _VOICE.search(text)
    return " ".join(html.unescape(match[1]).split()) or None if match else None
