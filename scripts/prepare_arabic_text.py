"""Brings the bundled diacritizer's training text to one spelling, and keeps the evaluation sets out of it.

Usage: python scripts/prepare_arabic_text.py DATA EXTRA OUTPUT
The sources are listed in hub_cards/diacritizer.md.
"""

import csv
import lzma
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from warraq_core.diacritization import script
from warraq_core.diacritization.convention import respell
from warraq_core.diacritization.reading import read, strip_marks
from warraq_core.diacritization.script import FATHA, KASRA, SUKUN
from warraq_core.runtime.batching import groups

MARK = "[\u064b-\u0652]"
LETTER = "[\u0621-\u064a]"
START = "(?<![\u0621-\u0652])"
OVERLAP_WORDS = 6
# How often each modern source is repeated, since there is so little of it.
MODERN_REPEATS = {"hindawi-children": 2, "arramooz-examples": 1, "arramooz-words": 2, "storybooks": 2}
MODERN_REPEATS |= {"tashkeela-msa-aljazeera": 4, "tashkeela-msa-enfal": 2}
SHARED_REPEATS = {"modern-news.txt": 3, "modern-speech-corpus.txt": 2, "modern-camel-names.txt.xz": 2}
SHARED_REPEATS |= {"modern-tashkeela-books.txt.xz": 1, "modern-tashkeela-misc.txt.xz": 1}
SHARED_REPEATS |= {"model-labelled-wikipedia.txt.xz": 3}
SHARED_REPEATS |= {"model-written-news.txt.xz": 4, "model-written-everyday.txt.xz": 4}


def in_convention(text: str) -> str:
    """Some books also write ى for ي. Lines go in blocks, since a whole file's tokens would fill the memory."""
    lines = text.replace(f"{KASRA}ى", f"{KASRA}ي").split("\n")
    return "\n".join(respell("\n".join(block)) for block in groups(lines, 20_000))


def is_sparse(word: str) -> bool:
    counted = word.replace(f"ال{SUKUN}", "ال").replace(f"إ{KASRA}", "إ")
    return 2 * len(re.findall(f"{LETTER}(?={MARK})", counted)) < len(strip_marks(word))


def restore_sparse_words(text: str, generator: random.Random) -> str:
    """The cleaned Tashkeela has no word with marks on under half of its letters, such as الناس or قالوا.

    Such words survive behind a clitic, so some of those clitics are dropped or written as a word of their own.
    """

    def detach(match: re.Match[str]) -> str:
        word = f"ا{match[2]}" if match[1] == f"ل{KASRA}" else match[2]
        if not is_sparse(word) or generator.random() < 0.45:
            return match[0]
        return {f"ب{KASRA}": "فِي ", f"ل{KASRA}": "عَلَى "}.get(match[1], "") + word

    clitic = f"[وف]{FATHA}(?=ال|قَال|كَان|إِذَا|إِلَى|إِلَّا|إِمَّا)|ب{KASRA}(?=ال)|ل{KASRA}(?=ل{SUKUN})"
    return re.sub(f"{START}({clitic})([\u0621-\u0652]+)", detach, text)


def word_runs(text: str) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each run of words, and the offset where the run starts."""
    reading = read(text)
    words = np.array([hash(word) for word in reading.spell(reading.marks * 0)], dtype=np.int64)
    runs = sum(np.roll(words, -shift) * (2 * shift + 1) ** 9 for shift in range(OVERLAP_WORDS))
    return runs, reading.offsets[script.first_letters(reading.ids)]


def evaluation_text(data: Path) -> Iterator[str]:
    for path in (*data.glob("arabic-text/validation/*.txt"), *data.glob("arabic-text/test/*.txt")):
        yield path.read_text(encoding="utf-8")
    for path in data.glob("arabic-*/validation/metadata.csv"):
        with path.open(encoding="utf-8") as table:
            yield from (row["transcription"] for row in csv.DictReader(table))


def without_overlap(text: str, held_out: np.ndarray) -> str:
    runs, offsets = word_runs(text)
    lines = text.split("\n")
    line_ends = np.cumsum([len(line) + 1 for line in lines])
    shared = set(np.searchsorted(line_ends, offsets[np.isin(runs, held_out)], side="right").tolist())
    return "\n".join(line for number, line in enumerate(lines) if number not in shared)


def hadith_bodies(text: str) -> str:
    """Drops the chains of narrators, which are mostly the same few names, and the unvowelled blessings."""
    text = re.sub(" ?ـ? ?(?:صلى الله عليه وسلم|رضى الله عنه(?:ما|ا|م)?) ?ـ?", " ،", text)
    clauses = re.split("(?<=[،.]) ", text)
    narration = re.compile("حدثن|أخبرن|^عن |^و?عن ")
    return " ".join(clause for clause in clauses if not narration.search(strip_marks(clause[:40])))


def main(data: Path, extra: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    generator = random.Random(0)
    held_out = word_runs("\n".join(evaluation_text(data)))[0]
    for path in sorted(data.glob("arabic-text/train/classical-*.xz")):
        text = restore_sparse_words(in_convention(lzma.decompress(path.read_bytes()).decode()), generator)
        (output / path.stem).write_text(text, encoding="utf-8")

    hadith = hadith_bodies((extra / "arabic-hadith/hadith.txt").read_text(encoding="utf-8").replace("\n", " .\n "))
    hadith = re.sub(r"(?<=\.) ", "\n", hadith)
    (output / "hadith.txt").write_text(without_overlap(in_convention(hadith), held_out), encoding="utf-8")

    modern = {extra / f"arabic-modern/{name}.txt": repeats for name, repeats in MODERN_REPEATS.items()}
    modern |= {data / "arabic-text/train" / name: repeats for name, repeats in SHARED_REPEATS.items()}
    for path, repeats in modern.items():
        with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as file:
            text = without_overlap(in_convention(file.read()), held_out)
        (output / path.name.removesuffix(".xz")).write_text(f"{text}\n" * repeats, encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
