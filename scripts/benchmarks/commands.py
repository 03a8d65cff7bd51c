"""Whole processes, as a shell sees them."""

from pathlib import Path

from benchmarks.measuring import Inputs, Timing, timed_command
from benchmarks.recognition import first_clip, recognizer

WARRAQ = ["-m", "warraq_cli"]
_PEER = "import sys, text2tashkeel; peer = text2tashkeel.Diacritizer()\nfor line in {}: print(peer.diacritize(line))"
_SENTENCE = "ذهب الطالب إلى المدرسة"


def written(inputs: Inputs, text: str) -> Path:
    (inputs.work / "input.txt").write_text(text, encoding="utf-8")
    return inputs.work / "input.txt"


def help(inputs: Inputs) -> Timing:
    return timed_command("Warraq", [*WARRAQ, "--help"])


def mistake(inputs: Inputs) -> Timing:
    return timed_command("Warraq", [*WARRAQ, "diacritize", "--passes", "none"], status=2)


def diacritize_text(inputs: Inputs) -> Timing:
    return timed_command("Warraq", [*WARRAQ, "diacritize", "--text", _SENTENCE])


def diacritize_text_peer(inputs: Inputs) -> Timing:
    return timed_command("text2tashkeel", ["-c", _PEER.format("sys.argv[1:]"), _SENTENCE])


def diacritize_file(inputs: Inputs) -> Timing:
    return timed_command("Warraq", [*WARRAQ, "diacritize", written(inputs, inputs.megabyte())], 1)


def diacritize_file_peer(inputs: Inputs) -> Timing:
    program = _PEER.format("open(sys.argv[1], encoding='utf-8')")
    return timed_command("text2tashkeel", ["-c", program, written(inputs, inputs.megabyte())], 1)


def punctuate_text(inputs: Inputs) -> Timing:
    return timed_command("Warraq", [*WARRAQ, "punctuate", "--text", "hello how are you"], 2)


def transcribe_clip(inputs: Inputs) -> Timing:
    return timed_command(
        "Warraq", [*WARRAQ, "transcribe", first_clip(inputs), "--model", recognizer(inputs, "head")], 1
    )
