"""A transcription pipeline's result as a file's content."""

import json
from typing import Any

from warraq_core.documents.subtitles import format_subtitles
from warraq_core.documents.tiers import format_elan, format_textgrid
from warraq_core.documents.words import TimedWord


def format_transcript(result: dict[str, Any], kind: str, recording: str) -> str:
    words = [TimedWord.from_chunk(chunk) for chunk in result["chunks"]]
    if kind in ("srt", "vtt"):
        return format_subtitles(words, kind)
    if kind == "eaf":
        return format_elan(words, result["duration"], recording)
    if kind == "textgrid":
        return format_textgrid(words, result["duration"])
    return (
        json.dumps({"file_name": recording, **result}, ensure_ascii=False) if kind == "json" else result["text"]
    ) + "\n"
