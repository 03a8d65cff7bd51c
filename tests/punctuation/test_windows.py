"""The tagger that reads both ways, trained on three made-up texts at once."""

import json
import random
import shutil

import numpy as np
import pytest
import tiny
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from transformers import AutoModel, Trainer, TrainingArguments, pipeline

import warraq
from warraq.corpora.labelled_words import read_by_language
from warraq.punctuation.frozen_layers import FrozenInBf16
from warraq.punctuation.window_examples import WindowExamples, word_labels
from warraq_cli.main import run
from warraq_core.languages.marks import USUAL_MARKS, MarkSet
from warraq_core.punctuation.words import read_reference

SENTENCES = {
    "en": ["We saw cats in Paris. ", "Well, I like cats. ", "Did NASA find some tea? ", "They sold my iPhone. "],
    "ar": ["نعم، جاء الولد إلى البيت. ", "هل ذهبت البنت؟ ", "قرأنا كتابا جديدا. "],
    "zh": ["是的，他来了。", "你喜欢猫吗？", "我们看书。"],
}
ROWS = [{"text": text} for text in SENTENCES["en"]]


def text_in(language, sentences=500, seed=0):
    return "".join(random.Random(seed).choices(SENTENCES[language], k=sentences)).strip()


def bare(text):
    return "".join(letter for letter in text.lower() if letter not in ",.?،؟，。？")


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """Saved as `pytorch_model.bin`, as many older encoders are."""
    folder, tokenizer = tmp_path_factory.mktemp("encoder"), Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()])
    special = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
    trainer = trainers.BpeTrainer(vocab_size=300, special_tokens=list(special.values()), show_progress=False)
    texts = [bare(text_in("en", 50)), bare(text_in("ar", 50)), " ".join(bare(text_in("zh", 50))), ", . ?"]
    tokenizer.train_from_iterator([*texts, *["a喜欢 b喜欢"] * 50], trainer)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_hidden_layers": 1}
    model = transformers.XLMRobertaModel(transformers.XLMRobertaConfig(vocab_size=300, **sizes))
    model.config.save_pretrained(folder)
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    return str(folder)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, base):
    texts, output = tmp_path_factory.mktemp("texts"), tmp_path_factory.mktemp("tagger")
    for language in ("en", "ar", "zh"):
        (texts / f"{language}.txt").write_text(text_in(language), encoding="utf-8")
    options = tiny.settings(
        max_steps=120, learning_rate=0.01, head_size=32, context_tokens=40, carried_tokens=12, calibration_words=300
    )
    assert run(["train", "punctuator", str(texts), "--base", base, "-o", str(output), *options]) == 0
    return output


@pytest.fixture(scope="module")
def tag(folder):
    return pipeline("punctuation-restoration", model=str(folder))


@pytest.mark.parametrize("language", ["en", "ar", "zh"])
def test_each_language_is_found_and_written_its_own_way_across_windows(tag, language):
    text = text_in(language, 40, seed=5)
    assert tag(bare(text)) == {"text": text, "language": language}
    assert " ".join(tag.stream(bare(text).split())) == text


def test_the_config_names_what_the_text_taught_and_the_tokenizer_stays_with_the_base(folder):
    config = json.loads((folder / "config.json").read_bytes())
    assert config["languages"] == config["card"]["language"] == ["ar", "en", "zh"]
    assert (config["scripts"], config["spellings"]) == (["Arabic", "Han", "Latin"], {"iphone": "iPhone"})
    assert sorted(config["calibration"]) == ["2", "8"]
    assert not (folder / "tokenizer.json").exists()


def test_another_language_is_left_alone_unless_it_is_insisted_on(command, folder, tag):
    text = "nous avons attendu longtemps devant la porte mais personne ne voulait nous ouvrir"
    assert tag(text) == {"text": text, "language": "fr", "unknown_languages": ["fr"]}
    outcome = command("punctuate", "--model", folder, "--text", text)
    assert outcome.out == f"{text}\n"
    assert "language (fr)" in outcome.err
    assert command("punctuate", "--model", folder, "--text", text, "--language", "fra").out.startswith("Nous")
    assert list(tag.stream(text.split()))[-5:] == text.split()[-5:]


def test_a_language_that_the_identifier_mistakes_for_a_known_one_is_left_alone(tag):
    text = " ".join(["whether anything happens tomorrow depends entirely upon their government"] * 5)
    assert tag(text)["unknown_languages"] == ["und"]


def test_a_live_word_is_final_after_its_lookahead_however_the_text_arrives(tag):
    session, final, words = tag.session(), [], bare(text_in("en", 30)).split()
    for count, word in enumerate(words, start=1):
        final += session.feed(word)
        assert count - len(final) <= 2
    assert len(session.stream.memory) <= 24
    pieces = [" ".join(words[start : start + 17]) for start in range(0, len(words), 17)]
    assert final + session.close() == list(tag.stream(pieces)) == tag(" ".join(words), lookahead=2)["text"].split()


def test_typed_marks_stay_and_spaces_between_characters_change_nothing(tag):
    assert tag("well! i like cats")["text"] == "Well! I like cats."
    assert tag("你 喜 欢 猫 吗 我们 看书")["text"] == "你 喜 欢 猫 吗？ 我们 看书。"


def test_a_long_word_keeps_its_first_and_last_tokens(tag):
    marks = MarkSet(USUAL_MARKS)
    first, second = (tag.model.encoder.units(read_reference("k" * 40 + end, marks), marks)[0] for end in "ai")
    assert len(first) == 12
    assert first.ids[:-1] == second.ids[:-1]
    assert first.ids[-1] != second.ids[-1]


