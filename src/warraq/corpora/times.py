"""The part of its recording that a table's row stands for."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from warraq.corpora.rows import WHOLE, Span, SpeechRow, cell_text
from warraq_core.errors import InputError

_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?) ?(ms|s|sec)?")
_DATE = re.compile(r"\d+([-/.])\d+\1\d+")
_COLUMN = re.compile(
    r"(?:segment|seg|utterance|utt|clip|audio|time|t)?"
    r"(?:(?P<start>start|begin|beginning|onset|from|[tx]min)|(?P<end>end|stop|to|[tx]max)|(?P<offset>offset)"
    r"|(?P<duration>duration|dur|length))"
    r"(?:time|timestamp)?(?:in)?(?:(?P<ms>ms|msecs?|millis|milliseconds)|s|secs?|seconds|(?:hh)?(?:mm)?ss(?:ms|msec)?)?"
)
_ROWS_TRIED = 20
_TOLERANCE = 0.2
_MOST_PADDING = 2.0


def seconds(cell: object, in_milliseconds: bool = False) -> float | None:
    """Reads `1.5`, `1,5`, `1500 ms` and `0:00:01.5`."""
    match = _TIME.fullmatch(cell_text(cell).strip().lower().replace(",", ".").replace("٫", "."))
    if match is None:
        return None
    hours, minutes, number, unit = match.groups()
    scale = 1000 if unit == "ms" or (in_milliseconds and not unit and not minutes) else 1
    return 3600 * int(hours or 0) + 60 * int(minutes or 0) + float(number) / scale


@dataclass(frozen=True)
class TimeColumns:
    start: str | None
    until: str | None
    """The end or the duration."""

    @classmethod
    def among(cls, columns: Collection[str]) -> "TimeColumns":
        def first(*roles: str) -> str | None:
            return next((name for role in roles for name in sorted(columns, key=len) if _has(name, role)), None)

        start = first("start", "offset")
        return cls(start, first("end", "offset", "duration") if first("start") else first("end", "duration"))

    def span(self, cells: Mapping[str, object], where: str) -> Span:
        if self.start is None or self.start not in cells or _DATE.match(cell_text(cells[self.start])):
            return WHOLE
        names = [self.start, self.until] if self.until is not None and self.until in cells else [self.start]
        if not any(cell_text(cells[name]) for name in names) or (len(names) == 1 and not _has(self.start, "offset")):
            return WHOLE
        times = [time for name in names if (time := seconds(cells[name], _has(name, "ms"))) is not None]
        if len(times) < len(names):
            raise InputError(f"{where}: {' and '.join(names)} must be numbers of seconds, or times such as 0:01:02.5")
        if len(times) == 1:
            return Span(times[0])
        start, end = times[0], times[1] + times[0] * _has(names[1], "duration")
        if end < start:
            raise InputError(f"{where}: {names[1]} comes before {names[0]}")
        return Span(start, end)


def _has(column: str, role: str) -> bool:
    match = _COLUMN.fullmatch(re.sub(r"[\W_]", "", column))
    return bool(match and match[role])


def are_already_cut(rows: Sequence[SpeechRow], where: object) -> bool:
    """Whether the times say where each clip was cut from, rather than what to cut from it."""
    from warraq_core.audio.decoding import stated_seconds

    measured = []
    for row in [row for row in rows if row.span.end][:_ROWS_TRIED]:
        try:
            measured.append((row.span.start or 0, row.span.end or 0, stated_seconds(row.path) or 0))
        except InputError:
            continue  # reported when the row is used
    beyond = [(end, length) for _, end, length in measured if 0 < length < end - _TOLERANCE]
    paths = {row.path for row in rows}
    if beyond and len(paths) == len(rows) and all(_is_as_long(*each) for each in measured):
        return True
    if beyond and all(end % 1 == 0 and end > 50 * length for end, length in beyond):
        raise InputError(
            f"{where}: a time of {beyond[0][0]:.0f} in a recording of {beyond[0][1]:.1f} s cannot be seconds; "
            "call columns of milliseconds start_ms and end_ms"
        )
    return False


def _is_as_long(start: float, end: float, length: float) -> bool:
    return -_TOLERANCE <= length - (end - start) <= _MOST_PADDING
