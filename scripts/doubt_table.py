"""How much of the diacritizer's error an editor finds by checking only the words that it doubts.

Usage: python scripts/doubt_table.py FILE... [--model NAME], where each file has vowelled lines.
"""

import argparse
from pathlib import Path

import numpy as np

from warraq.diacritization.metric import accepted_forms, compare
from warraq_cli.models import Models
from warraq_core.diacritization import script
from warraq_core.diacritization.diacritizer import DiacritizationOptions, Diacritizer
from warraq_core.diacritization.editor.page import DOUBTFUL_BELOW, READINGS
from warraq_core.diacritization.reading import strip_marks
from warraq_core.documents.text import read_lines


def wrong_words(predictions: list[str], references: list[str]) -> np.ndarray:
    """By the letters that the reference marks, with both sides in one spelling."""
    compared = compare(predictions, references, one_convention=True)
    wrong = (compared.predicted != compared.expected) & (compared.expected != script.NO_MARK)
    return np.bincount(script.word_numbers(compared.ids), wrong) > 0


def row(diacritizer: Diacritizer, path: Path) -> str:
    references = [line.strip() for line in read_lines(path) if line.strip()]
    inputs = [(strip_marks(accepted_forms(line)[0]), None) for line in references]
    results = diacritizer.diacritize(inputs, DiacritizationOptions(readings=READINGS))
    words = [word for result in results for word in result["words"]]
    wrong = wrong_words([result["text"] for result in results], references)
    if len(wrong) != len(words):
        raise SystemExit(f"{path} has words that the diacritizer leaves alone")
    confidences = np.array([word["readings"][0]["confidence"] for word in words])
    tenth = np.argsort(confidences, kind="stable")[: len(words) // 10]
    marked = (confidences < DOUBTFUL_BELOW) & [len(word["readings"]) > 1 for word in words]
    shares = (wrong.mean(), wrong[tenth].sum() / wrong.sum(), marked.mean(), wrong[marked].sum() / wrong.sum())
    return f"| {path.stem} | {len(words):,} | {' | '.join(f'{100 * share:.1f}' for share in shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model", action="append", default=[])
    arguments = parser.parse_args()
    diacritizer = Models().diacritizer(*arguments.model)
    print("| Set | Words | WER | Errors in the most doubtful tenth | Words marked | Errors in those |")
    print("|---|---|---|---|---|---|")
    for path in arguments.files:
        print(row(diacritizer, path))


if __name__ == "__main__":
    main()
