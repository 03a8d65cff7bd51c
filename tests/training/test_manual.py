"""The examples of docs/training.md, as they are written, on a few rows."""

import re
from pathlib import Path
from unicodedata import normalize

import pytest
import tiny
import torch
from transformers import AutoModel, pipeline

import warraq

MANUAL = (Path(__file__).parents[2] / "docs/training.md").read_text(encoding="utf-8")


def follow(heading):
    section = MANUAL.partition(f"### {heading}\n")[2]
    exec(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1], names := {})
    return names


def moved(trained, start):
    before = start.state_dict()
    assert all(weight.isfinite().all() for weight in trained.state_dict().values())
    return any(not torch.equal(weight, before[name]) for name, weight in trained.state_dict().items())


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.real
@pytest.mark.parametrize("heading", ["Diacritizer", "With the stock Trainer"])
def test_the_diacritizer(heading, spoken_arabic, diacritize):
    Path("my-recordings").symlink_to(spoken_arabic)
    follow(heading)
    assert moved(AutoModel.from_pretrained("my-diacritizer"), diacritize.model)
    tuned = pipeline("diacritization", model="my-diacritizer", precision="full")
    assert normalize("NFC", tuned("كتب الطالب الدرس")["text"]) == normalize("NFC", tiny.VOWELLED[0])


@pytest.mark.real
def test_the_punctuator(punctuate):
    Path("punctuated.txt").write_text("\n".join(tiny.english(4, seed) for seed in range(10)))
    follow("Punctuator")
    tuned = pipeline("punctuation-restoration", model="my-punctuator", precision="full")
    assert moved(tuned.model, punctuate.model)
    assert tuned("did they find the moon")["text"].endswith("?")


def test_the_recogniser(encoder, whistled):
    Path("my-recordings").symlink_to(whistled)
    Path("facebook").mkdir()
    Path("facebook/w2v-bert-2.0").symlink_to(encoder)  # a folder of the default's name stands in for its 2 GB
    trainer = follow("Recogniser")["trainer"]
    assert isinstance(AutoModel.from_pretrained("my-recognizer"), warraq.FrozenEncoderForCTC)
    losses = [entry["eval_loss"] for entry in trainer.state.log_history if "eval_loss" in entry]
    assert losses[-1] < losses[0]
