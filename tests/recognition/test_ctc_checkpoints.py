"""Tiny random CTC checkpoints give what transformers gives."""

import json
from dataclasses import replace

import numpy as np
import pytest
import tiny
import torch
import transformers as hf
from safetensors.torch import save_file

from warraq import InputError
from warraq_core.recognition.adapters import adapter_for
from warraq_core.recognition.ctc import CtcRecognizer
from warraq_core.runtime.onnx_runner import OnnxRunner

# Raised by torch inside the WavLM of transformers.
pytestmark = pytest.mark.filterwarnings("ignore:Support for mismatched key_padding_mask")

SOUND = tiny.noise(0.7)
PLAIN = {"detect_speech": False, "punctuator": False, "diacritizer": False}
SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
SIZES |= {"conv_dim": (8, 8), "conv_kernel": (10, 40), "conv_stride": (10, 32), "initializer_range": 0.5}
SIZES |= {"num_conv_pos_embeddings": 2, "num_conv_pos_embedding_groups": 2}


def numbered(*tokens):
    return {token: number for number, token in enumerate(("<pad>", *tokens, "<s>", "</s>", "<unk>"))}


def save(folder, kind="wav2vec2", vocabulary=None, tokenizer=hf.Wav2Vec2CTCTokenizer, language=None, **changes):
    vocabulary = vocabulary or numbered(*"|abcdefg")
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    tokenizer(folder / "vocab.json", **({"target_lang": language} if language else {})).save_pretrained(folder)
    hf.Wav2Vec2FeatureExtractor(return_attention_mask=True).save_pretrained(folder)
    size = len(vocabulary[language] if language else vocabulary)
    torch.manual_seed(0)
    model = hf.AutoModelForCTC.from_config(hf.AutoConfig.for_model(kind, vocab_size=size, **SIZES | changes))
    never_special(model).save_pretrained(folder)
    return str(folder)


def never_special(model):
    model.lm_head.bias.data[-3:] = -1e4
    return model


def stock(folder, sound=SOUND, **language):
    """The probabilities and the text."""
    inputs = hf.AutoFeatureExtractor.from_pretrained(folder)(sound, sampling_rate=tiny.RATE, return_tensors="pt")
    model = hf.AutoModelForCTC.from_pretrained(folder)
    if language:
        model.load_adapter(**language)
    with torch.no_grad():
        rows = model(**inputs).logits[0].softmax(-1).numpy()
    return rows, " ".join(hf.AutoTokenizer.from_pretrained(folder, **language).decode(rows.argmax(1)).split())


@pytest.mark.parametrize("kind", ["wav2vec2", "hubert", "wavlm", "data2vec-audio", "wav2vec2-conformer"])
def test_common_architectures_are_exported(tmp_path, kind):
    transcribe = hf.pipeline("transcription", save(tmp_path, kind), **PLAIN)
    assert transcribe(SOUND)["text"] == stock(tmp_path)[1] != ""
    recognizer, longest = transcribe.stage.recognizer, tiny.noise(12)
    np.testing.assert_allclose(recognizer.probabilities([longest])[0], stock(tmp_path, longest)[0], atol=2e-3)
    assert isinstance(recognizer.parts.runner("model"), OnnxRunner)


@pytest.mark.parametrize("kind", ["wavlm", "wav2vec2-conformer"])
def test_layers_that_are_large_enough_for_int8_are_exported(tmp_path, kind):
    save(tmp_path, kind, hidden_size=320, initializer_range=0.05)
    recognizer = hf.pipeline("transcription", str(tmp_path)).stage.recognizer
    np.testing.assert_allclose(recognizer.probabilities([SOUND])[0], stock(tmp_path)[0], atol=0.03)
    assert isinstance(recognizer.parts.runner("model"), OnnxRunner)


def test_what_the_exporter_refuses_runs_in_torch(tmp_path, monkeypatch, caplog):
    def refuse(_):
        raise RuntimeError("no such operator")

    monkeypatch.setattr("warraq.export.engine.Engine._open", refuse)
    assert hf.pipeline("transcription", save(tmp_path), **PLAIN)(SOUND)["text"] == stock(tmp_path)[1]
    assert "runs in torch" in caplog.text


@pytest.fixture(scope="module")
def mms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mms")
    letters = {"eng": "|abc", "fra": "éèàç|ùœ", "srp-script_cyrillic": "|ђжљ", "tur": "|ış"}
    vocabularies = {name: numbered(*each) for name, each in letters.items()}
    save(folder, vocabulary=vocabularies, language="eng", adapter_attn_dim=4, do_stable_layer_norm=True)
    for name in ("fra", "srp-script_cyrillic"):
        other = hf.Wav2Vec2ForCTC(hf.AutoConfig.from_pretrained(folder, vocab_size=len(vocabularies[name])))
        weights = {key: value.data for key, value in never_special(other)._get_adapters().items()}
        save_file(weights, folder / f"adapter.{name}.safetensors")
    return str(folder)