def test_an_abbreviation_is_not_taught_as_a_sentence_end():
    marks = MarkSet(USUAL_MARKS, "de")
    words = read_reference("Das kostet ca. zehn Euro, sagt J. Kuhn. Gut.", marks)
    assert word_labels(words, marks)[:, 0].tolist() == [0, 0, 0, 0, 1, 0, 0, 2, 2]


def test_languages_are_drawn_by_size_and_weight(tag, tmp_path):
    texts = {"en": text_in("en", 1600), "fr": text_in("en", 100)}
    for weights, expected in (({}, 4), ({"fr": 4}, 1)):
        args = warraq.PunctuationTrainingArguments(tmp_path, language_balance=0.5, language_weights=weights)
        drawn = [language for language, _, _ in WindowExamples(texts, tag.model, args).windows]
        assert drawn.count("en") / drawn.count("fr") == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize(
    ("names", "expected"),
    [(["ar", "ckb", "pt-BR"], ["ar", "ckb", "pt"]), (["dev", "all"], [None]), (["ar", "my notes"], [None])],
)
def test_files_name_their_language_only_if_all_do(tmp_path, names, expected):
    for name in names:
        (tmp_path / f"{name}.txt").write_text("Yes.")
    assert list(read_by_language([tmp_path])) == expected


def test_training_further_adds_a_language_that_no_identifier_knows(command, folder, tmp_path):
    sentences = ["Ngá itswá ɛbɛ, wa ádze. ", "Bísí lédi mbía? ", "Okondzi ámiyá lá ndzési. "]
    (tmp_path / "field.txt").write_text("".join(random.Random(0).choices(sentences, k=200)), encoding="utf-8")
    options = ["--language", "mdw", *tiny.settings(max_steps=2, calibration_words=0)]
    assert (
        command(
            "train", "punctuator", tmp_path / "field.txt", "--base", folder, "-o", tmp_path / "new", *options
        ).status
        == 0
    )
    tag = pipeline("punctuation-restoration", model=str(tmp_path / "new"), precision="full")
    assert [tag(bare(text))["language"] for text in ("".join(sentences), text_in("ar", 3))] == ["mdw", "ar"]
    assert "mdw" not in tag.model.config.public_changes()["vocabularies"]


def test_the_bf16_layers_give_the_usual_gradients(folder, tmp_path):
    model = AutoModel.from_pretrained(folder)
    args, gradients = warraq.PunctuationTrainingArguments(tmp_path, bf16=True, use_cpu=True), []
    for hook in (FrozenInBf16().on_train_begin, FrozenInBf16().on_train_end):
        hook(args, None, None, model)
        with torch.autocast("cpu", torch.bfloat16):
            loss = model(**warraq.PunctuationCollator(model)([{"text": "Cats? We, like. Saw the, moon I."}])).loss
        adapter = [weight for name, weight in model.named_parameters() if "lora_" in name]
        gradients.append(torch.cat([each.flatten() for each in torch.autograd.grad(loss, adapter)]))
    assert 0 < (gradients[0] - gradients[1]).norm() < 0.05 * gradients[1].norm()


@pytest.fixture(params=["window", "tagger", "scorer"])
def saved(request):
    return request.getfixturevalue({"window": "folder"}.get(request.param, request.param))


def test_the_stock_trainer_lowers_the_loss_and_returns_to_its_best_checkpoint(saved, tmp_path):
    model, rows = AutoModel.from_pretrained(saved), [{"text": "We saw, cats? Some tea. In Paris, I like."}] * 2
    steps = {"eval_strategy": "steps", "eval_steps": 1, "save_steps": 1, "load_best_model_at_end": True}
    worst = {"metric_for_best_model": "loss", "greater_is_better": True}
    args = TrainingArguments(
        tmp_path, max_steps=3, learning_rate=1e-3, use_cpu=True, remove_unused_columns=False, **steps, **worst
    )
    trainer = Trainer(model, args, warraq.PunctuationCollator(model), rows, rows)
    trainer.train()
    losses = [entry["eval_loss"] for entry in trainer.state.log_history if "eval_loss" in entry]
    assert losses[0] > losses[1] > losses[2]
    trainer.save_model()
    reloaded = AutoModel.from_pretrained(tmp_path)
    assert reloaded(**trainer.data_collator(rows)).loss.item() == pytest.approx(losses[0], rel=1e-4)


def test_our_trainer_reports_and_predicts_row_by_row(saved, tmp_path):
    model, args = AutoModel.from_pretrained(saved), TrainingArguments(tmp_path, use_cpu=True)
    trainer = warraq.PunctuationTrainer(model, args, compute_metrics=lambda result: {"rows": len(result.label_ids)})
    known, unknown = trainer.predict(ROWS), trainer.predict([{"text": tiny.bare(row["text"])} for row in ROWS])
    assert {"test_loss", "test_f1"} <= set(known.metrics)
    assert known.metrics["test_rows"] == len(unknown.predictions) == len(ROWS)
    assert unknown.label_ids is None
    if model.config.is_tagger:  # a scorer reads the marks
        np.testing.assert_allclose(known.predictions, unknown.predictions, atol=1e-5)


def test_dtype_and_subfolder_are_honoured(saved, tmp_path):
    shutil.copytree(saved, tmp_path / "inner")
    model = type(AutoModel.from_pretrained(saved)).from_pretrained(tmp_path, subfolder="inner", dtype=torch.bfloat16)
    assert {weight.dtype for weight in model.parameters()} == {torch.bfloat16}
    batch = warraq.PunctuationCollator(model)(ROWS)
    assert model(**batch).loss.item() == pytest.approx(AutoModel.from_pretrained(saved)(**batch).loss.item(), abs=0.05)
