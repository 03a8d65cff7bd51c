"""What users of transformers expect of a model, a processor and a trainer."""

import copy
import inspect
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch
from torch import nn
from transformers import AutoModel, AutoProcessor, Trainer, TrainingArguments

import warraq
from warraq.diacritization.pipeline import DiacritizationPipeline
from warraq.training.trainer import WarraqTrainer
from warraq_core.diacritization.reading import strip_marks

ARABIC = [{"text": text, "audio": tiny.noise(1.2 + row / 7, row)} for row, text in enumerate(tiny.VOWELLED)]
WHISTLED = [{"text": text, "audio": tiny.whistle(text)} for text in tiny.whistled_sentences(6)]
QUIET_HEAD = {"dropout": 0, "channel_dropout": 0, "masked_share": 0, "head_size": 16, "head_layers": 1}


class Stage:
    """A tiny model with nothing random in it, and what its users would train it with."""

    def __init__(self, name, whisper, encoder):
        if name in ("head", "full"):
            torch.manual_seed(0)
            changes = QUIET_HEAD if name == "head" else {}
            self.model, self.processor = warraq.create_recognizer("abko", name, base=encoder, **changes)
            self.rows, self.collator = WHISTLED, warraq.RecognitionCollator(self.processor)
            self.trainer_class, self.metric = warraq.RecognitionTrainer, "cer"
        else:
            text = tiny.LSTM if name == "lattice" else tiny.CATT | {"dropout": 0.0}
            changes = {"prefix_tokens": 0, "lattice_layers": 1} if name == "lattice" else {"pad_speech": True}
            self.model = tiny.diacritizer(whisper, text, **changes)
            if name == "lattice":
                self.model.acoustic_head.dropout.p = 0
            self.processor = self.model.preprocessor()
            self.rows = [{"text": row["text"]} for row in ARABIC] if name == "text" else ARABIC
            self.collator = warraq.DiacritizationCollator(self.processor)
            self.trainer_class, self.metric = warraq.DiacritizationTrainer, "wer"

    def trainer(self, args, **options):
        return self.trainer_class(self.model, args, None, self.rows, self.rows[:3], self.processor, **options)


@pytest.fixture(params=["text", "prefix", "lattice", "head", "full"])
def stage(request, whisper, encoder):
    return Stage(request.param, whisper, encoder)


def plain(folder, **changes):
    return TrainingArguments(folder, **{"max_steps": 2, "learning_rate": 1e-2, "use_cpu": True} | changes)


def test_the_stock_trainer_lowers_the_loss_and_saves_a_model_that_loads(stage, tmp_path):
    args = plain(tmp_path, max_steps=4, remove_unused_columns=False, per_device_train_batch_size=3)
    rows = stage.rows[:3]
    trainer = Trainer(stage.model, args, stage.collator, rows, rows, stage.processor)
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < before
    assert len(trainer.predict(rows).predictions) == 3
    trainer.save_model()
    saved, batch = type(stage.model).from_pretrained(tmp_path), stage.collator(rows)
    torch.testing.assert_close(saved(**batch).loss, stage.model(**batch).loss)
    assert type(AutoProcessor.from_pretrained(tmp_path)) is type(stage.processor)


def test_the_stock_trainer_accumulates_to_the_whole_batch(stage, tmp_path):
    stage.model.train()(**stage.collator(stage.rows[:2]))  # a new head measures its first batch
    results = []
    for size, steps in ((4, 1), (2, 2)):
        sizes = {"per_device_train_batch_size": size, "gradient_accumulation_steps": steps}
        args = plain(tmp_path, max_steps=1, optim="sgd", max_grad_norm=0, remove_unused_columns=False, **sizes)
        trainer = Trainer(copy.deepcopy(stage.model), args, stage.collator, [*stage.rows[:2], *stage.rows[:2]])
        trainer.train()
        results.append(trainer.model.state_dict())
    torch.testing.assert_close(*results, atol=2e-4, rtol=0)


def test_a_collator_says_why_its_columns_are_gone(stage, tmp_path):
    with pytest.raises(warraq.InputError, match="remove_unused_columns=False"):
        Trainer(stage.model, plain(tmp_path), stage.collator, stage.rows).train()


