"""Whole processes, as a shell sees them."""

import sys
from functools import partial
from typing import Any

from benchmarks import peers
from benchmarks.measuring import (
    CTC_MODEL,
    WARRAQ,
    Inputs,
    Timing,
    arabic_errors,
    character_errors,
    punctuation_f1,
    timed_command,
)

_PEER = [sys.executable, peers.__file__]
_ARABIC, _ENGLISH = "ذهب الطالب إلى المدرسة", "hello how are you"


def _against(inputs: Inputs, name: str, score: Any, **options: str) -> Any:
    return partial(score, reference=inputs.text(f"{name}.txt"), **options)


def help(inputs: Inputs) -> Timing:
    return timed_command("Warraq", [*WARRAQ, "--help"], runs=5)


def mistake(inputs: Inputs) -> Timing:
    return timed_command("Warraq", [*WARRAQ, "diacritize", "--passes", "none"], runs=5, status=2)


def diacritize_text(inputs: Inputs) -> Timing:
    return timed_command("Warraq", [*WARRAQ, "diacritize", "--text", _ARABIC], runs=20)


def diacritize_text_peer(inputs: Inputs) -> Timing:
    return timed_command("text2tashkeel", [*_PEER, "text2tashkeel", _ARABIC], runs=20)


def diacritize_file(inputs: Inputs, name: str = "arabic-1", *options: str) -> Timing:
    command = [*WARRAQ, "diacritize", inputs.file(f"{name}.bare.txt"), *options]
    return timed_command("Warraq", command, _against(inputs, name, arabic_errors))


def diacritize_file_peer(inputs: Inputs) -> Timing:
    command = [*_PEER, "text2tashkeel", inputs.file("arabic-1.bare.txt")]
    return timed_command("text2tashkeel", command, _against(inputs, "arabic-1", arabic_errors))


def listen(inputs: Inputs, name: str) -> Timing:
    command = [*WARRAQ, "diacritize", inputs.file(f"{name}.bare.txt"), "--audio", inputs.file(f"{name}.wav")]
    return timed_command("Warraq", command, _against(inputs, name, arabic_errors, figure="wer_marked"), _runs(name))


def diacritize_corpus(inputs: Inputs, name: str) -> Timing:
    output = ["--output", inputs.file("rows.jsonl"), "--overwrite"]
    return timed_command("Warraq", [*WARRAQ, "diacritize", inputs.file(f"{name}.csv"), *output])


def punctuate_text(inputs: Inputs) -> Timing:
    return timed_command("Warraq", [*WARRAQ, "punctuate", "--text", _ENGLISH], runs=2)


def punctuate_text_peer(inputs: Inputs) -> Timing:
    return timed_command("BERT-base, stock pipeline", [*_PEER, "classifier", _ENGLISH], runs=2)


def punctuate_file(inputs: Inputs, name: str = "words-20000") -> Timing:
    command = [*WARRAQ, "punctuate", inputs.file(f"{name}.bare.txt")]
    return timed_command("Warraq", command, _against(inputs, name, punctuation_f1))


def punctuate_file_peer(inputs: Inputs) -> Timing:
    return timed_command("BERT-base, stock pipeline", [*_PEER, "classifier", inputs.file("words-20000.bare.txt")])


def transcribe(inputs: Inputs, name: str) -> Timing:
    model = inputs.work / "recognizer" if name.startswith("mboshi") else CTC_MODEL
    command = [*WARRAQ, "transcribe", inputs.file(f"{name}.wav"), "--model", model]
    return timed_command("Warraq", command, _against(inputs, name, character_errors), runs=_runs(name))


def transcribe_peer(inputs: Inputs, name: str) -> Timing:
    command = [*_PEER, "stock_ctc", inputs.file(f"{name}.wav"), inputs.work / "all-layers"]
    return timed_command("stock pipeline, 24 layers", command, runs=_runs(name))


def turbo(inputs: Inputs, name: str) -> Timing:
    """Without the later stages, which faster-whisper does not have."""
    command = [*WARRAQ, "transcribe", inputs.file(f"{name}.wav"), "--punctuator=none", "--diacritizer=none"]
    return timed_command("Warraq", command, _against(inputs, name, character_errors), runs=_runs(name))


def turbo_peer(inputs: Inputs, name: str) -> Timing:
    command = [*_PEER, "faster_whisper", inputs.file(f"{name}.wav"), inputs.work / "faster-whisper-turbo"]
    return timed_command("faster-whisper, int8", command, _against(inputs, name, character_errors), runs=_runs(name))


def turbo_corpus(inputs: Inputs) -> Timing:
    command = [*WARRAQ, "transcribe", inputs.file("turkish.csv"), "--punctuator=none", "--diacritizer=none"]
    return timed_command("Warraq", command)


def turbo_corpus_peer(inputs: Inputs) -> Timing:
    command = [*_PEER, "faster_whisper_corpus", inputs.file("turkish.csv"), inputs.work / "faster-whisper-turbo"]
    return timed_command("faster-whisper, int8", command)


def _runs(name: str) -> int:
    return 2 if name.endswith("clip") else 1
