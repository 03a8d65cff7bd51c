"""Each command on an input of the usual size, and on ten times as much."""

import csv
import wave
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.commands import WARRAQ, written
from benchmarks.measuring import Inputs, Timing, bare, timed_command


def _joined(inputs: Inputs, corpus: str, minutes: int) -> tuple[Path, str]:
    from warraq.audio.decoding import SAMPLE_RATE, load_audio

    path, texts = inputs.work / "long.wav", []
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for row in cycle(inputs.clips(corpus)):
            file.writeframes((load_audio(row["audio"]).clip(-1, 1) * 32767).astype("<i2").tobytes())
            texts.append(row["text"])
            if file.tell() >= 60 * minutes * SAMPLE_RATE:
                break
    return path, "\n".join(texts)


def _once(name: str, *arguments: Any) -> Timing:
    return timed_command(name, [*WARRAQ, *arguments], 1)


def arabic(inputs: Inputs, times: int = 1) -> Timing:
    return _once(f"diacritize {times} MB", "diacritize", written(inputs, inputs.megabyte() * times))


def words(inputs: Inputs, times: int = 1) -> Timing:
    count = 10_000 * times
    return _once(f"punctuate {count:,} words", "punctuate", written(inputs, " ".join(inputs.english(count))))


def recording(inputs: Inputs, times: int = 1) -> Timing:
    path, _ = _joined(inputs, "ljspeech/validation", 10 * times)
    return _once(f"transcribe {10 * times} minutes", "transcribe", path, "--model", "facebook/wav2vec2-base-960h")


def listening(inputs: Inputs, times: int = 1) -> Timing:
    path, text = _joined(inputs, "arabic-recitation/validation", 6 * times)
    return _once(f"diacritize with {6 * times} minutes", "diacritize", written(inputs, bare(text)), "--audio", path)


def corpus(inputs: Inputs, times: int = 1) -> Timing:
    """The shortest clip again and again, so that it is the rows that cost."""
    shortest = min(inputs.clips("arabic-voices/validation"), key=lambda row: Path(row["audio"]["path"]).stat().st_size)
    path, count = inputs.work / "corpus.csv", 2000 * times
    with path.open("w", encoding="utf-8", newline="") as file:
        row = shortest["audio"]["path"], bare(shortest["text"]), 0, 0.5
        csv.writer(file).writerows([("file_name", "text", "start", "end"), *[row] * count])
    return _once(
        f"diacritize {count:,} rows", "diacritize", path, "--output", path.with_suffix(".jsonl"), "--overwrite"
    )


arabic_tenfold, words_tenfold, recording_tenfold, listening_tenfold, corpus_tenfold = (
    partial(case, times=10) for case in (arabic, words, recording, listening, corpus)
)
