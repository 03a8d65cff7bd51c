"""What the command does without importing torch."""

import json
import subprocess
import sys

import pytest
import tiny
from transformers import pipeline

import warraq

ARABIC = "ذهب الطالب إلى المدرسة\r\n\r\nثم عاد"


def in_new_process(*arguments, given=b""):
    """What the command prints, and whether it imported torch."""
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "warraq_cli", *arguments], input=given, capture_output=True
    )
    return done.stdout.decode(), b" torch\n" in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "--help",
        "punctuate gone.txt",
        "punctuate --text x --model ./gone",
        "transcribe README.md --output README.md",
        "evaluate diacritizer gone.txt",
        "train punctuator README.md --output docs",
        "train punctuator docs --output docs --overwrite",
        "calibrate README.md --output README.md --overwrite",
        "evaluate punctuator README.md --output README.md --overwrite",
        "push docs me/model",
        "tune punctuator README.md --output study --range x",
    ],
)
def test_help_and_mistakes_do_not_wait_for_torch(arguments):
    assert not in_new_process(*arguments.split())[1]


def test_a_second_run_gives_the_same_marks_without_torch(diacritize, tmp_path, monkeypatch):
    monkeypatch.setenv("WARRAQ_CACHE", str(tmp_path))
    arguments = ["diacritize", "--text", ARABIC]
    assert [in_new_process(*arguments) for _ in range(2)] == [
        (diacritize(ARABIC)["text"] + "\n", slow) for slow in (True, False)
    ]
    (tmp_path / "names.txt").write_text("الطُّالِب", encoding="utf-8")
    output, slow = in_new_process(*arguments, "--pausal", "--format", "json", "--lexicon", tmp_path / "names.txt")
    expected = diacritize(f"{ARABIC}\n", endings="pausal", return_words=True, lexicon=tmp_path / "names.txt")
    assert (output, slow) == (json.dumps(expected, ensure_ascii=False) + "\n", False)


def test_an_export_never_serves_other_weights_or_an_ensemble(command, tmp_path):
    models = [tiny.diacritizer(seed=seed) for seed in (1, 2)]
    for model in (*models, warraq.DiacritizationEnsemble.from_models(models, passes=3)):
        model.save_pretrained(tmp_path)
        expected = pipeline("diacritization", model=str(tmp_path))(ARABIC)["text"] + "\n"
        assert [command("diacritize", "--text", ARABIC, "--model", tmp_path).out for _ in range(2)] == [expected] * 2


@pytest.mark.real
def test_a_second_run_gives_the_same_punctuation_without_torch(command, punctuate):
    text = tiny.bare(tiny.english(60))
    command("punctuate", "--text", "hello")
    assert in_new_process("punctuate", given=text.encode()) == (punctuate(text)["text"], False)
    live = in_new_process("punctuate", "--stream", "--lookahead", "1", "--keep-case", given=text.encode())
    assert live == (punctuate(text, lookahead=1, keep_case=True)["text"], False)
    assert "not a diacritizer" in command("diacritize", "--text", "x", "--model", punctuate.default_model).err
