import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import evaluate
import pytest
import tiny
from hub import server, user
from huggingface_hub import ModelCard
from training import jobs
from transformers import AutoModel

import warraq


@pytest.fixture(scope="module")
def hub(language_model, encoder):
    with server.Hub() as hub:
        for name, folder in {"base/llama": language_model, "base/encoder": encoder}.items():
            hub.commit(name, {path.name: path.read_bytes() for path in Path(folder).iterdir()})
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        yield hub
        hub.shutdown()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("user")


@pytest.fixture(scope="module")
def step(hub, folder):
    def call(name, *arguments):
        environment = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        environment |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(folder / f"home-{name}"), "HF_TOKEN": "hf_test"}
        environment |= {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "NO_PROXY": "127.0.0.1"}
        program = [sys.executable, user.__file__, name, folder, *arguments]
        subprocess.run(program, env=environment, check=True, stdin=subprocess.DEVNULL, timeout=300)
        return json.loads((folder / f"{name}.json").read_text())

    return call


@pytest.fixture(scope="module")
def pushed(step, folder, english_file, whistled):
    job = jobs.commands(folder, "base/llama", "base/encoder", english_file, whistled)
    calls = {
        "diacritizer": [*job["diacritizer"], "--lora-rank", "2", "--push-to-hub", "me/diacritizer"],
        "tagger": job["punctuator"],
        "scorer": ["punctuator", str(english_file), "--base", "base/llama", "--kind", "scorer"],
        "head": [*job["recognizer"], "--push-to-hub", "me/head", "--language", "mdw"],
        "lora": ["recognizer", str(whistled), "--base", "base/encoder", "--method", "lora", "--push-to-hub", "me/lora"],
    }
    calls["scorer"] += tiny.settings(calibration_words=30)
    short = tiny.settings(max_steps=2, eval_steps=2, ngram_order=0)
    commands = [
        ["train", *call, "-o", str(folder / name), *(short if call[0] == "recognizer" else short[:4])]
        for name, call in calls.items()
    ]
    return step("push", json.dumps(commands))


def test_every_kind_of_model_loads_in_a_new_process_with_equal_outputs(step, pushed):
    for name in ("load_with_remote_code", "load_after_import", "load_resaved_with_remote_code"):
        for kind, values in step(name).items():
            assert values == pytest.approx(pushed[kind], abs=1e-5), (name, kind)


def test_a_push_is_private_and_holds_only_the_model(hub, pushed, folder):
    assert [hub.private[f"me/{name}"] for name in ("diacritizer", "head", "lora", "branched")] == [1, 1, 1, 0]
    for name in pushed:
        files = hub.revisions[f"me/{name}", "main"][1]
        assert {Path(file).suffix for file in files} <= {".json", ".md", ".safetensors", ".py"}
        assert not [file for file, content in files.items() if str(folder.parent).encode() in content]


def test_the_card_says_what_was_trained_and_measured(hub, pushed):
    card = ModelCard(hub.revisions["me/head", "main"][1]["README.md"].decode())
    assert (card.data.language, card.data.base_model) == (["mdw"], "base/encoder")
    assert {result.metric_type for result in card.data.eval_results} == {"wer", "cer"}
    assert card.text.lstrip().startswith("# warraq-transcription\n")
    assert "| steps | 2 |" in card.text


@pytest.mark.parametrize(
    ("name", "field", "base"), [("tagger", "language_model_revision", "llama"), ("head", "encoder_revision", "encoder")]
)
def test_a_frozen_base_is_named_by_its_commit(hub, pushed, name, field, base):
    config = json.loads(hub.revisions[f"me/{name}", "main"][1]["config.json"])
    assert config[field] == hub.revisions[f"base/{base}", "main"][0]


def test_the_cards_example_runs(tagger, capsys):
    example = ModelCard.load(tagger / "README.md").text.split("```python")[1].split("```")[0]
    exec(example, {"MODEL": str(tagger)})
    assert capsys.readouterr().out.startswith("Hello")


def test_a_model_over_a_local_folder_is_not_pushed(command, tagger):
    assert "push that, and name it by its id" in command("push", tagger, "me/model").err


def test_a_newer_format_is_refused(tmp_path):
    tiny.diacritizer().save_pretrained(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"format_version": 99}))
    with pytest.raises(warraq.InputError, match="newer Warraq"):
        AutoModel.from_pretrained(tmp_path)


@pytest.mark.parametrize(
    ("stage", "prediction", "reference", "name"),
    [
        ("diacritization", "كَتَبَ عُمَرُ", "كُتِبَ عُمَرُ", "wer"),
        ("punctuation", "Yes, we did?", "Yes, we did.", "f1"),
        ("recognition", "a b", "A c.", "wer"),
    ],
)
def test_the_metrics_load_with_evaluate(stage, prediction, reference, name):
    metric = evaluate.load(warraq.metric_path(stage))
    assert metric.compute(predictions=[prediction], references=[reference])[name] == 50
