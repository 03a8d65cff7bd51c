"""What the fast path costs: each kind of model, evaluated with `--precision fast` and with `--precision full`.

Usage: python scripts/precision_table.py DATA WORK [WORD...]
WORK holds the recognisers of benchmark.py. With WORDs, only the rows whose titles have one of them are run.
Prints a Markdown table.
"""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.measuring import CTC_MODEL, LANGUAGE_MODEL, WARRAQ

# Each row's title, its stage, its model, its data, and the figures that are compared.
ROWS = [
    ("diacritizer, text", "diacritizer", None, "arabic-text/test/fadel.txt", ("wer",)),
    ("diacritizer, listening", "diacritizer", None, "arabic-recitation/validation", ("wer_marked",)),
    ("Wav2Vec2-BERT head", "recognizer", "{work}/recognizer", "mboshi/validation", ("cer", "wer")),
    ("wav2vec2-base-960h", "recognizer", CTC_MODEL, "ljspeech/validation", ("cer", "wer")),
    ("scorer, untuned", "punctuator", LANGUAGE_MODEL, "punctuation/test/iwslt2011-ref.tsv", ("f1",)),
    ("tagger", "punctuator", None, "punctuation/test/iwslt2011-ref.tsv", ("f1",)),
    ("whisper-small", "recognizer", "openai/whisper-small", "ljspeech/validation", ("cer", "wer")),
]


def main(data: str, work: str, *words: str) -> None:
    print("| Model | Data | Figure | Fast | Full |\n|---|---|---|---|---|")
    for title, stage, model, source, figures in ROWS:
        if words and not any(word in title for word in words):
            continue
        command = [*WARRAQ, "evaluate", stage, Path(data) / source, "--format", "json"]
        command += ["--model", model.format(work=work)] if model else []
        fast, full = (json.loads(subprocess.check_output([*command, "--precision", each])) for each in ("fast", "full"))
        for figure in figures:
            print(f"| {title} | `{source}` | {figure} | {fast[figure]:.2f} | {full[figure]:.2f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
