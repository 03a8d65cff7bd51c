"""Draws the bundled punctuator's training and calibration text from openly licensed transcripts.

Usage: python scripts/prepare_english_text.py DATA EXTRA OUTPUT
The sources are listed in hub_cards/punctuator.md.
"""

import lzma
import random
import re
import sys
from pathlib import Path

# Words drawn from each source. Prepared talk and interviews are most like what people caption.
SHARES = {"white-house": 550_000, "changelog": 480_000, "presidential": 250_000, "podcasts": 200_000}
SHARES |= {"parliament": 120_000, "earnings": 100_000, "meetings": 40_000}
PASSAGE_WORDS = 400
CALIBRATION_SHARE = 0.012
FILLERS = re.compile(r"\b(?:uh|um|er|mm|hmm)\b,? ?|\b\w+- ", re.IGNORECASE)


def passages(text: str) -> list[str]:
    found, lines, words = [], [], 0
    for line in text.splitlines():
        # A trailing-off is no sentence end unless a capital follows it.
        line = re.sub(r"\.\.\. (?=[a-z])", ", ", line)
        lines.append(line)
        words += len(line.split())
        if words >= PASSAGE_WORDS:
            found.append(" ".join(lines))
            lines, words = [], 0
    return found


def main(data: Path, extra: Path, output: Path) -> None:
    generator = random.Random(0)
    drawn: list[str] = []
    for name, wanted in SHARES.items():
        packed = data / f"punctuation/train-open/{name}.txt.xz"
        raw = lzma.decompress(packed.read_bytes()) if packed.exists() else (extra / f"english/{name}.txt").read_bytes()
        source = passages(raw.decode())
        generator.shuffle(source)
        while wanted > 0 and source:
            # Recognisers write fillers and false starts, or leave them out; the model must cope with both.
            drawn.append(FILLERS.sub("", source.pop()) if generator.random() < 0.5 else source.pop())
            wanted -= len(drawn[-1].split())
    generator.shuffle(drawn)
    held_out = round(len(drawn) * CALIBRATION_SHARE)
    output.mkdir(parents=True, exist_ok=True)
    (output / "validation.txt").write_text("\n".join(drawn[:held_out]), encoding="utf-8")
    (output / "train.txt").write_text("\n".join(drawn[held_out:]), encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
