"""How often the diacritizer takes text for another language than Arabic.

Usage: python scripts/arabic_script_table.py FOLDER, which holds ar.txt.xz, fa.txt.xz and so on.
"""

import re
import sys
from pathlib import Path

from warraq_core.documents.text import read_lines
from warraq_core.languages.arabic_script import other_languages

WORD = re.compile("[ء-ۿ]+")
ARABIC_KEYS, PERSIAN_KEYS = str.maketrans("یک\u200c", "يك "), str.maketrans("يكى", "یکی")


def share_left(sentences: list[str]) -> str:
    return f"{100 * sum(bool(other_languages(each)) for each in sentences) / len(sentences):.1f} of {len(sentences):,}"


def main(folder: Path) -> None:
    codes = ("fa", "ur", "ps", "ckb", "ug", "ar", "arz")
    texts = {code: "".join(list(read_lines(folder / f"{code}.txt.xz"))[-400:]) for code in codes}
    texts["fa, Arabic keyboard"] = texts["fa"].translate(ARABIC_KEYS)
    texts["ar, Persian keyboard"] = texts["ar"].translate(PERSIAN_KEYS)
    print("| Text | Words of a whole text, % | Sentences alone, % | Those of 2 to 5 words, % |\n|---|---|---|---|")
    for name, text in texts.items():
        sentences = [each for each in re.split(r"(?<=[.!?؟۔])\s+|\n", text) if len(WORD.findall(each)) > 1]
        short = [each for each in sentences if len(each.split()) <= 5]
        left = sum(len(WORD.findall(text, start, end)) for start, end, _ in other_languages(text))
        print(
            f"| {name} | {100 * left / len(WORD.findall(text)):.1f} | {share_left(sentences)} | {share_left(short)} |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
