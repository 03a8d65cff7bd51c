"""Draws the text that the large diacritizer learns from. Its context encoder is slow, so it gets only a sample.

Usage: python scripts/mix_arabic_text.py TEXT OUTPUT
TEXT is the output of debias_arabic_text.py.
"""

import random
import sys
from pathlib import Path

# The most words drawn from a source, and how often they are repeated.
SAMPLES = {"model-labelled-wikipedia": (300_000, 2), "model-written-news": (50_000, 3)}
SAMPLES |= {"model-written-everyday": (50_000, 3), "modern-news": (40_000, 2), "modern-speech-corpus": (20_000, 1)}
SAMPLES |= {"tashkeela-msa-aljazeera": (50_000, 2), "modern-camel-names": (6_000, 1), "hadith": (100_000, 1)}
SAMPLES |= {"hindawi-children": (150_000, 1), "modern-tashkeela-books": (120_000, 1)}
SAMPLES |= {f"classical-{number}": (350_000, 1) for number in range(4)}


def drawn(lines: list[str], most_words: int) -> list[str]:
    lines, words = list(dict.fromkeys(lines)), 0
    random.Random(0).shuffle(lines)
    return [line for line in lines if (words := words + len(line.split())) <= most_words]


def main(text: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for name, (most_words, repeats) in SAMPLES.items():
        lines = drawn((text / f"{name}.txt").read_text(encoding="utf-8").splitlines(), most_words)
        (output / f"{name}.txt").write_text("\n".join(lines * repeats) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