def test_each_call_gets_the_adapter_of_its_language(mms, caplog):
    transcribe = hf.pipeline("transcription", mms, precision="full", **PLAIN)
    for language, name in [("fr", "fra"), ("sr", "srp-script_cyrillic"), ("fra", "fra")]:
        assert transcribe(SOUND, language=language)["text"] == stock(mms, target_lang=name)[1] != ""
    assert transcribe(SOUND, language="en")["text"] == stock(mms)[1]
    assert "--language" not in caplog.text
    assert transcribe(SOUND)["text"] == stock(mms)[1]
    assert "listens for 'eng': give --language" in caplog.text
    for language, cause in [("de", "no adapter for"), ("tr", r"lacks adapter\.tur")]:
        with pytest.raises(InputError, match=cause):
            transcribe(SOUND, language=language)


def test_the_cache_tells_adapters_apart(mms, command, tmp_path, monkeypatch):
    tiny.write_wav(tmp_path / "a.wav", SOUND)
    arguments = ["transcribe", tmp_path / "a.wav", "--model", mms, "--all-sound", "--language"]
    texts = {language: command(*arguments, language).out for language in ("fr", "srp-script_cyrillic")}
    assert set(texts["fr"].lower()) & set("éèàçùœ")
    assert set(texts["srp-script_cyrillic"].lower()) & set("ђжљ")
    monkeypatch.setattr("warraq_cli.models.Models._load", lambda *_: pytest.fail("the export was not used"))
    assert texts == {language: command(*arguments, language).out for language in texts}


def test_adapters_are_found_by_any_code():
    names = ["ara", "swh", "nob", "cmn-script_simplified", "srp-script_latin", "srp-script_cyrillic", "my adapter"]
    names += ["cak-dialect_central", "cak-dialect_western"]
    codes = ["ar-EG", "sw", "no", "zh", "sr-Latn", "sr", "my adapter", "cak-dialect_central"]
    assert [adapter_for(code, names) for code in codes] == names[:-1]
    with pytest.raises(InputError, match=r"several.*cak-dialect_central, cak-dialect_western"):
        adapter_for("cak", names)


def test_phonemes_keep_their_spaces(tmp_path):
    save(tmp_path, vocabulary=numbered("t", "ʃ", "tʃ", "aɪ", "a"), tokenizer=hf.Wav2Vec2PhonemeCTCTokenizer)
    result = hf.pipeline("transcription", str(tmp_path), precision="full")(SOUND, detect_speech=False, language="en")
    assert result["text"] == stock(tmp_path)[1]
    assert len(result["chunks"]) > 3


@pytest.mark.parametrize("adapter", [{}, {"add_adapter": True, "num_adapter_layers": 1}])
def test_a_batch_keeps_no_frame_of_padding(tmp_path, adapter):
    save(tmp_path, feat_extract_norm="layer", do_stable_layer_norm=True, **adapter)
    single = hf.pipeline("transcription", str(tmp_path), precision="full").stage.recognizer
    pieces = [SOUND[:length] for length in range(3000, len(SOUND), 531)]
    batched = CtcRecognizer(replace(single.settings, batches=True), single.parts).probabilities(pieces)
    for rows, alone in zip(batched, single.probabilities(pieces), strict=True):
        assert rows.shape == alone.shape
        # The adapter's convolution reads a frame past the end, in transformers too.
        np.testing.assert_allclose(rows[: -1 if adapter else None], alone[: -1 if adapter else None], atol=1e-3)


def test_an_unused_language_model_is_mentioned(tmp_path, caplog):
    hf.pipeline("transcription", save(tmp_path), precision="full", **PLAIN)(SOUND)
    assert "language model" not in caplog.text
    (tmp_path / "language_model").mkdir()
    (tmp_path / "language_model/attrs.json").write_text("{}")
    hf.pipeline("transcription", str(tmp_path), precision="full", **PLAIN)(SOUND)
    assert "language model is not used" in caplog.text


def test_the_vocabulary_reaches_the_search(tmp_path):
    transcribe = hf.pipeline("transcription", save(tmp_path), precision="full", **PLAIN)
    term = max(transcribe(SOUND)["text"].split(), key=len).title()
    assert term in transcribe(SOUND, vocabulary=[term])["text"].split()
