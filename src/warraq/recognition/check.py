"""What a corpus holds, and what of it can be trained on."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from warraq.corpora.rows import Rows
from warraq.recognition.config import FRAME_SAMPLES
from warraq.recognition.text import count_letters, frames_needed, normalize, rare_letters
from warraq_core.audio.decoding import SAMPLE_RATE, load_audio
from warraq_core.audio.pauses import is_silent
from warraq_core.errors import InputError
from warraq_core.runtime.progress import track

LONGEST_SECONDS = 60
_SHARE_THAT_MUST_FIT = 0.98
# A clip that only just fits leaves CTC no freedom in where to put its letters.
_SLACK = 1.2


@dataclass(frozen=True)
class Clip:
    row: int
    text: str
    frames: int
    speaker: str


@dataclass(frozen=True)
class CorpusCheck:
    clips: list[Clip]
    left_out: list[tuple[str, str]]
    """Each row's name, and why."""
    counts: Counter[str]
    pruned: set[str]
    stride: int
    """How many 20 ms frames make one CTC step."""

    @property
    def letters(self) -> list[str]:
        return sorted(self.counts.keys() - self.pruned)

    @property
    def seconds(self) -> float:
        return sum(clip.frames for clip in self.clips) * FRAME_SAMPLES / SAMPLE_RATE

    def without(self, rows: Mapping[int, str], reason: str) -> "CorpusCheck":
        """Leaves out more rows, given by number and name."""
        clips = [clip for clip in self.clips if clip.row not in rows]
        return replace(self, clips=clips, left_out=self.left_out + [(name, reason) for name in rows.values()])

    def __str__(self) -> str:
        rates = [clip.frames / len(clip.text) for clip in self.clips]
        speakers = {clip.speaker for clip in self.clips} - {""}
        shown = {
            letter: f"{letter if letter.isalnum() else ascii(letter)} {n}" for letter, n in self.counts.most_common()
        }
        return "\n".join(
            [
                f"Rows: {len(self.clips) + len(self.left_out)}",
                f"Clips: {len(self.clips)}, {self.seconds / 3600:.2f} hours",
                f"Speakers: {len(speakers) or 'not named'}",
                f"Alphabet: {', '.join(entry for letter, entry in shown.items() if letter not in self.pruned)}",
                f"Too rare to learn: {', '.join(shown[letter] for letter in sorted(self.pruned)) or 'none'}",
                f"Frames a character: {np.median(rates):.1f} at the median, {min(rates):.1f} at the least",
                f"Frame rate: one step every {20 * self.stride} ms",
                f"Rows left out: {len(self.left_out)}",
                *(f"  {name}: {reason}" for name, reason in self.left_out),
            ]
        )


def check_corpus(
    rows: Rows, keep_arabic_marks: bool = False, stride: int | None = None, min_letter_count: int | None = None
) -> CorpusCheck:
    """Reads every clip. Without a `stride`, frames are halved only if nearly every clip keeps enough of them."""
    clips, names, reasons = [], [], {}
    for number, row in enumerate(track(rows, "Checking clips", len(rows))):
        names.append(row.get("file_name") or f"row {number + 1}")
        try:
            clips.append(_read_clip(number, row, keep_arabic_marks))
        except InputError as error:
            reasons[number] = str(error)
    if stride is None:
        room = [clip.frames / frames_needed(clip.text) for clip in clips]
        usable, roomy = (sum(each >= least for each in room) for least in (1, 2 * _SLACK))
        stride = 2 if roomy >= _SHARE_THAT_MUST_FIT * usable else 1
    for clip in clips:
        if clip.frames // stride < frames_needed(clip.text):
            reasons[clip.row] = f"too short for its {len(clip.text)} characters"
    clips = [clip for clip in clips if clip.row not in reasons]
    left_out = [(names[number], reasons[number]) for number in sorted(reasons)]
    if not clips:
        raise InputError(f"no clip can be used; {': '.join(left_out[0]) if left_out else 'the corpus is empty'}")
    counts = count_letters(clip.text for clip in clips)
    return CorpusCheck(clips, left_out, counts, rare_letters(counts, min_letter_count), stride)


def _read_clip(number: int, row: dict[str, Any], keep_arabic_marks: bool) -> Clip:
    text = normalize(row["text"] or "", keep_arabic_marks)
    if not text:
        raise InputError("no transcript")
    samples = load_audio(row["audio"])
    if is_silent(samples):
        raise InputError("silent or empty")
    if len(samples) > LONGEST_SECONDS * SAMPLE_RATE:
        raise InputError(f"over {LONGEST_SECONDS} s; mark its utterances in ELAN, Praat or a subtitle file")
    return Clip(number, text, len(samples) // FRAME_SAMPLES - 1, str(row.get("speaker") or ""))
