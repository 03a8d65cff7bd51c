"""The default recogniser's errors beside faster-whisper's, on clips and on the same speech joined.

Usage: python scripts/whisper_table.py DATA WORK CLIPS MINUTES
Needs the `benchmark` extra. Scores the first CLIPS of each set, and its first MINUTES joined. Both sides find the
language themselves. Transcripts are kept in WORK, so run it again to resume.
"""

import json
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from benchmarks import peers
from benchmarks.preparation import converted_whisper

import warraq
from warraq.recognition.metric import recognition_errors
from warraq_cli.models import Models
from warraq_core.audio.decoding import SAMPLE_RATE, load_audio

SETS = ["arabic-news/validation", *(f"voices/{code}" for code in ("fa", "id", "ta", "tr", "zh-CN"))]
Transcribe = Callable[[list[np.ndarray]], list[str]]


@cache
def ours(work: Path) -> Transcribe:
    transcriber = Models().transcriber(punctuator=False, diacritizer=False)
    return lambda clips: [result["text"] for result in transcriber.transcribe(clips)]


@cache
def peer(work: Path) -> Transcribe:
    transcribe = peers.faster_whisper(str(converted_whisper(work, "turbo")))
    return lambda clips: list(map(transcribe, clips))


def rates(path: Path, run: Callable[[], list[str]], references: list[str]) -> str:
    if not path.exists():
        path.write_text(json.dumps(run(), ensure_ascii=False), encoding="utf-8")
    texts = json.loads(path.read_bytes())
    if "zh" in path.name:  # it has no words to count, and spaces are a matter of taste
        unspaced = (["".join(text.split()) for text in side] for side in (texts, references))
        return f"{recognition_errors(*unspaced)['cer']:.1f}"
    return "{cer:.1f} / {wer:.1f}".format(**recognition_errors(texts, references))


def main(data: Path, work: Path, count: int, minutes: float) -> None:
    work.mkdir(parents=True, exist_ok=True)
    print("| CER / WER | Joined: Warraq | faster-whisper | Clips: Warraq | faster-whisper |\n" + "|---" * 5 + "|")
    for name in SETS:
        rows = warraq.read_speech_corpus([data / name])
        clips, texts = list(map(load_audio, rows["audio"])), list(rows["text"])
        joined = 1 + int(np.searchsorted(np.cumsum(list(map(len, clips))), 60 * minutes * SAMPLE_RATE))
        cases = {f"{minutes}-minutes": ([np.concatenate(clips[:joined])], [" ".join(texts[:joined])])}
        cases |= {f"{count}-clips": (clips[:count], texts[:count])} if count else {}
        cells = [
            rates(
                work / f"{name.replace('/', '-')}-{case}-{side.__name__}.json",
                lambda side=side, sound=sound: side(work)(sound),
                references,
            )
            for case, (sound, references) in cases.items()
            for side in (ours, peer)
        ]
        print(f"| {name.split('/validation')[0]} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4]))