def test_our_trainers_take_plain_arguments_and_report_as_the_stock_one_does(stage, tmp_path):
    def compute_metrics(prediction):
        return {"rows": len(prediction.predictions), "labels": (prediction.label_ids != -100).sum()}

    every_step = {"eval_strategy": "steps", "eval_steps": 1, "save_steps": 1, "load_best_model_at_end": True}
    trainer = stage.trainer(plain(tmp_path, **every_step), compute_metrics=compute_metrics)
    trainer.train()
    assert trainer.args.learning_rate == 1e-2
    logged = [entry for entry in trainer.state.log_history if "eval_loss" in entry]
    assert [entry["step"] for entry in logged] == [1, 2]
    assert all(entry["eval_rows"] > 0 < entry["eval_labels"] and f"eval_{stage.metric}" in entry for entry in logged)
    assert trainer.evaluate()["eval_loss"] == pytest.approx(min(entry["eval_loss"] for entry in logged))
    assert "loss" not in trainer.last_scores
    assert {"eval_a_loss", f"eval_b_{stage.metric}"} <= set(trainer.evaluate(dict.fromkeys("ab", stage.rows[:1])))


def test_predictions_follow_the_rows_with_or_without_references(stage, tmp_path):
    trainer = stage.trainer_class(stage.model, plain(tmp_path), processing_class=stage.processor)
    rows = stage.rows[:3]
    known = trainer.predict(rows)
    assert {"test_loss", f"test_{stage.metric}"} <= set(known.metrics)
    for row, predicted in zip(rows, known.predictions, strict=True):
        expected = stage.model(**stage.collator([row])).logits[0].detach().numpy()
        assert np.abs(predicted[: len(expected)] - expected).mean() < 0.05 * np.abs(expected).mean()
    spoken_only = stage.metric == "cer"
    bare = [{"audio": row["audio"]} if spoken_only else row | {"text": strip_marks(row["text"])} for row in rows]
    unknown = trainer.predict(bare)
    assert unknown.label_ids is None
    assert "test_loss" not in unknown.metrics
    np.testing.assert_allclose(unknown.predictions, known.predictions, atol=1e-5)


def test_a_loss_function_of_ones_own_is_used(whisper, encoder, tmp_path):
    def loss(outputs, labels, num_items_in_batch):
        return outputs.logits.sum() * 0 + 7

    trainer = Stage("text", whisper, encoder).trainer(plain(tmp_path), compute_loss_func=loss)
    assert trainer.train().training_loss == 7


def replica(model):
    """As `torch.nn.parallel.replicate` makes one: its weights are plain attributes, and it has no parameters."""
    twin = model._replicate_for_data_parallel()
    twin._modules = {name: child and replica(child) for name, child in model._modules.items()}
    for name, weight in model._parameters.items():
        setattr(twin, name, None if weight is None else weight.clone())
    return twin


class TwoReplicas(nn.DataParallel):
    def forward(self, **inputs):
        halves = [
            {name: value.chunk(2)[half] if torch.is_tensor(value) else value for name, value in inputs.items()}
            for half in range(2)
        ]
        outputs = [replica(self.module)(**half) for half in halves]
        joined = {name: torch.cat([torch.atleast_1d(output[name]) for output in outputs]) for name in outputs[0]}
        return type(outputs[0])(**joined)


def test_replicas_give_the_loss_of_the_whole_batch(stage, tmp_path):
    assert not list(replica(stage.model).parameters())
    trainer = stage.trainer(plain(tmp_path))
    examples = trainer.train_dataset
    batch = trainer.collate([examples[index % len(examples)] for index in range(4)])
    whole = trainer.compute_loss(stage.model.train(), batch)
    torch.testing.assert_close(trainer.compute_loss(TwoReplicas(stage.model), batch), whole, atol=1e-4, rtol=1e-4)
    batch = stage.collator(stage.rows[:2])
    torch.testing.assert_close(TwoReplicas(stage.model)(**batch).logits, stage.model(**batch).logits, atol=1e-4, rtol=0)


