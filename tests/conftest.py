import logging
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
import tiny
import torch
from hypothesis import settings
from transformers import pipeline

from warraq_cli.main import run
from warraq_core.audio.decoding import load_audio

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=80, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["WARRAQ_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    torch.set_num_threads(1)  # more only get in each other's way on models this small


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("WARRAQ_DATA"):
        pytest.skip("WARRAQ_DATA does not name the folder of real recordings and text")
    return Path(os.environ["WARRAQ_DATA"])


@pytest.fixture(scope="session")
def language_model(tmp_path_factory):
    return tiny.save_language_model(tmp_path_factory.mktemp("language-model"))


@pytest.fixture(scope="session")
def whisper(tmp_path_factory):
    return tiny.save_whisper(tmp_path_factory.mktemp("whisper"))


@pytest.fixture(scope="session")
def deep_whisper(tmp_path_factory):
    """With the six blocks that the presets read."""
    return tiny.save_whisper(tmp_path_factory.mktemp("deep-whisper"), blocks=6)


@pytest.fixture(scope="session")
def context(tmp_path_factory):
    """The settings that give a diacritizer a context encoder."""
    folder = tiny.save_context_encoder(tmp_path_factory.mktemp("context"))
    return {"context_model": str(folder), "context_layer": 1, "context_size": 16}


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return tiny.save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def english_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("english") / "talk.txt"
    path.write_text(tiny.english(500))
    return path


@pytest.fixture(scope="session")
def whistled(tmp_path_factory):
    return tiny.write_corpus(tmp_path_factory.mktemp("whistled"), tiny.whistled_sentences(40), tiny.whistle)


@pytest.fixture(scope="session")
def spoken_arabic(tmp_path_factory):
    return tiny.write_corpus(tmp_path_factory.mktemp("arabic"), tiny.VOWELLED, lambda text: tiny.noise(1.5, len(text)))


def trained(tmp_path_factory, *arguments):
    folder = tmp_path_factory.mktemp("trained")
    assert run(["train", *map(str, arguments), "--output", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def tagger(tmp_path_factory, language_model, english_file):
    options = tiny.settings(max_steps=100, learning_rate=0.01, head_size=32, context_tokens=48, carried_tokens=12)
    return trained(tmp_path_factory, "punctuator", english_file, "--base", language_model, *options)


@pytest.fixture(scope="session")
def scorer(tmp_path_factory, language_model, english_file):
    options = tiny.settings(max_steps=60, learning_rate=0.02, calibration_words=80)
    return trained(tmp_path_factory, "punctuator", english_file, "--kind", "scorer", "--base", language_model, *options)


@pytest.fixture(scope="session")
def head_recognizer(tmp_path_factory, encoder, whistled):
    options = tiny.settings(max_steps=120, learning_rate=0.01, head_size=32, head_layers=1, eval_steps=60, stride=2)
    return trained(tmp_path_factory, "recognizer", whistled, "--method", "head", "--base", encoder, *options)


@pytest.fixture(scope="session")
def diacritize():
    return pipeline("diacritization")


@pytest.fixture(scope="session")
def punctuate():
    return pipeline("punctuation-restoration")


@pytest.fixture(scope="session")
def speak(tmp_path_factory):
    """Gives the samples of a text as espeak-ng says it."""
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    path = tmp_path_factory.mktemp("spoken") / "clip.wav"

    def samples(text, voice):
        subprocess.run(["espeak-ng", "-v", voice, "-s", "150", "-w", path, text], check=True)
        return load_audio(path)

    return samples


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys, caplog):
    """Runs `warraq ...` in this process. `err` also has what was logged."""

    def call(*arguments):
        capsys.readouterr()
        caplog.clear()
        with caplog.at_level(logging.WARNING):
            status = run(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return Outcome(status, out, "".join(f"{message}\n" for message in caplog.messages) + err)

    return call
