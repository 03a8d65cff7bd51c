from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers

from warraq.export import int8
from warraq.export.engine import Engine
from warraq.export.stand_ins import exportable_copy
from warraq.recognition.ctc_export import _Probabilities
from warraq.training.feature_cache import cached_features
from warraq_core.runtime.cache import cache_folder
from warraq_core.runtime.files import write_text

ROWS = np.random.default_rng(0).normal(size=(6, 400)).astype(np.float32)


def layer(seed):
    torch.manual_seed(seed)
    return torch.nn.Sequential(torch.nn.Linear(400, 300))


def test_int8_is_close_and_does_not_depend_on_the_batch():
    fast, rows = Engine(layer(0)), ROWS * np.array([[1000], [1], [1], [1], [1], [1]], dtype=np.float32)
    together, plain = fast(rows)[0], Engine(layer(0), "full")(rows)[0]
    assert 0 < np.linalg.norm(together[1:] - plain[1:]) < 0.02 * np.linalg.norm(plain[1:])
    np.testing.assert_allclose(fast(rows[1:2])[0], together[1:2], atol=1e-6)


def test_no_two_neighbouring_products_overflow_on_a_cpu_without_vnni(monkeypatch):
    monkeypatch.setattr(int8, "ADDS_IN_PAIRS", True)
    levels = int8.Int8Linear(torch.from_numpy(ROWS), None).levels.int()
    assert 255 * (levels[::2] + levels[1::2]).abs().max() < 2**15
    assert levels.abs().max() > 64


@pytest.mark.parametrize("width", [400, 401])
def test_the_largest_products_are_summed_exactly(width):
    wide = torch.nn.Sequential(torch.nn.Linear(width, 300, bias=False))
    rotation = exportable_copy(wide, True)[0].rotation
    # Every level is at its highest once they are rotated.
    row = rotation.sum(0).repeat(width // len(rotation))
    wide[0].weight.data = row.repeat(300, 1)
    np.testing.assert_allclose(Engine(wide)(row.repeat(6, 1).numpy())[0], width, rtol=0.01)


def test_an_export_is_made_once_and_never_serves_other_weights(tmp_path, monkeypatch):
    monkeypatch.setenv("WARRAQ_CACHE", str(tmp_path))
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda engine: engine(ROWS)[0], [Engine(layer(1)), Engine(layer(1))])
    assert np.array_equal(first, second)
    assert not np.allclose(Engine(layer(2))(ROWS)[0], first)
    assert len(list(cache_folder("engines").glob("*/weights.bin"))) == 2
    assert len(list(cache_folder("engines").glob("*/graph.onnx"))) == 3  # they share one trace


def test_the_exported_attention_is_the_stock_one_at_any_length(encoder):
    model = transformers.Wav2Vec2BertForCTC.from_pretrained(encoder, vocab_size=5)
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    fast, plain = Engine(_Probabilities(model)), Engine(_Probabilities(model), "full")
    for frames in (9, 150):
        features = np.random.default_rng(0).normal(size=(1, frames, 160)).astype(np.float32)
        np.testing.assert_allclose(fast(features)[0], plain(features)[0], atol=1e-5)


def test_features_are_filed_under_their_sound_and_their_recipe():
    def cached(samples, recipe, value):
        return np.load(cached_features("encoder", samples, recipe, lambda: np.array([value]))).item()

    assert [cached(ROWS, "a", 1), cached(ROWS, "a", 2), cached(ROWS, "b", 3), cached(-ROWS, "a", 4)] == [1, 1, 3, 4]
    path = cached_features("encoder", ROWS, "a", lambda: None)
    path.write_bytes(path.read_bytes().replace(np.float16(1).tobytes(), bytes(2)))
    assert cached(ROWS, "a", 5) == 5


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_text(tmp_path / "a.txt", "old")
    with pytest.raises(UnicodeError):
        write_text(tmp_path / "a.txt", "new\ud800")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.txt", "old")]
