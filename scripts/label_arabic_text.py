"""Has the large diacritizer vowel modern sentences, for the default one to learn from.

Usage: python scripts/label_arabic_text.py DATA EXTRA MODEL OUTPUT PARTS
Each part has 250,000 words. Run it again to resume.
"""

import random
import re
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from prepare_arabic_text import evaluation_text, without_overlap, word_runs

from warraq_cli.models import Models
from warraq_core.diacritization.reading import strip_marks
from warraq_core.runtime.files import write_text

PART_WORDS = 250_000
WORD = re.compile("[\u0621-\u064a]+")
LEAST_NEW_PAIRS = 0.6


def sentences(articles: str) -> Iterator[str]:
    """Whole ones, nearly all in Arabic. Many articles are filled in from one template, so repeats are left out."""
    found = re.split(r"(?<=[.؟!]) |\n", strip_marks(articles))
    random.Random(0).shuffle(found)
    seen: set[tuple[str, str]] = set()
    for sentence in map(str.strip, found):
        words = WORD.findall(sentence)
        if 6 <= len(words) <= 50 and sentence[-1] in ".؟!" and len("".join(words)) > 0.72 * len(sentence):
            pairs = set(pairwise(words))
            if len(pairs - seen) >= LEAST_NEW_PAIRS * len(pairs):
                seen |= pairs
                yield sentence


def parts(articles: str) -> Iterator[str]:
    lines, words = [], 0
    for sentence in sentences(articles):
        lines.append(sentence)
        if (words := words + len(sentence.split())) >= PART_WORDS:
            yield "\n".join(lines)
            lines, words = [], 0


def main(data: Path, extra: Path, model: Path, output: Path, count: int) -> None:
    output.mkdir(parents=True, exist_ok=True)
    held_out, diacritizer = word_runs("\n".join(evaluation_text(data)))[0], Models().diacritizer(str(model))
    articles = (extra / "arabic-unvowelled/wikipedia.txt").read_text(encoding="utf-8")
    for number, text in zip(range(count), parts(articles), strict=False):
        if not (path := output / f"wikipedia-{number}.txt").exists():
            write_text(path, diacritizer.diacritize([(without_overlap(text, held_out), None)])[0]["text"])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:5]), int(sys.argv[5]))
