import os
import select
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import tiny
import torch

from warraq_cli.failures import explain
from warraq_core.diacritization.reading import strip_marks

WARRAQ = [sys.executable, "-m", "warraq_cli"]
SIMPLE = ["transcribe", "punctuate", "diacritize", "calibrate", "convert", "push", "demo"]
STAGED = [
    f"{verb} {noun}" for verb in ("train", "tune", "evaluate") for noun in ("recognizer", "punctuator", "diacritizer")
]
ARABIC = "ذهب الطالب إلى المدرسة\r\n\r\nثم عاد"


@pytest.mark.parametrize("name", [*SIMPLE, *STAGED])
def test_help_has_an_example(command, name):
    assert f"Example: warraq {name}" in command(*name.split(), "--help").out


def test_a_write_that_is_cut_short_is_not_taken_for_a_whole_one(tmp_path):
    (tmp_path / "a.txt").write_text("no arabic " * 200_000)
    program = [sys.executable, "-u", *WARRAQ[1:], "diacritize", tmp_path / "a.txt"]
    with subprocess.Popen(program, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.wait(60) == 1
        assert process.stderr.read().endswith(b"warraq: the output was closed before the end\n")


def test_models_and_trainers_need_only_the_core_libraries():
    absent = "av datasets evaluate jiwer matplotlib onnx onnxruntime optuna praatio pysubs2 rapidfuzz torchaudio"
    program = f"import sys; sys.modules.update(dict.fromkeys({absent.split()})); import warraq; "
    program += "print(warraq.DiacritizationTrainer, warraq.PunctuationTrainer, warraq.RecognitionTrainer)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).count("Trainer") == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("diacritize gone.txt", "gone.txt: no such file"),
        ("diacritize --text x --passes 0", "--passes"),
        ("diacritize --text x --model ./gone", "no such model folder"),
        ("diacritize --text x --model .", "no config.json"),
        ("diacritize --text x --audio old.txt", "old.txt is not an audio"),
        ("diacritize --text x --device moon", "no device"),
        ("diacritize old.txt", "--encoding"),
        ("diacritize old.txt --encoding klingon", "not an encoding"),
        ("diacritize old.txt --output old.txt", "--overwrite"),
        ("punctuate --text x --lookahead 9", "from 0 to 8"),
        ("transcribe gone.wav", "gone.wav: no such file"),
        ("train diacritizer old.txt --output old.txt", "holds data"),
        ("train diacritizer old.txt --output model --set speed=3", "'speed' is neither"),
        ("train diacritizer old.txt --output model --set learning_rate=fast", "must be a number"),
        ("train recognizer . --output model", "no layout that pairs recordings"),
        ("convert old.txt --output model", "not a PyTorch file"),
    ],
)
def test_a_mistake_gives_one_line(command, arguments, cause, tmp_path, monkeypatch, encoder):
    monkeypatch.chdir(tmp_path)
    Path("old.txt").write_bytes(ARABIC.encode("cp1256"))
    outcome = command(*arguments.split(), *(["--base", encoder] if "recognizer" in arguments else []))
    assert (outcome.status > 0, outcome.out, outcome.err.count("\n")) == (True, "", 1)
    assert cause in outcome.err
    assert Path("old.txt").read_bytes() == ARABIC.encode("cp1256")


def test_what_cannot_be_streamed_has_a_limit(command, tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(3 * 10**9)
    assert "over 2 GB" in command("punctuate", tmp_path / "huge.txt").err
    clip = tiny.write_wav(tmp_path / "a.wav", tiny.noise(1))
    assert "2,000,000 characters" in command("diacritize", "--text", "كتب " * 600_000, "--audio", clip).err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1256"])
def test_a_file_from_notepad_gives_the_same_text(command, diacritize, tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes(ARABIC.encode(encoding))
    outcome = command("diacritize", tmp_path / "a.txt", *(["--encoding", encoding] if encoding == "cp1256" else []))
    assert outcome == (0, diacritize(ARABIC)["text"], "")


def test_the_bundled_diacritizer_needs_no_network_and_says_nothing_else(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "WARRAQ_CACHE": str(tmp_path)}
    done = subprocess.run([*WARRAQ, "diacritize"], input=ARABIC.encode(), env=offline, capture_output=True, check=True)
    assert strip_marks(done.stdout.decode()) == ARABIC != done.stdout.decode()
    assert not [line for line in done.stderr.splitlines() if not line.startswith(b"Preparing the model")]
    done = subprocess.run([*WARRAQ, "punctuate", "--text", "hello"], env=offline, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "Hub cannot be reached" in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's always-full device")
def test_a_full_disk_gives_one_line(command):
    assert command("diacritize", "--text", ARABIC, "--output", "/dev/full") == (1, "", "warraq: the disk is full\n")
    with pytest.raises(RuntimeError) as failure:
        torch.save(torch.zeros(10**6), "/dev/full")
    assert "disk full" in explain(failure.value).message


def test_no_room_for_an_export_gives_one_line(command, tmp_path, monkeypatch):
    monkeypatch.setenv("WARRAQ_CACHE", str(tmp_path))
    monkeypatch.setattr(shutil, "disk_usage", lambda path, real=shutil.disk_usage: real(path)._replace(free=10**6))
    assert command("diacritize", "--text", ARABIC) == (1, "", "warraq: the disk is full\n")


def live(tagger, *options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    program = [*WARRAQ, "punctuate", "--stream", "--model", tagger, *options]
    # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
    return subprocess.Popen(
        program, bufsize=0, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes
    )


def expect(process, wanted):
    seen = b""
    while len(seen) < len(wanted) and select.select([process.stdout], [], [], 60)[0]:
        seen += (piece := process.stdout.read(100))
        assert piece, process.stderr.read()
    assert seen == wanted


def test_a_stream_prints_each_word_once_final_and_ends_cleanly_on_ctrl_c(tagger):
    with live(tagger) as process:
        process.stdin.write(b"we saw cats in pa")
        expect(process, b"We saw ")
        process.stdin.write(b"ris\nwell i ")
        expect(process, b"cats in Paris.\n")
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"warraq: interrupted\n")


def test_silence_flushes_a_stream_and_a_closed_pipe_gives_one_line(tagger):
    with live(tagger, "--flush-after", "0.2") as process:
        process.stdin.write(b"we saw cats in ")
        expect(process, b"We saw cats in ")
        process.stdout.close()
        process.stdin.write(tiny.bare(tiny.english(3)).encode())
        assert (process.wait(60), process.stderr.read()) == (1, b"warraq: the output was closed before the end\n")
