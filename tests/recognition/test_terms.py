"""A vocabulary tips doubtful sound towards its terms, and leaves clear sound alone."""

import re
import string

import numpy as np
import pytest

from warraq_core.documents.words import joined
from warraq_core.recognition.decoding import Alphabet, decode
from warraq_core.recognition.ngram import CharacterNgram
from warraq_core.recognition.terms import Terms
from warraq_core.transcription.punctuating import Punctuating, PunctuatorChoice

LETTERS = [" ", *string.ascii_lowercase, "'", "é", *"東京都今日は", ""]
SENTENCES = ["we saw the car", "the work was hard", "we like the view"]
NGRAM = CharacterNgram.count([list(map(LETTERS.index, each)) for each in SENTENCES], len(LETTERS), 0, order=3)


def heard(text, terms, ngram=None, letters=LETTERS, doubt=0.25):
    """`[ab]` is an a that might be a b, and `_` is the blank."""
    rows = []
    for sounds in re.findall(r"\[..\]|.", text):
        row = np.full(len(letters), 1e-5)
        for letter, share in zip(sounds.strip("[]"), (1 - doubt, doubt), strict=False):
            row[letters.index(letter.replace("_", ""))] = share
        rows += [row / row.sum(), np.eye(len(letters))[-1]]
    return decode(np.array(rows), Alphabet(letters, len(letters) - 1), 0.02, ngram, Terms(terms, letters))


@pytest.mark.parametrize("ngram", [None, NGRAM], ids=["alone", "with an n-gram model"])
@pytest.mark.parametrize(
    ("text", "terms", "expected"),
    [
        ("we saw war[_r]a[kq]", ["Warraq"], "we saw Warraq"),
        ("kuber[ _]netes was hard", ["Kubernetes"], "Kubernetes was hard"),
        ("we like new y[eo]rk times", ["New York", "New York Times"], "we like New York Times"),
        ("we like new y[eo]rk time", ["New York", "New York Times"], "we like New York time"),
        ("jean luc saw o'neil", ["Jean-Luc", "O’Neil"], "Jean-Luc saw O’Neil"),
        ("munoz saw jose", ["Muñoz", "José"], "Muñoz saw jose"),
        ("今日は東[都京]", ["東京"], "今日は東京"),
        ("we saw the car", ["Carl", "Theo", "Warraq", "he", "ca"], "we saw the car"),
        ("the wor[kq] was hard", ["Worqshop"], "the work was hard"),
    ],
)
def test_terms_are_favoured_and_written_as_listed(text, terms, expected, ngram):
    words = heard(text, terms, ngram)
    assert joined(words) == expected
    assert all(word.start < word.end and 0 < word.confidence <= 1 for word in words)


def test_clear_sound_is_not_overruled():
    assert joined(heard("an[dn] so", ["Ann"], doubt=0.05)) == "and so"
    assert joined(heard("[ck]onstan[tc]e", ["Konstance"], doubt=0.02)) == "constante"
    assert heard("[_a][_n][_a]", ["Ana"], doubt=0.1) == []


def test_a_long_list_crowds_nothing_out():
    random = np.random.default_rng(0)
    terms = ["".join(random.choice(list("abehirst"), 9)) for _ in range(3000)]
    assert joined(heard("[ta][hb][ei][rs][ea] [ia][st] [hb][ae][ir][rs] zed", [*terms, "Zed"])) == "there is hair Zed"


def test_a_term_that_cannot_be_spelled_is_named(caplog):
    assert joined(heard("c is", ["C++", "B52", "Москва"])) == "c is"
    assert "cannot spell 3 of the vocabulary: C++, B52, Москва" in caplog.text


def test_terms_keep_their_case_when_a_models_capitals_are_recased(punctuate):
    words = heard("WE RUN KUBECTL FOR NASA EVERY DAY", ["kubectl", "NASA"], letters=[*map(str.upper, LETTERS)])
    stage = Punctuating(PunctuatorChoice(lambda: punctuate.stage, True))
    assert joined(stage.feed(words, "en") + stage.close()) == "We run kubectl for NASA every day."
