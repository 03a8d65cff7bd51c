import json

import pytest
import tiny
import torch
from peft import LoraConfig
from torch.nn import functional
from transformers import AutoModel, pipeline

import warraq
from warraq.diacritization.loss import r_drop_loss
from warraq.diacritization.metric import diacritization_errors
from warraq_core.diacritization.reading import strip_marks


def test_the_loss_is_the_published_formula():
    torch.manual_seed(0)
    first, second, labels = torch.randn(5, 15), torch.randn(5, 15), torch.tensor([1, 4, -100, 0, 9])
    known = labels >= 0

    def focal(logits):
        right = logits[known].softmax(-1)[range(4), labels[known]]
        return (1 - right) ** 0.34 * functional.cross_entropy(
            logits[known], labels[known], label_smoothing=0.018, reduction="none"
        )

    def divergence(one, other):
        return functional.kl_div(one[known].log_softmax(-1), other[known].softmax(-1), reduction="sum")

    expected = (focal(first) + focal(second)).sum() / 2 + 2.08 * (
        divergence(first, second) + divergence(second, first)
    ) / 2
    torch.testing.assert_close(r_drop_loss(first, second, labels, 2.08, 0.34, 0.018), expected)


@pytest.mark.parametrize(
    ("prediction", "expected"),
    [
        ("كَتَبَ قَالَ", {"der": 0, "wer": 0, "ser": 0}),
        ("كَتَبُ قَالَ", {"der": 100 / 6, "wer": 50, "ser": 100, "wer_no_case": 0, "der_marked": 20}),
        ("كُتَبَ قَالَ", {"wer_no_case": 50, "der_no_case": 25, "der_marked_no_case": 100 / 3}),
        ("كَتَبَ قَاْلَ", {"wer": 50, "wer_marked": 0, "ser_marked": 0}),
    ],
)
def test_error_rates(prediction, expected):
    scores = diacritization_errors([prediction], ["كَتَبَ قَالَ"])
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_the_metric_ignores_the_order_of_shadda_and_refuses_other_letters():
    assert diacritization_errors(["رَب\u0651\u0650"], ["رَب\u0650\u0651"])["der"] == 0
    with pytest.raises(warraq.InputError, match="row 1"):
        diacritization_errors(["كتب"], ["كسب"])


def test_the_command_learns_a_text(command, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(tiny.VOWELLED * 3), encoding="utf-8")
    sizes = {f"text_config.{name}": value for name, value in tiny.LSTM.items()}
    options = tiny.settings(max_steps=40, eval_steps=20, learning_rate=0.02, window_tokens=30, **sizes)
    data = [tmp_path / "text.txt", "--validation", tmp_path / "text.txt"]
    outcome = command("train", "diacritizer", *data, "--output", tmp_path / "model", *options)
    assert json.loads(outcome.out)["wer"] < 10
    assert (tmp_path / "model/training_curves.png").stat().st_size > 1000
    assert not (tmp_path / "model/checkpoints").exists()


def test_every_listening_parameter_moves(whisper, spoken_arabic, tmp_path):
    config = tiny.diacritizer(
        whisper, speech_layers=[1], trained_speech_blocks=1, lattice_layers=1, reads_hints=True
    ).config
    model = warraq.CattWhisperForDiacritization.create(config)
    before = {name: value.clone() for name, value in model.named_parameters()}
    args = warraq.DiacritizationTrainingArguments(
        tmp_path, max_steps=3, learning_rate=1e-2, weight_decay=0, hint_share=1, vary_voices=True
    )
    warraq.DiacritizationTrainer(model, args, train_dataset=warraq.read_speech_corpus([spoken_arabic])).train()
    assert [name for name, value in model.named_parameters() if torch.equal(value, before[name])] == []


def test_lora_is_merged_on_saving(tmp_path):
    model = tiny.diacritizer(prefix_tokens=0)
    frozen = model.text_encoder.layers[0].key.weight.clone()
    args = warraq.DiacritizationTrainingArguments(tmp_path / "run", max_steps=3, learning_rate=1e-2)
    rows = [{"text": line} for line in tiny.VOWELLED]
    trainer = warraq.DiacritizationTrainer(model, args, train_dataset=rows, peft_config=LoraConfig(r=2))
    trainer.train()
    trainer.save_model(tmp_path / "model")
    saved, inputs = AutoModel.from_pretrained(tmp_path / "model"), model.preprocessor()("كتب الدرس")
    torch.testing.assert_close(saved(**inputs).logits, trainer.model(**inputs).logits, atol=1e-4, rtol=0)
    assert torch.equal(saved.text_encoder.layers[0].key.weight, frozen)


def test_the_thaka_preset_gives_an_ensemble_of_its_seeds(command, deep_whisper, spoken_arabic, tmp_path):
    tiny.diacritizer(deep_whisper, prefix_tokens=0).save_pretrained(tmp_path / "catt")
    options = tiny.settings(max_steps=2, eval_strategy="no")
    start = ["--base", tmp_path / "catt", "--preset", "thaka"]
    assert command("train", "diacritizer", spoken_arabic, *start, "--output", tmp_path / "out", *options).status == 0
    members = AutoModel.from_pretrained(tmp_path / "out").members
    assert [member.config.card["settings"]["seed"] for member in members] == [42, 7, 123]
    assert members[0].config.card["settings"]["r_drop_weight"] == 2.08
    assert not torch.equal(members[0].speech_prefix.projection.weight, members[1].speech_prefix.projection.weight)
    assert pipeline("diacritization", model=str(tmp_path / "out"))("كتب", passes=2)["text"] != "كتب"


def test_the_ksaa_layout_is_read_and_its_submission_written(command, whisper, tmp_path):
    tiny.write_wav(tmp_path / "Train/train_audio/u1.wav", tiny.noise(1))
    (tmp_path / "Train/train_text").mkdir()
    (tmp_path / "Train/train_text/u1.txt").write_text(tiny.VOWELLED[0], encoding="utf-8")
    (tmp_path / "Train/train_list.tsv").write_text("stem\tgender\tnationality\nu1\tF\tOmani\n")
    tiny.write_wav(tmp_path / "Test/test_audio/t1.wav", tiny.noise(1))
    (tmp_path / "Test/test_input.json").write_text(json.dumps([{"id": "t1", "text_undiacritized": "كتب الدرس"}]))
    tiny.diacritizer(whisper).save_pretrained(tmp_path / "model")
    model = ["--model", tmp_path / "model", "--precision", "full"]

    report = command("evaluate", "diacritizer", tmp_path / "Train", *model, "--by", "nationality", "--format", "json")
    assert json.loads(report.out)["tables"]["By nationality"][0]["nationality"] == "Omani"
    [row] = json.loads(
        command("diacritize", tmp_path / "Test", *model, *model[:2], "--passes", 2, "--format", "ksaa").out
    )
    assert (row["id"], strip_marks(row["text_diacritized"])) == ("t1", "كتب الدرس")
