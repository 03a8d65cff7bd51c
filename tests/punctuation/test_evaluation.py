import json
import shutil

import pytest
import tiny
import transformers
from transformers import BertConfig, BertModel

from warraq.corpora.labelled_words import read_punctuated
from warraq.punctuation.metric import punctuation_scores
from warraq.punctuation.recipe import make_trainer
from warraq.training.job import TrainingJob


def test_scores():
    scores = punctuation_scores(["Well, we saw it. did you."], ["Well, we saw, it! Did you?"])
    expected = {"precision": 200 / 3, "recall": 50, "f1": 400 / 7, "comma_f1": 200 / 3, "question_f1": 0}
    expected |= {"macro_f1": (80 + 400 / 3) / 4, "casing_accuracy": 500 / 6}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_iwslt_contractions_are_rejoined(tmp_path):
    (tmp_path / "ref.tsv").write_text("i\tO\n'm\tO\nhere\tCOMMA\ndo\tO\nn't\tPERIOD\nwhy\tQUESTION\n")
    assert read_punctuated([tmp_path / "ref.tsv"]) == ["i'm here, don't.", "why?"]


@pytest.mark.parametrize("protocol", ["unsegmented", "segmented"])
def test_evaluate_counts_every_word_and_names_its_protocol(command, tagger, english_file, protocol):
    options = ["--model", tagger, "--protocol", protocol, "--max-words", 300, "--format", "json"]
    report = json.loads(command("evaluate", "punctuator", english_file, *options).out)
    assert report["f1"] > 85
    assert f"Marks, %, {protocol}" in report["tables"]
    assert sum(count for row in report["tables"]["Confusion"] for count in list(row.values())[1:]) == 300


def test_other_marks_on_a_bert(command, language_model, tmp_path):
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    transformers.BertModel(transformers.BertConfig(vocab_size=330, **sizes)).save_pretrained(tmp_path / "bert")
    transformers.AutoTokenizer.from_pretrained(language_model).save_pretrained(tmp_path / "bert")
    (tmp_path / "text.txt").write_text("نعم، جاء. هل ذهب؟ " * 150, encoding="utf-8")
    options = ["--marks", "، . ؟", "--language", "ar", *tiny.settings(max_steps=40, learning_rate=0.01, head_size=32)]
    command(
        "train", "punctuator", tmp_path / "text.txt", "--base", tmp_path / "bert", "-o", tmp_path / "model", *options
    )
    assert command("punctuate", "--model", tmp_path / "model", "--text", "نعم جاء هل ذهب").out == "نعم، جاء. هل ذهب؟\n"
    assert "does not know Latin" in command("punctuate", "--model", tmp_path / "model", "--text", "we saw").err


def test_an_encoder_is_trained_more_gently_than_a_causal_model(language_model, english_file, tmp_path):
    encoder = shutil.copytree(language_model, tmp_path / "bert")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1}
    BertModel(BertConfig(vocab_size=330, **sizes)).save_pretrained(encoder)
    jobs = [TrainingJob([str(english_file)], tmp_path, base=str(base)) for base in (encoder, language_model)]
    assert [make_trainer(job).args.learning_rate for job in jobs] == [5e-4, 1e-3]
