"""A diacritizer that reads a frozen context encoder."""

from itertools import permutations

import numpy as np
import pytest
import tiny
import torch
from transformers import pipeline

import warraq
from warraq.diacritization.context import FrozenContextEncoder
from warraq.diacritization.context_examples import ContextExamples
from warraq.diacritization.examples import TextExamples
from warraq_core.diacritization import script
from warraq_core.diacritization.reading import read, strip_marks

BARE = list(map(strip_marks, tiny.VOWELLED))


def large(context, whisper="openai/whisper-base"):
    model = tiny.diacritizer(whisper, tiny.LSTM | context | {"dropout": 0.1}, prefix_tokens=0)
    torch.nn.init.normal_(model.text_encoder.context_input.projection.weight)
    return model


def test_a_trained_model_loses_nothing_when_it_is_given_a_context_encoder(context):
    plain = tiny.diacritizer(text=tiny.LSTM, prefix_tokens=0)
    config = warraq.CattWhisperConfig(text_config=tiny.LSTM | context, prefix_tokens=0)
    batch = plain.preprocessor()(BARE)
    grown = warraq.CattWhisperForDiacritization.create(config, plain).eval()
    torch.testing.assert_close(grown(**batch).logits, plain(**batch).logits)


def test_the_model_its_export_and_its_saved_copy_agree(context, tmp_path):
    model = large(context)
    processor = model.preprocessor()
    expected = list(map(processor.decode, BARE, model(**processor(BARE)).logits))
    model.save_pretrained(tmp_path)
    assert [result["text"] for result in pipeline("diacritization", str(tmp_path))(BARE)] == expected
    assert not any("encoder.layer" in name for name in model.state_dict())
    torch.nn.init.zeros_(model.text_encoder.context_input.projection.weight)
    assert list(map(processor.decode, BARE, model(**processor(BARE)).logits)) != expected


@pytest.mark.parametrize("options", [{}, {"passes": 3}])
@pytest.mark.parametrize("text", ["و، " * 700, "ب" * 1300, " ".join(BARE * 40), "كتب 3 «ﷺ»", "hello"])
def test_lines_of_any_length_and_shape_keep_their_letters(context, text, options):
    assert strip_marks(pipeline("diacritization", large(context))(text, **options)["text"]) == text


def test_training_windows_get_the_states_of_their_own_words_in_whole_lines(context):
    encoder = FrozenContextEncoder(warraq.WordLstmConfig(**context), {})
    lines = [*tiny.VOWELLED, *tiny.VOWELLED[::-2], " ".join(tiny.VOWELLED)]
    examples = ContextExamples(TextExamples(lines, 30, 0), encoder)
    assert all(len(each["context_states"]) == script.word_numbers(each["input_ids"])[-1] + 1 for each in examples)
    whole = np.concatenate([encoder.word_states(torch.tensor(read(line).ids[None]))[0] for line in lines])
    np.testing.assert_allclose(np.concatenate([each["context_states"] for each in examples]), whole, atol=2e-3)


def test_the_large_preset_trains_the_context_input(command, context, tmp_path):
    tiny.diacritizer(text=tiny.LSTM, prefix_tokens=0).save_pretrained(tmp_path / "base")
    (tmp_path / "text.txt").write_text("\n".join(map(" ".join, permutations(tiny.VOWELLED, 3))), encoding="utf-8")
    settings = tiny.settings(max_steps=3, **{f"text_config.{name}": value for name, value in context.items()})
    arguments = [tmp_path / "text.txt", "--preset", "large", "--base", tmp_path / "base", "-o", tmp_path / "large"]
    assert command("train", "diacritizer", *arguments, *settings).status == 0
    trained = warraq.CattWhisperForDiacritization.from_pretrained(tmp_path / "large").text_encoder.context_input
    assert trained.projection.weight.any()
    assert trained.channels.running_mean.any()


def test_an_encoder_of_another_width_is_refused(context):
    with pytest.raises(warraq.InputError, match="blocks of width 16"):
        pipeline("diacritization", large(context | {"context_size": 8}))(BARE[0])


def test_the_users_own_model_keeps_its_name(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny.diacritizer(text=tiny.LSTM, prefix_tokens=0).save_pretrained("large")
    short, whole = (command("diacritize", "--text", BARE[0], "--model", name) for name in ("large", tmp_path / "large"))
    assert short.out == whole.out != ""
