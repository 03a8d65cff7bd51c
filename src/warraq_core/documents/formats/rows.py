"""What tables and JSON records share: which value is the text, and when one row carries on the last."""

from collections.abc import Mapping

from warraq_core.documents.corpus_kinds import AUDIO_COLUMNS, TEXT_COLUMNS
from warraq_core.documents.tables import column_key

_TIMES = ("start", "start_time", "timestamp", "timestamps", "result")
_SPEAKERS = ("speaker", "speaker_id", "channel")


def text_columns(chosen: str | None) -> tuple[str, ...]:
    return (column_key(chosen),) if chosen else (*TEXT_COLUMNS, "word")


def same_speaker(previous: Mapping[str, object], row: Mapping[str, object]) -> bool:
    return all(previous[name] == row[name] for name in _SPEAKERS if name in previous and name in row)


def runs_on(previous: Mapping[str, object] | None, row: Mapping[str, object]) -> bool:
    """Timed rows are the words or segments of one talk, unless each is a clip. Other rows have nothing in common."""
    is_clip = any(name in row for name in AUDIO_COLUMNS if name != "id")
    is_timed = any(name in row for name in _TIMES)
    return previous is not None and same_speaker(previous, row) and ("word" in row or (is_timed and not is_clip))


def word_time(row: Mapping[str, object]) -> tuple[float, float] | None:
    times = row.get("timestamp", [row.get("start"), row.get("end")])
    try:
        start, end = map(float, times if isinstance(times, list) else ())
    except (TypeError, ValueError):
        return None
    return start, end
