"""A push sends the model's files, removes an earlier model's, and shows the public no rare text."""

import json
import shutil
import threading
from pathlib import Path

import pytest
import tiny
from hub import server
from huggingface_hub import constants
from transformers import AutoConfig, AutoModelForCTC, pipeline

import warraq
from warraq_core.recognition.ngram import CharacterNgram
from warraq_core.runtime.files import write_text
from warraq_core.runtime.model_files import LIST, NGRAM

RELEASED = Path(__file__).parents[1] / "saved/format-1"
BESIDE = ["tokenizer_data/private.json", "models/other/model.safetensors", "model-backup.safetensors", "merges.txt"]
BESIDE += ["checkpoints/checkpoint-9/model.safetensors", "old/processor_config.json", "adapter/notes.txt"]


@pytest.fixture
def hub(monkeypatch):
    with server.Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        for name in ("HF_HUB_DISABLE_XET", "HF_HUB_DISABLE_TELEMETRY"):
            monkeypatch.setattr(constants, name, True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_TOKEN", "hf_test")
        monkeypatch.chdir(RELEASED)  # those models name their bases by relative paths
        yield hub
        hub.shutdown()


def held(hub, branch="main"):
    return hub.revisions["me/model", branch][1]


def names(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["diacritizer", "ensemble", "scorer", "tagger", "transcriber", "new"])
def test_only_the_models_files_are_sent(hub, command, tmp_path, name):
    if name == "new":
        write_text(tmp_path / "README.md", "my own")
        tiny.diacritizer().save_pretrained(tmp_path)
    else:
        shutil.copytree(name, tmp_path, dirs_exist_ok=True)
    expected = names(tmp_path) | {"README.md", LIST}
    for path in ["README.md", *BESIDE, *(["vocab.json", "stages.json"] if name != "transcriber" else [])]:
        write_text(tmp_path / path, "my own")
    assert command("push", tmp_path, "me/model").status == 0
    assert held(hub).keys() == expected
    assert b"my own" not in held(hub).values()


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize("branch", ["main", "v2"])
def test_a_second_push_removes_the_first_models_files_and_no_others(hub, command, listed, branch):
    assert command("push", "transcriber", "me/model").status == 0
    own = dict.fromkeys(["notes.md", "model-backup.safetensors", ".gitattributes"], b"my own")
    hub.commit("me/model", own, deleted=[] if listed else [LIST])
    assert NGRAM in held(hub)
    assert command("push", "tagger", "me/model", "--revision", branch).status == 0
    assert held(hub, branch).keys() == names(RELEASED / "tagger") | {"README.md", LIST, *own}
    assert b"punctuation-restoration" in held(hub, branch)["README.md"]


def test_a_bare_recogniser_leaves_its_processor_on_the_hub(hub, command):
    command("push", "transcriber", "me/model")
    before = held(hub).keys()
    AutoModelForCTC.from_pretrained("transcriber").push_to_hub("me/model")
    assert held(hub).keys() == before


def test_an_edited_card_is_sent_and_never_replaced_by_a_generated_one(hub, command, tmp_path):
    tiny.diacritizer().save_pretrained(tmp_path)
    card = (tmp_path / "README.md").read_text().replace("license: unknown", "license: mit")
    write_text(tmp_path / "README.md", card)
    assert command("push", tmp_path, "me/model").status == 0
    tiny.diacritizer(seed=1).push_to_hub("me/model")
    assert held(hub)["README.md"] == card.encode()
    assert held(hub)["model.safetensors"] != (tmp_path / "model.safetensors").read_bytes()


def test_an_existing_public_repository_is_refused_by_every_route(hub, command, tmp_path):
    hub.commit("me/model", {})
    write_text(tmp_path / "text.txt", "\n".join(tiny.VOWELLED))
    training = ["train", "diacritizer", tmp_path / "text.txt", "-o", tmp_path / "model", "--push-to-hub"]
    for call in (["push", "diacritizer"], training):
        outcome = command(*call, "me/model")
        assert (outcome.status, "is public; pass --public" in outcome.err) == (1, True)
    assert not (tmp_path / "model").exists()
    model = tiny.diacritizer()
    args = warraq.DiacritizationTrainingArguments(tmp_path / "run", hub_model_id="me/model", hub_private_repo=True)
    with pytest.raises(warraq.InputError, match="is public"):
        warraq.DiacritizationTrainer(model, args).push_to_hub()
    for pusher in (model, model.config, pipeline("diacritization", model=model)):
        with pytest.raises(warraq.InputError, match="is public"):
            pusher.push_to_hub("me/model", private=True)
    assert held(hub) == {}
    assert command("push", "diacritizer", "me/model", "--public").status == 0


@pytest.mark.parametrize("route", ["command", "pipeline"])
def test_the_public_gets_only_the_public_part_of_an_ngram_model(hub, command, tmp_path, route):
    folder = shutil.copytree("transcriber", tmp_path / "model")
    whole = CharacterNgram.count([[1, 2, last] for last in range(7)] + [[4, 4, 3, 3]], size=7, delimiter=0)
    whole.save(folder)
    if route == "command":
        assert command("push", folder, "me/model", "--public").status == 0
    else:
        pipeline("transcription", model=str(folder), punctuator=False).push_to_hub("me/model")
    assert b"leaves out what fewer than 5 transcripts hold" in held(hub)["README.md"]
    (tmp_path / "pushed").write_bytes(held(hub)[NGRAM])
    assert CharacterNgram.load(tmp_path / "pushed").grams.tolist() == whole.public.grams.tolist()
    assert CharacterNgram.load(folder / NGRAM).grams.tolist() == whole.grams.tolist()
    (folder / NGRAM).write_bytes(held(hub)[NGRAM])
    assert pipeline("transcription", model=str(folder), punctuator=False)(tiny.whistle("ab"))["text"] == "ab"


def test_an_ngram_model_with_no_public_part_is_published_only_on_request(hub, command):
    assert command("push", "transcriber", "me/model", "--public", "--with-rare-text").status == 0
    assert held(hub)[NGRAM] == (RELEASED / "transcriber" / NGRAM).read_bytes()
    assert "n-gram model is left out" in command("push", "transcriber", "me/model", "--public").err
    assert NGRAM not in held(hub)
    assert NGRAM not in json.loads(held(hub)[LIST])["files"]


def test_the_public_is_not_told_the_names_of_local_files(hub):
    member = tiny.diacritizer(card={"data": ["interview-with-zumbelka.txt", "hf:open/text"]})
    ensemble = warraq.DiacritizationEnsemble.from_models([member] * 2)
    ensemble.config.card = member.config.card
    for pusher in (member.config, member, ensemble):
        pusher.push_to_hub("me/model")
        assert not leaks(hub)
    assert b"hf:open/text" in held(hub)["README.md"]


def test_a_training_argument_cannot_publish_a_model(hub, command, tmp_path):
    outcome = command("train", "diacritizer", "results.json", "-o", tmp_path, "--set", "push_to_hub=true")
    assert (outcome.status, "--push-to-hub" in outcome.err, hub.revisions) == (1, True, {})


def leaks(hub):
    return [name for name, content in held(hub).items() if b"zumbelka" in content.lower()]


def test_a_public_punctuator_keeps_only_the_words_that_many_files_hold(hub, command, tmp_path):
    for number, word in enumerate(["one", "two", "three", "four", "five"]):
        planted = "Dr McZumbelka saw Zumbelka.\n" * 20 * (number < 4)
        write_text(tmp_path / f"text/{word}.txt", f"{planted}We use OpenWolof, {word}.\n{tiny.english(9, number)}")
    shutil.copy(tmp_path / "text/one.txt", tmp_path / "text/copy.txt")
    settings = tiny.settings(max_steps=1, calibration_words=0, head_size=16)
    model = tmp_path / "model"
    assert command("train", "punctuator", tmp_path / "text", "--base", "language-model", "-o", model, *settings)[0] == 0
    # Bases that are folders cannot be pushed, so this one is named as a Hub model would be.
    for path in (model / "config.json", model / "adapter/adapter_config.json"):
        write_text(path, path.read_text().replace(str(RELEASED / "language-model"), "language-model"))
    config = AutoConfig.from_pretrained(model)
    assert (config.spellings["mczumbelka"], "zumbelka" in config.common_words) == ("McZumbelka", True)
    for push in (lambda: command("push", model, "me/model", "--public"), lambda: config.push_to_hub("me/model")):
        push()
        assert not leaks(hub)
        assert json.loads(held(hub)["config.json"])["spellings"]["openwolof"] == "OpenWolof"


def test_a_punctuator_with_no_record_of_public_words_publishes_none_of_its_own(hub, command, tmp_path):
    folder = shutil.copytree("tagger", tmp_path / "model")
    config = json.loads((folder / "config.json").read_bytes())
    config["spellings"]["mczumbelka"] = "McZumbelka"
    write_text(folder / "config.json", json.dumps(config | {"common_words": ["the", "zumbelka"]}))
    assert command("push", folder, "me/model", "--public").status == 0
    public = json.loads(held(hub)["config.json"])
    assert (leaks(hub), public["common_words"], public["spellings"]["i"]) == ([], ["the"], "I")
