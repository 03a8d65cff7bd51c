"""Times Warraq beside what users would pick instead, each side in a process of its own.

Usage: python scripts/benchmark.py DATA WORK [WORD...]
Needs the `benchmark` extra. WORK holds `ensemble` from ablation.py, and may hold `recognizer`, a head trained on
Mboshi. With WORDs, only the rows whose titles have one of them are run. Prints a Markdown table.
"""

import json
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.measuring import Inputs, Timing, run_process

# Each row's title, its module, and its cases: ours, and then those that it is compared with.
ROWS = [
    ("diacritize 1 MB", "diacritization", "large_text", "large_text_peer", "large_text_peer_int8"),
    ("diacritize a sentence", "diacritization", "sentence", "sentence_peer"),
    ("diacritize a 6 s clip", "diacritization", "clip", "clip_full_size"),
    ("ensemble of 4 x 50 passes", "diacritization", "ensemble", "ensemble_plain"),
    ("an epoch of speech training", "diacritization", "epoch", "epoch_plain"),
    ("lookahead scoring, a word", "punctuation", "scoring", "scoring_plain"),
    ("live punctuation, a word", "punctuation", "live"),
    ("punctuate a file", "punctuation", "file", "file_classifier"),
    ("transcribe, Wav2Vec2-BERT", "recognition", "whole", "whole_stock"),
    ("transcribe, cut-down encoder", "recognition", "cut_down", "whole_stock", "whisper_large"),
    ("command: diacritize --text", "commands", "diacritize_text", "diacritize_text_peer"),
    ("command: diacritize 1 MB", "commands", "diacritize_file", "diacritize_file_peer"),
    *((f"command: {name}", "commands", name) for name in ("help", "mistake", "punctuate_text", "transcribe_clip")),
    *((f"growth: {name}", "growth", name, f"{name}_tenfold") for name in ("arabic", "words", "recording", "corpus")),
    ("growth: listening", "growth", "listening", "listening_tenfold"),
]


def measure(data: str, work: str, module: str, case: str) -> Timing:
    output, peak = run_process([sys.executable, __file__, data, work, "--case", module, case])
    timing = Timing(**json.loads(output.splitlines()[-1]))
    return timing._replace(megabytes=timing.megabytes or peak)


def main(data: str, work: str, *words: str) -> None:
    if words[:1] == ("--case",):
        case = getattr(import_module(f"benchmarks.{words[1]}"), words[2])
        print(json.dumps(case(Inputs(Path(data), Path(work)))._asdict()))
        return
    print("| Work | Run by | Seconds | Over the first | Peak MB | Notes |\n|---|---|---|---|---|---|")
    timings: dict[tuple[str, str], Timing] = {}
    for title, module, *cases in ROWS:
        for case in cases if not words or any(word in title for word in words) else ():
            each = timings[module, case] = timings.get((module, case)) or measure(data, work, module, case)
            ratio = f"{each.seconds / timings[module, cases[0]].seconds:.2f}x"
            first, ratio = (title, "") if case == cases[0] else ("", ratio)
            cells = (first, each.name, f"{each.seconds:.3g}", ratio, each.megabytes, each.note)
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
