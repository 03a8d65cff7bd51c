"""A punctuator's F1 in each language, on whole texts with no hint of their sentences.

Usage: python scripts/punctuation_table.py FOLDER [MODEL]
FOLDER has a file a language, such as ar.txt. Prints a Markdown table.
"""

import sys
from pathlib import Path
from statistics import mean

from warraq.corpora.labelled_words import read_by_language
from warraq.punctuation.evaluation import evaluate_punctuator
from warraq.punctuation.pipeline import PunctuationPipeline

WIDELY_READ = ("ar", "am", "de", "es", "fa", "fr", "ha", "hi", "id", "kk", "mn", "ru", "sw", "ta", "tr", "vi")
BANDS = {"80 and over": 80, "70 to 80": 70, "60 to 70": 60, "50 to 60": 50, "under 50": 0}


def main(folder: str, *model: str) -> None:
    punctuate = PunctuationPipeline.load(*model)
    scores = {
        str(language): evaluate_punctuator(punctuate, {language: lines}).scores["f1"]
        for language, lines in read_by_language([Path(folder)]).items()
    }
    print(f"Mean of all {len(scores)}: {mean(scores.values()):.1f}")
    if chosen := [language for language in WIDELY_READ if language in scores]:
        print(f"Mean of {' '.join(chosen)}: {mean(scores[language] for language in chosen):.1f}")
    print("\n| F1 | Languages |\n|---|---|")
    for band, least in BANDS.items():
        cells = [f"{code} {scores.pop(code):.1f}" for code in sorted(scores) if scores[code] >= least]
        print(f"| {band} | {', '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
