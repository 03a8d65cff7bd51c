"""A transcription pipeline's result as a file's content."""

import json
import math
from pathlib import Path
from typing import Any, Literal

from warraq_core.documents.cueing import CueLimits
from warraq_core.documents.subtitles import format_subtitles
from warraq_core.documents.tiers import format_elan, format_textgrid
from warraq_core.documents.words import TimedWord


def format_transcript(
    result: dict[str, Any], kind: str, recording: str, folder: Path = Path(), limits: CueLimits | None = None
) -> str:
    """`folder` is where the file will be."""
    words = [TimedWord.from_chunk(chunk) for chunk in result["chunks"]]
    if kind in ("srt", "vtt"):
        return format_subtitles(words, kind, limits, result.get("duration", math.inf), recording)
    if kind == "eaf":
        return format_elan(words, result["duration"], recording, folder)
    if kind == "textgrid":
        return format_textgrid(words, result["duration"])
    return (
        json.dumps({"file_name": recording, **result}, ensure_ascii=False) if kind == "json" else result["text"]
    ) + "\n"


def to_subtitles(
    result: dict[str, Any],
    kind: Literal["srt", "vtt"] = "srt",
    *,
    line_length: int = CueLimits.line_length,
    lines: int = CueLimits.lines,
    reading_speed: float | None = None,
) -> str:
    """The content of a subtitle file for a pipeline's result. `reading_speed` is in characters a second."""
    words = [TimedWord.from_chunk(chunk) for chunk in result["chunks"]]
    return format_subtitles(words, kind, CueLimits(line_length, lines, reading_speed), result.get("duration", math.inf))
