"""The utterances of an SRT, WebVTT or SBV file."""

from itertools import pairwise
from pathlib import Path

from warraq.corpora.annotations.tiers import Utterance
from warraq_core.documents.cues import Cue, on_one_line, read_cues
from warraq_core.documents.text import read_text


def read_captions(path: Path, encoding: str | None = None) -> list[Utterance]:
    """Captions that roll up, as YouTube's do, show each line again above the next; it was spoken only once."""
    cues = [cue for cue in read_cues(read_text(path, encoding), str(path)) if cue.lines]
    repeats = [0, *(_carried_over(*pair) for pair in pairwise(cues))][: len(cues)]
    adds_a_line = any(0 < count < len(cue.lines) for cue, count in zip(cues, repeats, strict=True))
    rolls = adds_a_line and 2 * sum(map(bool, repeats)) >= len(cues)
    spoken = ((cue, cue.lines[count if rolls else 0 :]) for cue, count in zip(cues, repeats, strict=True))
    return [Utterance(cue.start, cue.end, on_one_line(lines), cue.voice or path.stem) for cue, lines in spoken if lines]


def _carried_over(before: Cue, cue: Cue) -> int:
    return next((count for count in range(len(cue.lines), 0, -1) if before.lines[-count:] == cue.lines[:count]), 0)
