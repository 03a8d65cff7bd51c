"""Clocks, scores, and the inputs that the cases share."""

import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

WARRAQ = [sys.executable, "-m", "warraq_cli"]
LANGUAGE_MODEL, CTC_MODEL = "HuggingFaceTB/SmolLM2-135M", "facebook/wav2vec2-base-960h"
WHISPERS = {"small": "openai/whisper-small", "turbo": "openai/whisper-large-v3-turbo"}


class Timing(NamedTuple):
    name: str
    seconds: float
    megabytes: int
    note: str = ""


class Inputs(NamedTuple):
    data: Path
    work: Path

    def file(self, name: str) -> Path:
        """One that `preparation` wrote."""
        return self.work / "inputs" / name

    def text(self, name: str) -> str:
        return self.file(name).read_text(encoding="utf-8")

    def arabic(self, name: str = "fadel") -> list[str]:
        return (self.data / f"arabic-text/test/{name}.txt").read_text(encoding="utf-8").splitlines()

    def clips(self, name: str) -> Any:
        import warraq

        return warraq.read_speech_corpus([self.data / name])


def bare(arabic: str) -> str:
    return re.sub("[\u064b-\u0652]", "", arabic)


def peak() -> int:
    """This process's largest memory so far, in MB."""
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def timed(work: Callable[[Any], Any], inputs: Iterable[Any], warm_up: Any) -> tuple[list[float], list[Any]]:
    """The seconds that each input took, and its result. Loading happens on `warm_up`."""
    work(warm_up)
    seconds, results = [], []
    for item in inputs:
        started = time.perf_counter()
        results.append(work(item))
        seconds.append(time.perf_counter() - started)
    return seconds, results


def run_process(command: list[Any], status: int = 0) -> tuple[str, int]:
    """Its output, and its peak memory in MB. That is never below the caller's, so call it before importing torch."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        output = process.stdout.read()
        _, ending, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(ending) != status:
        sys.exit(f"failed: {command}")
    return output, round(usage.ru_maxrss / 1024)


def timed_command(
    name: str, command: list[Any], score: Callable[[str], str] | None = None, runs: int = 1, status: int = 0
) -> Timing:
    """A whole process, the fastest of `runs`."""
    timings = []
    for _ in range(runs):
        started = time.perf_counter()
        output, megabytes = run_process(command, status)
        timings.append(Timing(name, time.perf_counter() - started, megabytes))
    return min(timings)._replace(note=score(output) if score else "")


def arabic_errors(output: str, reference: str, figure: str = "wer") -> str:
    from warraq.diacritization.metric import diacritization_errors

    pairs = list(zip(output.rstrip("\n").split("\n"), reference.split("\n"), strict=True))
    kept = [pair for pair in pairs if bare(pair[0]) == bare(pair[1])]
    note = f"WER {diacritization_errors(*zip(*kept, strict=True), one_convention=True)[figure]:.1f}"
    return note + f", less {len(pairs) - len(kept)} lines whose text it changed" * (len(kept) < len(pairs))


def punctuation_f1(output: str, reference: str) -> str:
    from warraq.punctuation.metric import punctuation_scores

    return f"F1 {punctuation_scores([output], [reference])['f1']:.1f}"


def character_errors(output: str, reference: str) -> str:
    from warraq.recognition.metric import recognition_errors

    return f"CER {recognition_errors([output], [reference])['cer']:.1f}"
