"""Takes a bias out of the bundled diacritizers' classical text.

Usage: python scripts/debias_arabic_text.py TEXT OUTPUT
TEXT is the output of prepare_arabic_text.py. The cleaned Tashkeela has lost its sparsely marked words, so that only
the rarer reading of a word such as الثاني is left in it. The fully marked hadith shows which words those are. They lose
their marks here, and are then learned from the other sources alone.
"""

import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from prepare_arabic_text import is_sparse

from warraq_core.diacritization.reading import strip_marks

WORD = re.compile("[\u0621-\u0652]+")
SPARSE_SHARE = 0.3


def main(text: Path, output: Path) -> None:
    texts = {path.name: path.read_text(encoding="utf-8") for path in text.iterdir()}
    hadith = Counter(WORD.findall(texts["hadith.txt"]))
    met, sparse = Counter(), Counter()
    for word, count in hadith.items():
        if word != (letters := strip_marks(word)):
            met[letters] += count
            sparse[letters] += count * is_sparse(word)

    @cache
    def debiased(word: str) -> str:
        letters = strip_marks(word)
        return letters if sparse[letters] > max(2, SPARSE_SHARE * met[letters]) and not is_sparse(word) else word

    output.mkdir(parents=True, exist_ok=True)
    for name, each in texts.items():
        kept = WORD.sub(lambda match: debiased(match[0]), each) if "classical" in name else each
        (output / name).write_text(kept, encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
