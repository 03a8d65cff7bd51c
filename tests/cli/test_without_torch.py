"""What the command does without importing torch."""

import json
import re
import shutil
import subprocess
import sys

import pytest
import tiny
from safetensors.torch import load_file, save_file
from transformers import pipeline

import warraq
from warraq_cli.models import Models
from warraq_core.diacritization.reading import strip_marks

ARABIC = "ذهب الطالب إلى المدرسة\r\n\r\nثم عاد"


BLOCKED = """
import sys
sys.modules.update(torch=None, transformers=None, warraq=None)
from warraq_cli.main import main
main()
"""


def without_torch(*arguments, given=b""):
    """The command, in a process where importing torch, transformers or `warraq` fails."""
    done = subprocess.run([sys.executable, "-c", BLOCKED, *map(str, arguments)], input=given, capture_output=True)
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    return done.stdout.decode()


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
    assert bool(without_torch(*arguments.split())) == (arguments == "--help")


def test_the_core_runs_every_stage_on_its_own(command, head_recognizer, tagger, scorer, whisper, tmp_path):
    clip = tiny.write_wav(tmp_path / "clip.wav", tiny.whistle("ab ko bak"))
    tiny.diacritizer(whisper, prefix_tokens=10, lattice_layers=1).save_pretrained(tmp_path / "listener")
    english = tiny.bare(tiny.english(9))
    for arguments in (
        ["transcribe", clip, "--model", head_recognizer, "--punctuator", tagger, "--format", "json"],
        ["punctuate", "--text", english, "--model", tagger],
        ["punctuate", "--text", english, "--model", scorer],
        ["diacritize", "--text", ARABIC, "--audio", clip, "--model", tmp_path / "listener", "--format", "json"],
    ):
        assert "" != command(*arguments).out == without_torch(*arguments)


@pytest.mark.real
def test_whisper_and_the_bundled_diacritizer_run_in_the_core(command):
    arguments = ["transcribe", "docs/examples/fataha.opus", "--model", "openai/whisper-base", "--language", "ara"]
    vowelled = command(*arguments).out
    assert without_torch(*arguments) == vowelled != strip_marks(vowelled)


@pytest.mark.parametrize(
    "damage", [lambda content: bytes(len(content) // 2) + content[len(content) // 2 :], lambda content: content[:99]]
)
def test_a_damaged_export_is_made_again(command, damage):
    arguments = ["diacritize", "--text", ARABIC]
    right = command(*arguments).out
    graph = Models().diacritizer().parts.runner("text0").entry.folder / "weights.bin"
    (damaged := graph.with_suffix(".new")).write_bytes(damage(graph.read_bytes()))
    damaged.replace(graph)  # other tests have the old file mapped
    outcome = command(*arguments)
    assert "damaged" in outcome.err
    assert outcome.out == without_torch(*arguments) == right


def test_a_changed_base_folder_is_noticed(command, whisper, tmp_path):
    base = shutil.copytree(whisper, tmp_path / "whisper")
    tiny.diacritizer(str(base), prefix_tokens=10).save_pretrained(tmp_path / "model")
    clip = tiny.write_wav(tmp_path / "clip.wav", tiny.noise(1))
    arguments = ["diacritize", "--text", ARABIC, "--audio", clip, "--model", tmp_path / "model", "--format", "json"]
    before = command(*arguments).out
    save_file({name: -each for name, each in load_file(base / "model.safetensors").items()}, base / "model.safetensors")
    assert command(*arguments).out not in (before, "")


def test_options_need_no_new_export(command, diacritize, tmp_path):
    arguments = ["diacritize", "--text", ARABIC]
    assert command(*arguments).out == without_torch(*arguments) == diacritize(ARABIC)["text"] + "\n"
    (tmp_path / "names.txt").write_text("الطُّالِب", encoding="utf-8")
    output = without_torch(*arguments, "--pausal", "--format", "json", "--lexicon", tmp_path / "names.txt")
    expected = diacritize(f"{ARABIC}\n", endings="pausal", return_words=True, lexicon=tmp_path / "names.txt")
    assert output == json.dumps(expected, ensure_ascii=False) + "\n"


def test_plain_marks_do_not_wait_for_numbers_phonemes_or_the_editor(command):
    arguments = ["diacritize", "--text", ARABIC]
    command(*arguments)
    done = subprocess.run([sys.executable, "-X", "importtime", "-c", BLOCKED, *arguments], capture_output=True)
    imported = set(re.findall(r"warraq_core\.diacritization\.(\w+)", done.stderr.decode()))
    assert imported & {"marking", "numbers", "phonemes", "editor", "rewriting", "draft"} == {"marking"}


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
    assert without_torch("punctuate", given=text.encode()) == punctuate(text)["text"]
    live = without_torch("punctuate", "--stream", "--lookahead", "1", "--keep-case", given=text.encode())
    assert live == punctuate(text, lookahead=1, keep_case=True)["text"]
    assert "not a diacritizer" in command("diacritize", "--text", "x", "--model", punctuate.default_model).err
