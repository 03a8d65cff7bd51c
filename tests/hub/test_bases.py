"""The pretrained parts that a model names."""

import os
import pickle
import shutil
from pathlib import Path

import pytest
import tiny
import torch
from huggingface_hub import ModelCard
from safetensors.torch import load_file
from transformers import AutoModel, pipeline

import warraq
from warraq.diacritization.speech import FrozenSpeechEncoder
from warraq.hub.cards import write_card

COMMIT = "a" * 40


def in_cache(cache, name, folder):
    """As a download with `cache_dir` leaves it."""
    repository = cache / f"models--{name.replace('/', '--')}"
    shutil.copytree(folder, repository / "snapshots" / COMMIT)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(COMMIT)
    return name


def pickled(source, folder, weights=None):
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("*.safetensors"))
    torch.save(weights or load_file(Path(source) / "model.safetensors"), folder / "pytorch_model.bin")
    return str(folder)


def hear(model):
    if isinstance(model, warraq.FrozenEncoderForCTC):
        return model.eval()(torch.ones(1, 20, 160)).logits
    return model.eval()(**model.preprocessor()("كتب", audio=tiny.noise(1))).logits


def test_access_options_reach_the_bases_and_are_never_saved(whisper, encoder, tmp_path):
    hub = {"cache_dir": str(tmp_path / "cache"), "local_files_only": True, "token": "hf_not_a_real_token"}
    config = tiny.diacritizer(in_cache(tmp_path / "cache", "lab/whisper", whisper)).config
    base = in_cache(tmp_path / "cache", "lab/encoder", encoder)
    models = [
        warraq.CattWhisperForDiacritization.create(config, **hub),
        warraq.create_recognizer("ab", "head", base=base, **hub)[0],
    ]
    for number, model in enumerate(models):
        model.save_pretrained(folder := tmp_path / str(number))
        loaded = AutoModel.from_pretrained(folder, **hub)
        assert loaded.hub_options == hub
        torch.testing.assert_close(hear(loaded), hear(model))
        for path in folder.rglob("*"):
            assert not any(secret.encode() in path.read_bytes() for secret in (hub["token"], hub["cache_dir"]))
    ensemble = warraq.DiacritizationEnsemble.from_models([tmp_path / "0"], **hub)
    for model in (ensemble, str(tmp_path / "0")):
        options = {"token": hub["token"], "local_files_only": True, "model_kwargs": {"cache_dir": hub["cache_dir"]}}
        diacritize = pipeline("diacritization", model=model, precision="full", **options)
        assert diacritize({"text": "كتب", "audio": tiny.noise(1)}, passes=1)["used_audio"]
    assert warraq.create_recognizer("ab", "full", base=base, **hub)[0].config.vocab_size == 5


def test_moving_one_whisper_leaves_another_where_it_is(whisper):
    first, second = (FrozenSpeechEncoder(tiny.diacritizer(whisper).config) for _ in range(2))
    second.to("meta")
    assert {weight.device.type for weight in first.parameters()} == {"cpu"}


def test_bases_with_only_pickled_weights_load(whisper, encoder, tmp_path):
    old = tiny.diacritizer(pickled(whisper, tmp_path / "whisper"))
    torch.testing.assert_close(hear(old), hear(tiny.diacritizer(whisper)))
    base, stored = pickled(encoder, tmp_path / "encoder"), load_file(Path(encoder) / "model.safetensors")
    head, full = (warraq.create_recognizer("ab", method, base=base)[0] for method in ("head", "full"))
    for loaded in (head.encoder.model, full.base_model):
        assert torch.equal(loaded.feature_projection.projection.weight, stored["feature_projection.projection.weight"])


def test_pickled_weights_run_no_code(whisper, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    with pytest.raises(pickle.UnpicklingError):
        hear(tiny.diacritizer(pickled(whisper, tmp_path / "whisper", {"weight": MakesAFolder()})))
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("given", "codes", "tags"),
    [
        (["sv-SE"], ["sv"], ["sv-SE"]),
        (["zh-CN", "zh_tw", "EN"], ["zh", "en"], ["zh-CN", "zh-TW"]),
        ("mdw", ["mdw"], None),
        (["multilingual"], ["multilingual"], None),
        (["Embosi language"], None, None),
        (None, None, None),
    ],
)
def test_a_cards_languages_are_in_the_fields_that_the_hub_accepts(tmp_path, given, codes, tags):
    write_card(tmp_path, "transcription", {"language": given})
    data = ModelCard.load(tmp_path / "README.md").data
    assert (data.language, data.get("language_bcp47")) == (codes, tags)
