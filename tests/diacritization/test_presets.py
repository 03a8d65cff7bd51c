from functools import partial

import numpy as np
import pytest
import tiny
import torch
from transformers import pipeline

import warraq
from warraq.diacritization.arguments import PRESETS
from warraq.diacritization.recipe import make_trainer
from warraq.training import augmentation
from warraq.training.job import TrainingJob
from warraq_core.diacritization.reading import strip_marks


@pytest.fixture(scope="module")
def one_clip(tmp_path_factory):
    # An odd number of 10 ms frames, of which Whisper makes one frame more than the clip fills.
    return tiny.write_corpus(tmp_path_factory.mktemp("clip"), tiny.VOWELLED[:1], lambda text: tiny.noise(2.01))


def job(corpus, folder, base=None, **settings):
    return TrainingJob([str(corpus)], folder / "run", base=base, settings={"eval_strategy": "no", **settings})


def outputs_during(model, run):
    """What the model's prefix, classifier and acoustic head first give."""
    seen = {}
    parts = {"logits": model.classifier, "sounds": model.acoustic_head}
    parts["prefix"] = model.speech_prefix and model.speech_prefix.projection

    def note(name, part, inputs, output):
        seen.setdefault(name, output.detach()[0])

    hooks = [part.register_forward_hook(partial(note, name)) for name, part in parts.items() if part is not None]
    run()
    for hook in hooks:
        hook.remove()
    return seen


@pytest.mark.parametrize("preset", PRESETS)
def test_a_clip_gives_the_same_logits_in_training_and_in_the_pipeline(
    preset, deep_whisper, context, one_clip, tmp_path, monkeypatch
):
    for change in ("vary_voice", "add_noise", "mask_spectrogram"):
        monkeypatch.setattr(augmentation, change, lambda sound, *args, **kwargs: sound)
    monkeypatch.setenv("WARRAQ_CACHE", str(tmp_path))
    both_ways = {"lattice_layers": 1} if preset == "adapt" else {"prefix_tokens": 0}
    text_encoder = {"text": tiny.LSTM} if preset == "large" else {}
    settings = {f"text_config.{name}": value for name, value in context.items() if text_encoder}
    tiny.diacritizer(deep_whisper, **text_encoder, **both_ways).save_pretrained(tmp_path / "base")
    trainer = make_trainer(job(one_clip, tmp_path, str(tmp_path / "base"), **settings), preset)
    model, [row] = trainer.model.eval(), warraq.read_speech_corpus([one_clip])
    batch = trainer.collate_evaluation([trainer.train_dataset[0]])
    trained = outputs_during(model, lambda: trainer.compute_loss(model, batch))

    text, audio = strip_marks(row["text"]), row["audio"] if model.config.listens else None
    diacritize = pipeline("diacritization", model=model, precision="full")
    served = outputs_during(model, lambda: diacritize({"text": text, "audio": audio}))
    called = outputs_during(model, lambda: model(**model.preprocessor()(text, audio=audio)))
    assert trained.keys() == served.keys() == called.keys()
    assert len(trained.get("prefix", ())) == model.config.prefix_tokens
    for name, expected in served.items():
        torch.testing.assert_close(called[name][: len(expected)], expected, atol=1e-4, rtol=0)
        # Training hears through int8.
        assert (trained[name][: len(expected)] - expected).norm() < 0.03 * expected.norm(), name


@pytest.mark.real
def test_thaka_starts_from_the_bundled_text_encoder_and_says_so(one_clip, tmp_path, diacritize, caplog):
    trainer = make_trainer(job(one_clip, tmp_path), "thaka")
    assert torch.equal(trainer.model.classifier.weight, diacritize.model.classifier.weight)
    assert trainer.args.learning_rate == 4e-4
    assert "bundled text encoder, at a learning rate of 0.0004" in caplog.text


@pytest.mark.parametrize(("text", "rate"), [(tiny.CATT, 4.1e-6), (tiny.LSTM, 4e-4)])
def test_the_papers_rate_is_kept_for_catt(deep_whisper, one_clip, tmp_path, text, rate):
    tiny.diacritizer(deep_whisper, text, prefix_tokens=0).save_pretrained(tmp_path / "base")
    assert make_trainer(job(one_clip, tmp_path, str(tmp_path / "base")), "thaka").args.learning_rate == rate


def test_a_prefix_is_trained_only_on_clips_that_the_pipeline_hears_whole(whisper, tmp_path, caplog):
    rows = [{"text": tiny.VOWELLED[0], "audio": tiny.noise(seconds)} for seconds in (2, 15)]
    args = warraq.DiacritizationTrainingArguments(tmp_path)
    trainer = warraq.DiacritizationTrainer(tiny.diacritizer(whisper), args, train_dataset=rows)
    assert len(trainer.train_dataset) == 1
    assert "over 14 s" in caplog.text
    assert np.isfinite(trainer.evaluate(rows[1:])["eval_loss"])
    with pytest.raises(warraq.InputError, match="row 2"):
        trainer.predict(rows)
