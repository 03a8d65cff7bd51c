"""What the bundled diacritizer gains from a recording, and what it loses to a wrong one.

Usage: python scripts/listening_table.py DATA
Prints a Markdown table of word error rates on marked letters.
"""

import sys
from pathlib import Path

import numpy as np

import warraq
from warraq.diacritization.evaluation import evaluate_diacritizer
from warraq.diacritization.pipeline import DiacritizationPipeline
from warraq_core.audio.decoding import SAMPLE_RATE

NOISE = np.random.default_rng(0).normal(0, 0.1, 4 * SAMPLE_RATE)


def main(data: Path) -> None:
    diacritize = DiacritizationPipeline.load()
    print("| Set | Text alone | With audio | Odd rows: text alone | With audio | Another clip | Silence | Noise |")
    print("|---" * 8 + "|")
    for name in ("recitation", "reading", "voices"):
        rows = list(warraq.read_speech_corpus([data / f"arabic-{name}/validation"]))
        others = [
            next(other["audio"] for other in rows[number:] + rows if other["text"] != row["text"])
            for number, row in enumerate(rows)
        ]
        sounds = [
            [None] * len(rows),
            [row["audio"] for row in rows],
            others,
            [NOISE * 0] * len(rows),
            [NOISE] * len(rows),
        ]
        text, heard, *wrong = (
            evaluate_diacritizer(
                diacritize, [row | {"audio": a} for row, a in zip(rows, audio, strict=True)]
            ).comparison
            for audio in sounds
        )
        odd = [each.select(range(1, len(rows), 2)) for each in (text, heard)]
        rates = (f"{each.scores()['wer_marked']:.1f}" for each in (text, heard, *odd, *wrong))
        print(f"| {name} | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
