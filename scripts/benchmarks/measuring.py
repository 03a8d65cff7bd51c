"""Clocks, and the inputs that the cases share. A peer's process imports nothing of Warraq's."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple


class Timing(NamedTuple):
    name: str
    seconds: float
    note: str = ""
    megabytes: int = 0
    """Left at 0, it is the peak of the case's own process."""


class Inputs(NamedTuple):
    data: Path
    work: Path

    def arabic(self, name: str = "fadel") -> list[str]:
        return (self.data / f"arabic-text/test/{name}.txt").read_text(encoding="utf-8").splitlines()

    def megabyte(self) -> str:
        return bare("\n".join(self.arabic() * 2)).encode()[:1_000_000].decode(errors="ignore").rpartition("\n")[0]

    def english(self, count: int) -> list[str]:
        text = (self.data / "punctuation/validation/earnings21.txt").read_text(encoding="utf-8")
        return (re.findall(r"[\w']+", text.lower()) * 2)[:count]

    def clips(self, name: str) -> Any:
        import warraq

        return warraq.read_speech_corpus([self.data / name])


def bare(arabic: str) -> str:
    return re.sub("[\u064b-\u0652]", "", arabic)


def timed(work: Callable[[Any], Any], inputs: Iterable[Any], warm_up: Any) -> tuple[list[float], list[Any]]:
    """The seconds that each input took, and its result. Loading and exporting happen on `warm_up`."""
    work(warm_up)
    seconds, results = [], []
    for item in inputs:
        started = time.perf_counter()
        results.append(work(item))
        seconds.append(time.perf_counter() - started)
    return seconds, results


def run_process(command: list[Any], status: int = 0) -> tuple[str, int]:
    """Its output, and its peak memory in MB."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        output = process.stdout.read()
        _, ending, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(ending) != status:
        sys.exit(f"failed: {command}")
    return output, round(usage.ru_maxrss / 1024)


def timed_command(name: str, arguments: list[Any], runs: int = 3, status: int = 0) -> Timing:
    """A whole Python process, the fastest of a few runs."""
    timings = []
    for _ in range(runs):
        started = time.perf_counter()
        _, peak = run_process([sys.executable, *arguments], status)
        timings.append(Timing(name, time.perf_counter() - started, megabytes=peak))
    return min(timings, key=lambda timing: timing.seconds)
