from itertools import groupby, product

import numpy as np
import pytest

from warraq.recognition.metric import recognition_errors
from warraq.recognition.text import build_tokenizer, encode, normalize
from warraq_core.recognition.decoding import Alphabet, beam_search, decode
from warraq_core.recognition.ngram import FILE_NAME, CharacterNgram

ALPHABET = Alphabet([" ", "a", "b", ""], blank=3)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Wa\u0301 ngɛ\u0301, NÁ!", "wá ngɛ\u0301 ná"),
        ("ng’ombe 'a ta' ʻokina", "ng'ombe 'a ta' ʻokina"),
        ("he said ‘go’ and “stop”", "he said go and stop"),
        ("a|b ǀxam", "a b ǀxam"),
        ("नमस्ते, दुनिया।", "नमस्ते दुनिया"),
        ("ma˥˩ ka:n: 007", "ma˥˩ ka:n 007"),
        ("كَتَـبَ ﻻ؟", "كتب لا"),
        ("می\u200cروم\u200f", "می\u200cروم"),
    ],
)
def test_normalisation_is_safe_for_any_script(typed, expected):
    assert normalize(typed) == expected == normalize(expected)


def test_arabic_marks_can_be_kept():
    assert normalize("كَتَبَ.", keep_arabic_marks=True) == "كَتَبَ"


def test_the_tokenizer_has_no_tokens_beyond_its_alphabet():
    tokenizer = build_tokenizer("ab")
    assert len(tokenizer) == 5
    assert encode("a z bz", tokenizer.get_vocab()) == [1, 0, 2]


def test_doubled_letters_survive_with_times_and_confidence():
    probabilities = np.eye(4)[[1, 1, 3, 1, 0, 3, 2, 2, 3]] * 0.8 + 0.05
    words = decode(probabilities, ALPHABET, 0.5)
    assert [(word.text, word.start, word.end) for word in words] == [("aa", 0, 2), ("b", 3, 4)]
    assert words[0].confidence == pytest.approx(0.85**2)


def test_the_ngram_model_is_a_distribution_and_survives_saving(tmp_path):
    model = CharacterNgram.count([[1, 2, 1, 0, 2], [1, 2, 2]], size=4, delimiter=0, order=3)
    model.save(tmp_path)
    loaded = CharacterNgram.load(tmp_path / FILE_NAME)
    for context in range(16):
        assert model.probabilities(context).sum() == pytest.approx(1)
        np.testing.assert_array_equal(loaded.probabilities(context), model.probabilities(context))
    assert model.probabilities(model.extend(model.start(0), 1)).argmax() == 2


@pytest.mark.parametrize("seed", range(4))
def test_beam_search_finds_what_trying_every_path_finds(seed):
    probabilities = np.random.default_rng(seed).dirichlet(np.ones(4) * 2, 6)
    ngram = CharacterNgram.count([[1, 2, 0, 1, 1], [2, 1]], size=4, delimiter=0, order=3)
    sounds = {}
    for path in product(range(4), repeat=6):
        tokens = tuple(token for token, _ in groupby(path) if token != 3)
        sounds[tokens] = sounds.get(tokens, 0) + probabilities[range(6), path].prod()

    def score(tokens):
        context, total = ngram.start(0), np.log(sounds[tokens]) + ngram.bonus * len(tokens)
        for token in (*tokens, 0):
            total += ngram.weight * np.log(ngram.probabilities(context)[token])
            context = ngram.extend(context, token)
        return total

    assert tuple(token for token, _ in beam_search(probabilities, ALPHABET, ngram, width=500)) == max(sounds, key=score)


def test_tones_count_and_punctuation_does_not():
    assert recognition_errors(["Ná wa."], ["ná wá"]) == pytest.approx({"wer": 50, "cer": 20})
