"""Saving replaces an earlier model's files, and no others."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest
import tiny
from transformers import AutoModel, AutoModelForCTC, AutoProcessor

import warraq
from warraq.hub.cards import write_card
from warraq_core.runtime.files import write_text
from warraq_core.runtime.model_files import LIST, SavedModel

RELEASED = Path(__file__).parents[1] / "saved/format-1"
OWN = ["README.md", "model-backup.safetensors", "vocab.json", "adapter/notes.txt", "tokenizer_data/private.json"]
OWN += ["stages.json", "training_curves.png"]


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def plant(folder, names):
    for name in names:
        write_text(folder / name, f"my own {name}")
    return {name: f"my own {name}".encode() for name in names}


def modes(folder):
    return {stat.S_IMODE(path.stat().st_mode) for path in folder.rglob("*") if path.is_file()}


def test_models_replace_each_other_and_leave_the_users_files(tagger, tmp_path):
    own = plant(tmp_path / "shared", OWN)
    for number, model in enumerate([AutoModel.from_pretrained(tagger), tiny.diacritizer()] * 2):
        model.save_pretrained(tmp_path / "shared")
        model.save_pretrained(tmp_path / str(number))
        found = contents(tmp_path / "shared")
        assert found.keys() == own.keys() | contents(tmp_path / str(number)).keys()
        assert own.items() <= found.items()


@pytest.mark.parametrize(
    "name", ["config.json", "tokenizer.json", "adapter/adapter_model.safetensors", "adapter", LIST]
)
def test_a_file_in_the_models_way_is_refused(tagger, tmp_path, name):
    own = plant(tmp_path, [name])
    with pytest.raises(warraq.InputError, match="Warraq did not write"):
        AutoModel.from_pretrained(tagger).save_pretrained(tmp_path)
    assert contents(tmp_path) == own


def test_links_into_another_model_are_not_written_through(tagger, tmp_path):
    other, folder = shutil.copytree(tagger, tmp_path / "other"), shutil.copytree(tagger, tmp_path / "model")
    shutil.rmtree(folder / "adapter")
    (folder / "model.safetensors").unlink()
    for name in ("adapter", "model.safetensors"):
        (folder / name).symlink_to(other / name)
    with pytest.raises(warraq.InputError, match="adapter"):
        AutoModel.from_pretrained(tagger).save_pretrained(folder)
    tiny.diacritizer().save_pretrained(folder)
    assert contents(other) == contents(tagger)


def test_a_list_cannot_name_files_outside_its_folder(tmp_path):
    own = plant(tmp_path, ["diary.txt"])
    write_text(tmp_path / "model" / LIST, json.dumps({"files": ["../diary.txt", str(tmp_path / "diary.txt")]}))
    assert SavedModel.in_folder(tmp_path / "model").files == {LIST}
    tiny.diacritizer().save_pretrained(tmp_path / "model")
    assert own.items() <= contents(tmp_path).items()


@pytest.mark.parametrize("name", ["diacritizer", "ensemble", "scorer", "tagger", "transcriber"])
def test_a_folder_without_a_list_is_replaced_whole(name, tmp_path):
    folder = shutil.copytree(RELEASED / name, tmp_path / "old")
    own = plant(folder, ["README.md", "model-backup.safetensors", "merges.txt", "adapter/notes.txt"])
    for each in (folder, tmp_path / "new"):
        tiny.diacritizer().save_pretrained(each)
    assert contents(folder) | {LIST: b""} == contents(tmp_path / "new") | own | {LIST: b""}


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize("edited", [True, False])
def test_a_card_is_replaced_unless_it_was_edited(tmp_path, listed, edited):
    facts = {"settings": {"steps": 3, "betas": [0.9, 0.99]}, "results": {"validation": {"wer": 9.0, "der": 3.0}}}
    tiny.diacritizer(card=facts).save_pretrained(tmp_path)
    write_card(tmp_path, "diacritization", facts)
    card = tmp_path / "README.md"
    if not listed:
        (tmp_path / LIST).unlink()
    if edited:
        card.write_text(card.read_text().replace("license: unknown", "license: mit"))
    for name in ("second", "third"):
        tiny.diacritizer(card={"name": name}).save_pretrained(tmp_path)
        assert ("license: mit" in card.read_text(), name in card.read_text()) == (edited, not edited)


def test_a_recogniser_saved_alone_keeps_its_processor_and_ngram(tmp_path):
    folder = shutil.copytree(RELEASED / "transcriber", tmp_path / "model")
    before = contents(folder).keys()
    AutoModelForCTC.from_pretrained(folder).save_pretrained(folder)
    assert SavedModel.in_folder(folder).files == before | {LIST, "README.md"}


def test_a_processor_may_be_saved_before_or_after_its_model(tmp_path):
    model = tiny.diacritizer()
    warraq.CattWhisperProcessor.for_config(model.config).save_pretrained(tmp_path / "before")
    model.save_pretrained(tmp_path / "before")
    AutoModelForCTC.from_pretrained(RELEASED / "transcriber").save_pretrained(tmp_path / "after")
    AutoProcessor.from_pretrained(RELEASED / "transcriber").save_pretrained(tmp_path / "after")
    for folder in tmp_path.iterdir():
        assert SavedModel.in_folder(folder).files == contents(folder).keys()


def test_the_shards_of_a_model_are_its_files(tmp_path):
    tiny.diacritizer().save_pretrained(tmp_path, max_shard_size="5KB")
    (tmp_path / LIST).unlink()
    assert len([name for name in SavedModel.in_folder(tmp_path).files if name.startswith("model-")]) > 1
    tiny.diacritizer().save_pretrained(tmp_path)
    assert [path.name for path in tmp_path.glob("model*safetensors*")] == ["model.safetensors"]


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o027, 0o640), (0o077, 0o600)])
def test_new_files_follow_the_umask(tagger, tmp_path, umask, mode):
    before = os.umask(umask)
    try:
        AutoModel.from_pretrained(tagger).save_pretrained(tmp_path)
        write_text(tmp_path / "result.txt", "text")
    finally:
        os.umask(before)
    assert modes(tmp_path) == {mode}


def test_a_private_model_or_file_stays_private(tagger, tmp_path):
    tiny.diacritizer().save_pretrained(tmp_path)
    write_text(tmp_path / "result.txt", "old")
    for path in tmp_path.iterdir():
        path.chmod(0o600)
    AutoModel.from_pretrained(tagger).save_pretrained(tmp_path)
    write_text(tmp_path / "result.txt", "new")
    assert modes(tmp_path) == {0o600}
