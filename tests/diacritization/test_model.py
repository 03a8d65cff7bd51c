import numpy as np
import pytest
import tiny
import torch
from transformers import AutoModel, pipeline

import warraq
from warraq.diacritization.speech import FrozenSpeechEncoder
from warraq_core.diacritization import script
from warraq_core.diacritization.passes import average_passes
from warraq_core.diacritization.reading import strip_marks

TEXT = strip_marks(" ".join(tiny.VOWELLED))


def test_the_full_size_preset_has_the_published_size():
    from transformers import WhisperConfig
    from transformers.models.whisper.modeling_whisper import WhisperEncoder

    with torch.device("meta"):
        trainable = warraq.CattWhisperForDiacritization(warraq.CattWhisperConfig()).num_parameters()
        base = WhisperConfig(d_model=512, encoder_layers=6, encoder_attention_heads=8, encoder_ffn_dim=2048)
        frozen = WhisperEncoder(base).num_parameters()
    assert round(trainable / 1e6) == 19
    assert 39e6 <= trainable + frozen < 40e6


def test_text_alone_needs_no_whisper():
    model = tiny.diacritizer("/no/such/whisper")
    assert strip_marks(pipeline("diacritization", model=model)(TEXT)["text"]) == TEXT


@pytest.mark.parametrize("text", [tiny.CATT, tiny.LSTM])
def test_padding_changes_nothing(text):
    model = tiny.diacritizer(text=text, prefix_tokens=4)
    inputs = model.preprocessor()([TEXT[:9], TEXT])
    alone = model(**model.preprocessor()(TEXT[:9])).logits[0]
    torch.testing.assert_close(model(**inputs).logits[0, : len(alone)], alone, atol=1e-5, rtol=0)


@pytest.mark.parametrize("pad_speech", [True, False])
def test_prefix_fusion_hears_long_and_empty_audio(whisper, pad_speech):
    diacritize = pipeline("diacritization", model=tiny.diacritizer(whisper, pad_speech=pad_speech), precision="full")
    results = [diacritize({"text": TEXT, "audio": tiny.noise(seconds)}, return_words=True) for seconds in (0, 2, 40)]
    assert [result["used_audio"] for result in results] == [False, True, True]
    assert results[0]["words"] != results[1]["words"] != results[2]["words"]
    assert all(strip_marks(result["text"]) == TEXT for result in results)


def test_the_fast_path_agrees_with_the_plain_one(diacritize, data):
    lines = strip_marks((data / "arabic-text/validation/fadel.txt").read_text(encoding="utf-8"))[:30_000]
    fast, full = (each(lines)["text"].split() for each in (diacritize, pipeline("diacritization", precision="full")))
    assert np.mean(np.array(fast) != np.array(full)) < 0.004


def test_an_ensemble_is_seeded_encodes_once_and_survives_saving(whisper, tmp_path, monkeypatch):
    members = [tiny.diacritizer(whisper, seed=seed, prefix_tokens=10) for seed in range(3)]
    warraq.DiacritizationEnsemble.from_models(members, passes=6).save_pretrained(tmp_path)
    diacritize = pipeline("diacritization", model=str(tmp_path), precision="full")
    calls, encode = [], FrozenSpeechEncoder.forward
    monkeypatch.setattr(FrozenSpeechEncoder, "forward", lambda *inputs: calls.append(1) or encode(*inputs))
    item = {"text": TEXT, "audio": tiny.noise(1)}
    state = torch.get_rng_state()
    first = diacritize(item)
    assert len(calls) == 1
    assert diacritize(item) == first != diacritize(item, passes=1)
    assert torch.equal(state, torch.get_rng_state())
    assert not any(module.training for module in diacritize.model.modules())


@pytest.mark.parametrize(("lead", "stop_early", "expected"), [(0.9, True, 3), (0.9, False, 50), (0.5, True, 50)])
def test_passes_stop_only_when_they_cannot_change_a_letter(lead, stop_early, expected):
    made = []

    def sample(count):
        made.extend(range(count))
        first = lead + np.array([[0.02], [-0.02]]) * (-1) ** np.arange(count)
        return np.stack([first, 1 - first], axis=-1)[:, :, None]

    assert average_passes(sample, 50, np.array([True]), stop_early)[0, 0] == pytest.approx(lead)
    assert len(made) == expected


def catt_checkpoint(width=32):
    generator = torch.Generator().manual_seed(0)
    shapes = {"encoder.emb.tok_emb.weight": (41, width), "decoder.weight": (18, width), "decoder.bias": (18,)}
    layer = {f"attention.w_{name}.weight": (width, width) for name in ("q", "k", "v", "concat")}
    layer |= {f"norm{number}.{name}": (width,) for number in (1, 2) for name in ("gamma", "beta")}
    layer |= {"ffn.linear1.weight": (64, width), "ffn.linear1.bias": (64,)}
    layer |= {"ffn.linear2.weight": (width, 64), "ffn.linear2.bias": (width,)}
    shapes |= {f"encoder.layers.{number}.{name}": shape for number in range(2) for name, shape in layer.items()}
    return {f"transformer.{name}": torch.randn(shape, generator=generator) for name, shape in shapes.items()}


def test_convert_maps_letters_and_labels(command, tmp_path):
    weights = catt_checkpoint()
    torch.save(weights, tmp_path / "catt.pt")
    assert command("convert", tmp_path / "catt.pt", "--output", tmp_path / "catt").status == 0
    model = AutoModel.from_pretrained(tmp_path / "catt")
    tokens, labels = weights["transformer.encoder.emb.tok_emb.weight"], weights["transformer.decoder.bias"]
    assert torch.equal(model.text_encoder.tokens.weight[script.LETTER_ID["ش"]], tokens[4])
    assert torch.equal(model.text_encoder.tokens.weight[script.LETTER_ID["ئ"]], tokens[39])
    assert model.classifier.bias[script.SUKUN_ID] == labels[15]
    assert len(model.text_encoder.layers) == 2


@pytest.mark.parametrize(
    ("content", "message"), [({"weights": range(3)}, "plain weights"), ({"a": torch.ones(1)}, "CATT")]
)
def test_convert_refuses_other_files(command, tmp_path, content, message):
    torch.save(content, tmp_path / "other.pt")
    outcome = command("convert", tmp_path / "other.pt", "--output", tmp_path / "catt")
    assert outcome.status == 1
    assert message in outcome.err
