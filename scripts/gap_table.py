"""Whether the default recogniser keeps its words out of the gaps between clips, and finds none where no one speaks.

Usage: python scripts/gap_table.py DATA [MODEL]
Prints a Markdown table.
"""

import sys
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import numpy as np

import warraq
from warraq_cli.models import Models
from warraq_core.audio.decoding import SAMPLE_RATE, load_audio

CLIPS, SETS = 12, ("voices/tr", "voices/fa")
RANDOM = np.random.default_rng(0)
Sound = Callable[[float], np.ndarray]


def silence(seconds: float) -> np.ndarray:
    return np.zeros(round(seconds * SAMPLE_RATE))


def noise(seconds: float) -> np.ndarray:
    """White, pink or brown, from faint to as loud as speech."""
    white = RANDOM.normal(size=round(seconds * SAMPLE_RATE))
    spectrum = np.fft.rfft(white)
    coloured = np.fft.irfft(spectrum / np.arange(20, len(spectrum) + 20) ** RANDOM.choice([0, 0.5, 1]), len(white))
    return coloured / coloured.std() * 10 ** RANDOM.uniform(-2.5, -1.2)


def tone(seconds: float) -> np.ndarray:
    return 0.2 * np.sin(2 * np.pi * RANDOM.uniform(80, 2000) * np.arange(0, seconds, 1 / SAMPLE_RATE))


def music(seconds: float) -> np.ndarray:
    """Plucked chords with overtones, four a second."""
    time, overtones = np.arange(0, 0.25, 1 / SAMPLE_RATE), np.arange(1, 7)[:, None]
    chords = 110 * 2 ** ((RANDOM.integers(24, size=(round(4 * seconds), 1)) + np.array([0, 4, 7])) / 12)
    waves = (np.sin(2 * np.pi * chord[:, None, None] * overtones * time) / overtones for chord in chords)
    return np.concatenate([0.06 * wave.sum((0, 1)) * np.exp(-8 * time) for wave in waves])


def with_gaps(clips: list[np.ndarray], gap: Sound) -> tuple[np.ndarray, np.ndarray]:
    """The recording, and each clip's start and end in it."""
    parts = [part for clip in clips for part in (gap(RANDOM.uniform(1, 10)), clip)]
    return np.concatenate(parts, dtype=np.float32), np.cumsum(list(map(len, parts))).reshape(-1, 2) / SAMPLE_RATE


def main(data: str, *model: str) -> None:
    transcriber = Models().transcriber(*model, punctuator=False, diacritizer=False)
    print("| Sound | Words | Wholly inside a clip |\n|---|---|---|")
    for name in SETS:
        clips = list(map(load_audio, warraq.read_speech_corpus([Path(data, name)])["audio"][:CLIPS]))
        for gap in (silence, noise):
            sound, spans = with_gaps(clips, gap)
            times = [word["timestamp"] for word in transcriber.transcribe([sound])[0]["chunks"]]
            inside = sum(any(first <= start and end <= last for first, last in spans) for start, end in times)
            print(f"| `{name}`, with {gap.__name__} | {len(times)} | {inside} |", flush=True)
    no_speech = np.concatenate([make(20) for make in islice(cycle((noise, tone, music)), 30)], dtype=np.float32)
    print(f"| 10 minutes of noise, tones and chords | {len(transcriber.transcribe([no_speech])[0]['chunks'])} | |")


if __name__ == "__main__":
    main(*sys.argv[1:])