def test_the_processor_feeds_the_model(whisper):
    model = tiny.diacritizer(whisper, lattice_layers=1)
    processor, texts, clips = model.preprocessor(), tiny.VOWELLED[:2], [row["audio"] for row in ARABIC[:2]]
    alone = model(**processor(strip_marks(texts[0]), audio=(clips[0], tiny.RATE)))
    assert alone.loss is None
    assert not torch.allclose(alone.logits, model(**processor(strip_marks(texts[0]))).logits)
    both = model(**processor(list(map(strip_marks, texts)), audio=clips, text_target=texts))
    assert both.loss > 0
    for name in ("logits", "acoustic_logits"):
        torch.testing.assert_close(both[name][:1, : alone[name].shape[1]], alone[name], atol=1e-5, rtol=0)
    assert not processor(text_target=texts)["hint_ids"].any()
    assert not any("whisper" in name for name in model.state_dict())
    with pytest.raises(warraq.InputError, match="same letters"):
        processor("كتب", text_target="كَسَبَ")
    with pytest.raises(warraq.InputError, match="differ in length"):
        processor(texts, audio=clips[0])


def test_the_processor_feeds_an_ensemble(whisper):
    members = [tiny.diacritizer(whisper, prefix_tokens=0), tiny.diacritizer(whisper, seed=1, pad_speech=True)]
    ensemble = warraq.DiacritizationEnsemble.from_models(members)
    inputs = ensemble.preprocessor()(audio=ARABIC[0]["audio"], text_target=ARABIC[0]["text"])
    output = ensemble(**inputs)
    torch.testing.assert_close(output.logits.exp(), sum(member(**inputs).logits.softmax(-1) for member in members) / 2)
    assert 0 < output.loss <= sum(member(**inputs).loss for member in members) / 2


def test_the_recognisers_processor_feeds_the_head(whisper, encoder):
    stage, row = Stage("head", whisper, encoder), WHISTLED[0]
    inputs = stage.processor(audio=row["audio"], text=row["text"], sampling_rate=tiny.RATE, return_tensors="pt")
    torch.testing.assert_close(stage.model.eval()(**inputs).loss, stage.model(**stage.collator([row])).loss)


def test_the_bundled_diacritizer_loads_in_a_precision_that_can_be_trained():
    assert AutoModel.from_pretrained(DiacritizationPipeline.default_model).dtype == torch.float32


def test_each_private_method_that_is_overridden_exists_upstream():
    """A method that a parent no longer has, or calls otherwise, would be passed over in silence."""
    overridden = {
        (WarraqTrainer, "_get_train_sampler"),
        (warraq.PunctuationTrainer, "_load_from_checkpoint"),
        (warraq.PunctuationTrainer, "_load_best_model"),
        (warraq.CattWhisperForDiacritization, "_init_weights"),
        (DiacritizationPipeline, "_sanitize_parameters"),
        (DiacritizationPipeline, "_forward"),
    }
    for kind, name in overridden:
        upstream = next(parent for parent in kind.__mro__ if parent.__module__.startswith("transformers"))
        ours, theirs = (inspect.signature(getattr(each, name)).parameters for each in (kind, upstream))
        assert len(ours) == len(theirs), (kind, name)
    trainers = (warraq.DiacritizationTrainer, warraq.PunctuationTrainer, warraq.RecognitionTrainer)
    own = {parent for kind in trainers for parent in kind.__mro__ if parent.__module__.startswith("warraq")}
    private = {name for kind in own for name in vars(kind) if name[0] == "_" != name[1] and hasattr(Trainer, name)}
    assert private <= {name for _, name in overridden}


def test_encoding_may_outlast_the_timeout_of_training(tmp_path):
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--nnodes=1", "--rdzv-backend=c10d"]
    launch += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "GLOO_SOCKET_IFNAME": "lo"}
    program = Path(__file__).with_name("slow_encoding.py")
    subprocess.run([sys.executable, *launch, program, tmp_path], env=environment, check=True, timeout=300)
    assert [(tmp_path / f"order-{rank}").read_text() for rank in "01"] == ["[0, 1, 2, 3]", "[2, 3, 0, 1]"]
