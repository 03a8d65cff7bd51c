"""Calibrates a scorer for each lookahead, and measures it under both protocols.

Usage: python scripts/lookahead_table.py DATA MODEL K...
Prints a Markdown table.
"""

import sys
from pathlib import Path

import warraq
from warraq.corpora.labelled_words import read_punctuated
from warraq.punctuation.evaluation import evaluate_punctuator
from warraq.punctuation.pipeline import PunctuationPipeline

CALIBRATION_WORDS, TEST_WORDS = 1500, 2000


def main(data: Path, model: str, lookaheads: list[int]) -> None:
    punctuate = PunctuationPipeline.load(model)
    validation, stream, sentences = (
        read_punctuated([data / "punctuation" / name])
        for name in ("validation/iwslt2017-dev2010.txt", "test/iwslt2011-ref.tsv", "test/iwslt2017-tst2014.txt")
    )
    print("| K | alpha | tau | IWSLT 2011, unsegmented, F1 | IWSLT 2017, segmented, macro F1 |\n|---|---|---|---|---|")
    for lookahead in lookaheads:
        warraq.calibrate(punctuate, validation, [lookahead], CALIBRATION_WORDS)
        alpha, tau = punctuate.model.config.settings().alpha_and_tau(lookahead)
        live = evaluate_punctuator(punctuate, stream, "unsegmented", lookahead, TEST_WORDS).scores["f1"]
        cut = evaluate_punctuator(punctuate, sentences, "segmented", lookahead, TEST_WORDS).scores["macro_f1"]
        print(f"| {lookahead} | {alpha} | {tau} | {live:.1f} | {cut:.1f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], list(map(int, sys.argv[3:])))
