"""What a transformers user expects of the pipelines."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import tiny
import torch
import transformers
from rapidfuzz import fuzz
from transformers import pipeline

import warraq
from warraq_core.diacritization.reading import strip_marks

ARABIC = strip_marks(" ".join(tiny.VOWELLED))
INPUTS = {
    "diacritization": ARABIC,
    "punctuation-restoration": tiny.bare(tiny.english(8, seed=2)),
    "transcription": tiny.whistle("ab ko bak"),
}


@pytest.fixture(params=INPUTS)
def saved(request, tmp_path):
    """A task, and the folder of a model for it."""
    if request.param == "diacritization":
        tiny.diacritizer(prefix_tokens=0).save_pretrained(tmp_path / "model")
        return request.param, tmp_path / "model"
    return request.param, request.getfixturevalue("head_recognizer" if request.param == "transcription" else "tagger")


def test_a_model_exports_when_its_layers_are_large_enough_for_int8(saved, tmp_path, monkeypatch):
    task, folder = saved
    monkeypatch.setenv("WARRAQ_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("warraq.export.stand_ins._FEWEST_WEIGHTS", 0)
    fast, full = (pipeline(task, model=str(folder), precision=each)(INPUTS[task])["text"] for each in ("fast", "full"))
    assert fuzz.ratio(fast, full) > 97


def load_other_weights(model, weights):
    model.load_state_dict({name: -each if each.ndim > 1 else each for name, each in model.state_dict().items()})


def step_a_fused_optimiser(model, weights):
    for weight in weights:
        weight.grad = weight.detach().sign()
    torch.optim.AdamW(weights, lr=0.3, fused=True).step()


def write_through_data(model, weights):
    for weight in weights:
        weight.data.mul_(-0.9)


@pytest.mark.parametrize("change", [load_other_weights, step_a_fused_optimiser, write_through_data])
def test_a_pipeline_uses_the_weights_that_its_model_has_now(saved, change):
    task, folder = saved
    run = pipeline(task, model=str(folder))
    before, stage = run(INPUTS[task]), run.stage
    assert run.stage is stage
    change(run.model, [weight for weight in run.model.parameters() if weight.requires_grad])
    parts = {"tokenizer": run.tokenizer, "feature_extractor": run.feature_extractor}
    assert before != run(INPUTS[task]) == pipeline(task, model=run.model, **parts)(INPUTS[task])


def test_dtype_and_subfolder_are_honoured(saved, tmp_path):
    task, folder = saved
    shutil.copytree(folder, tmp_path / "models/best")
    expected = pipeline(task, model=str(folder))(INPUTS[task])
    assert pipeline(task, model=str(tmp_path / "models"), model_kwargs={"subfolder": "best"})(INPUTS[task]) == expected
    narrow = pipeline(task, model=str(folder), dtype=torch.bfloat16, precision="full")
    assert narrow(INPUTS[task])["text"]
    assert narrow.model.dtype == torch.bfloat16


def test_threads_get_the_same_answers(saved):
    task, folder = saved
    run = pipeline(task, model=str(folder))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(run, [INPUTS[task]] * 12))
    assert results == [run(INPUTS[task])] * 12


def test_threads_get_the_same_dropout_passes():
    ensemble = warraq.DiacritizationEnsemble.from_models(
        [tiny.diacritizer(seed=seed, prefix_tokens=0) for seed in (1, 2)]
    )
    run = pipeline("diacritization", model=ensemble, passes=8, return_words=True)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(run, [ARABIC] * 24))
    assert results == [run(ARABIC)] * 24
    assert results[0] != run(ARABIC, passes=9)


def test_a_recogniser_with_only_pickled_weights_loads(head_recognizer, tmp_path):
    folder = shutil.copytree(head_recognizer, tmp_path / "old")
    torch.save(transformers.AutoModel.from_pretrained(folder).state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    results = [
        pipeline("transcription", model=str(each))(INPUTS["transcription"]) for each in (folder, head_recognizer)
    ]
    assert results[0] == results[1]


def test_hub_options_reach_the_later_stages(head_recognizer, tagger, tmp_path):
    options = {"token": "secret", "local_files_only": True, "model_kwargs": {"cache_dir": str(tmp_path)}}
    run = pipeline("transcription", model=str(head_recognizer), punctuator=str(tagger), **options)
    run(INPUTS["transcription"])
    given = run._later["punctuator"].model.hub_options
    assert (given["token"], given["cache_dir"], given["local_files_only"]) == ("secret", str(tmp_path), True)


def test_the_device_is_used_in_a_process_group(tmp_path, monkeypatch):
    torch.distributed.init_process_group("gloo", init_method=f"file://{tmp_path}/group", rank=0, world_size=1)
    try:
        run = pipeline("diacritization", model=tiny.diacritizer(prefix_tokens=0), device="meta")
    finally:
        torch.distributed.destroy_process_group()
    assert run.device.type == run.model.device.type == "meta"
