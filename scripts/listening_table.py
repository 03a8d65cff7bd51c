"""What a diacritizer gains from a recording, and how often it believes one of something else.

Usage: python scripts/listening_table.py DATA [MODEL]
Prints a Markdown table of word error rates on marked letters.
"""

import random
import sys
from pathlib import Path

import warraq
from warraq.diacritization.evaluation import evaluate_diacritizer
from warraq.diacritization.pipeline import DiacritizationPipeline
from warraq_core.diacritization.reading import strip_marks

UNRELATED_CLIPS = {"arabic-course/train": 250, "ljspeech/validation": 50}


def unrelated_pairs(data: Path) -> list[dict]:
    """Three or four words of the course, each against a clip that has none of them."""
    generator, pairs = random.Random(0), []
    lines = [strip_marks(text).split() for text in warraq.read_speech_corpus([data / "arabic-course/train"])["text"]]
    runs = [words[: 3 + number % 2] for number, words in enumerate(lines) if len(words) > 3]
    for name, count in UNRELATED_CLIPS.items():
        for row in generator.sample(list(warraq.read_speech_corpus([data / name])), count):
            spoken = strip_marks(row["text"])
            words = generator.choice([run for run in runs if not any(word in spoken for word in run)])
            pairs.append({"text": " ".join(words), "audio": row["audio"]})
    return pairs


def main(data: Path, *model: str) -> None:
    diacritize = DiacritizationPipeline.load(*model)
    print("| Set | Text alone | With audio | Odd rows: text alone | With audio |\n" + "|---" * 5 + "|")
    for name in ("recitation", "reading", "voices", "course"):
        rows = list(warraq.read_speech_corpus([data / f"arabic-{name}/validation"]))
        whole = [
            evaluate_diacritizer(diacritize, each).comparison for each in ([r | {"audio": None} for r in rows], rows)
        ]
        odd = [each.select(range(1, len(rows), 2)) for each in whole]
        print(
            f"| {name} | {' | '.join(format(each.scores()['wer_marked'], '.1f') for each in whole + odd)} |", flush=True
        )
    believed = [result["used_audio"] for result in diacritize(unrelated_pairs(data))]
    print(f"\nUnrelated clips that were used: {sum(believed)} of {len(believed)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
