"""Times Warraq beside what users would pick instead, each side in a process of its own.

Usage: python scripts/benchmark.py DATA WORK [WORD...]
Needs the `benchmark` extra. The first run trains two recognisers and an ensemble into WORK. With WORDs, only the rows
whose titles have one of them are run. Prints a Markdown table.
"""

import json
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

from benchmarks.measuring import Inputs, Timing, run_process

# Each row's title, its module, and its cases with their arguments: ours, and then those that it is compared with.
ROWS = [
    ("diacritize a sentence", "diacritization", "sentence", "sentence_peer"),
    ("diacritize 1 MB", "diacritization", "large_text", "large_text_peer", "large_text_peer_int8"),
    ("diacritize a 6 s clip", "diacritization", "clip", "clip_full_size"),
    ("diacritize 6 minutes of speech", "diacritization", "recording"),
    ("ensemble of 3 x 50 passes, a clip", "diacritization", "ensemble", "ensemble_plain"),
    ("an epoch of speech training", "diacritization", "epoch", "epoch_plain"),
    ("lookahead scoring, a word", "punctuation", "scoring", "scoring_plain"),
    ("live punctuation, a word", "punctuation", "live"),
    ("punctuate 15 words", "punctuation", "text sentence", "text_peer sentence"),
    ("punctuate 20,000 words", "punctuation", "text file", "text_peer file"),
    ("Wav2Vec2-BERT, clips", "recognition", "whole mboshi", "whole_stock mboshi"),
    ("Wav2Vec2-BERT, 2 minutes", "recognition", "whole mboshi-2", "whole_stock mboshi-2"),
    ("cut-down encoder, clips", "recognition", "cut_down mboshi", "whole_stock mboshi", "whisper_large"),
    ("cut-down encoder, 2 minutes", "recognition", "cut_down mboshi-2", "whole_stock mboshi-2"),
    ("Whisper-small, clips", "recognition", "whisper ljspeech", "whisper_stock ljspeech", "faster_whisper ljspeech"),
    (
        "Whisper-small, 2 minutes",
        "recognition",
        "whisper english-2",
        "whisper_stock english-2",
        "faster_whisper english-2",
    ),
    ("command: --help", "commands", "help"),
    ("command: a mistake", "commands", "mistake"),
    ("command: diacritize --text", "commands", "diacritize_text", "diacritize_text_peer"),
    ("command: diacritize 1 MB", "commands", "diacritize_file", "diacritize_file_peer"),
    ("command: diacritize 1 MB, large", "commands", "diacritize_file arabic-1 --model=large", "diacritize_file_peer"),
    ("command: diacritize a clip", "commands", "listen recitation-clip"),
    ("command: punctuate --text", "commands", "punctuate_text", "punctuate_text_peer"),
    ("command: punctuate 20,000 words", "commands", "punctuate_file", "punctuate_file_peer"),
    ("command: transcribe a clip", "commands", "transcribe mboshi-clip", "transcribe_peer mboshi-clip"),
    ("command: transcribe 2 minutes", "commands", "transcribe mboshi-2", "transcribe_peer mboshi-2"),
    ("command: turbo, a clip", "commands", "turbo turkish-clip", "turbo_peer turkish-clip"),
    ("command: turbo, 3 minutes", "commands", "turbo news-3", "turbo_peer news-3"),
    ("command: turbo, 16 clips", "commands", "turbo_corpus", "turbo_corpus_peer"),
    ("growth: diacritize 1 and 10 MB", "commands", "diacritize_file", "diacritize_file arabic-10"),
    ("growth: listen to 6 and 60 minutes", "commands", "listen recitation-6", "listen recitation-60"),
    ("growth: 300 and 3,000 rows", "commands", "diacritize_corpus corpus-300", "diacritize_corpus corpus-3000"),
    ("growth: 5,000 and 50,000 words", "commands", "punctuate_file words-5000", "punctuate_file words-50000"),
    ("growth: transcribe 3 and 30 minutes", "commands", "transcribe english-3", "transcribe english-30"),
]


def main(data: str, work: str, *words: str) -> None:
    if words[:1] == ("--case",):
        case = getattr(import_module(f"benchmarks.{words[1]}"), words[2])
        print(json.dumps(case(Inputs(Path(data), Path(work)), *words[3:])))
        return

    @cache
    def run(module: str, case: str) -> list:
        output, _ = run_process([sys.executable, __file__, data, work, "--case", module, *case.split()])
        return json.loads(output.splitlines()[-1])

    run("preparation", "prepare")
    print("| Work | Run by | Seconds | Over the first | Peak MB | Notes |\n|---|---|---|---|---|---|")
    for title, module, *cases in ROWS:
        for case in cases if not words or any(word in title for word in words) else ():
            ours, each = Timing(*run(module, cases[0])), Timing(*run(module, case))
            first, ratio = (title, "") if case == cases[0] else ("", f"{each.seconds / ours.seconds:.2f}x")
            cells = (first, each.name, f"{each.seconds:.3g}", ratio, each.megabytes, each.note)
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
