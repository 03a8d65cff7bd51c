"""What users would pick instead, each as a function from its input to its text.

As a program: python peers.py NAME INPUT [MODEL], where INPUT is a text, a .txt file, a recording or a table of them.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

# As deepmultilingualpunctuation cuts its input.
_CHUNK_WORDS, _OVERLAP_WORDS = 230, 5


def text2tashkeel(*model: str) -> Callable[[str], str]:
    from text2tashkeel import Diacritizer

    diacritizer = Diacritizer(*model)
    return lambda text: "\n".join(map(diacritizer.diacritize, text.split("\n")))


def classifier() -> Callable[[str], str]:
    """Its weights find names, not marks, so only its time counts."""
    from transformers import pipeline

    classify = pipeline("token-classification", "dslim/bert-base-NER", ignore_labels=[])

    def punctuate(text: str) -> str:
        words = text.split()
        for start in range(0, len(words), _CHUNK_WORDS - _OVERLAP_WORDS):
            classify(" ".join(words[start : start + _CHUNK_WORDS]))
        return text

    return punctuate


def stock_ctc(model: str) -> Callable[[Any], str]:
    """Long recordings go in pieces of the length of Warraq's, with no overlap, which is fastest."""
    from transformers import pipeline

    import warraq  # noqa: F401  (it registers the head)
    from warraq_core.audio.decoding import load_audio

    recognize = pipeline("automatic-speech-recognition", model)

    def transcribe(audio: Any) -> str:
        samples, step = load_audio(audio), 12 * 16_000
        pieces = (samples[start : start + step] for start in range(0, len(samples) - 1600, step))
        return " ".join(recognize(piece)["text"] for piece in pieces)

    return transcribe


def stock_whisper() -> Callable[[Any], str]:
    """Greedy and with word times, as Warraq is."""
    from transformers import pipeline

    from warraq_core.audio.decoding import load_audio

    recognize = pipeline("automatic-speech-recognition", "openai/whisper-small", return_timestamps="word")
    return lambda audio: recognize(load_audio(audio), generate_kwargs={"num_beams": 1})["text"]


def faster_whisper(model: str) -> Callable[[Any], str]:
    """Its own decoder needs an older PyAV."""
    from faster_whisper import WhisperModel

    from warraq_core.audio.decoding import load_audio

    whisper = WhisperModel(model, compute_type="int8", cpu_threads=len(os.sched_getaffinity(0)))
    return lambda audio: "".join(
        part.text for part in whisper.transcribe(load_audio(audio), beam_size=1, word_timestamps=True)[0]
    )


def faster_whisper_corpus(model: str) -> Callable[[Any], str]:
    import csv

    transcribe = faster_whisper(model)
    return lambda table: "\n".join(
        transcribe(row["file_name"]) for row in csv.DictReader(Path(table).read_text(encoding="utf-8").splitlines())
    )


if __name__ == "__main__":
    name, given, *model = sys.argv[1:]
    print(globals()[name](*model)(Path(given).read_text(encoding="utf-8") if given.endswith(".txt") else given))
