"""The punctuation paper's baseline: an instruction-tuned model is asked to rewrite each sentence with its marks.

Usage: python scripts/prompting_baseline.py REFERENCE [SENTENCES]
"""

import json
import sys
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from transformers import pipeline

from warraq.corpora.labelled_words import read_punctuated
from warraq.punctuation.metric import PunctuationCounts, count_labels
from warraq_core.languages.marks import MarkSet
from warraq_core.punctuation.words import Word, read_reference

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REQUEST = "Add commas, periods and question marks to this text. Change no words, and write nothing else.\n\n{}"
SHOWN = {
    "well i think so what do you think": "Well, I think so. What do you think?",
    "when we got there the shop was closed": "When we got there, the shop was closed.",
}
MARKS = MarkSet(",.?")


def conversation(words: list[Word]) -> list[dict[str, str]]:
    turns = [turn for bare, marked in SHOWN.items() for turn in (REQUEST.format(bare), marked)]
    turns.append(REQUEST.format(" ".join(word.core for word in words)))
    return [{"role": ("user", "assistant")[number % 2], "content": turn} for number, turn in enumerate(turns)]


def main(reference: Path, count: int) -> None:
    words = read_reference("\n".join(read_punctuated([reference])), MARKS)
    stops = [place + 1 for place, word in enumerate(words) if word.mark in MARKS.endings][:count]
    generate, predicted, altered = pipeline("text-generation", MODEL), np.zeros(stops[-1], dtype=np.int64), 0
    for start, stop in zip([0, *stops], stops, strict=False):
        asked = words[start:stop]
        reply = generate(
            conversation(asked), max_new_tokens=2 * len(asked) + 8, do_sample=False, return_full_text=False
        )
        written = read_reference(reply[0]["generated_text"], MARKS)
        cores = [[word.core for word in side] for side in (asked, written)]
        altered += cores[0] != cores[1]
        # A word that the model dropped or changed counts as having no mark.
        for ours, theirs, size in SequenceMatcher(None, *cores, autojunk=False).get_matching_blocks():
            predicted[start + ours : start + ours + size] = [word.mark for word in written[theirs : theirs + size]]
    expected = np.array([word.mark for word in words[: stops[-1]]])
    scores = PunctuationCounts(MARKS.names, count_labels(predicted, expected, len(MARKS))).scores
    print(json.dumps({"words": stops[-1], "altered": altered, "f1": scores["f1"], "macro_f1": scores["macro_f1"]}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 100)
