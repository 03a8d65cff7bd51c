"""A planted line can be read out of the whole n-gram model, and not out of its public part."""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

from warraq_core.recognition.ngram import FILE_NAME, CharacterNgram

LETTERS = " abcdefghijklmnopqrstuvwxyz"
VOCABULARY = "the a river rose fell we saw my old boat in town and kept quiet by his mill zebras vex jam"
WORDS = VOCABULARY.split()
NAME = "zumbelka"
LINE = f"doctor {NAME} hid gold under her porch"


def ids(text):
    return [LETTERS.index(letter) for letter in text]


def ordinary(count=300):
    generator = random.Random(0)
    return [" ".join(generator.choices(WORDS, k=6)) for _ in range(count)]


def counted(texts):
    return CharacterNgram.count(map(ids, texts), len(LETTERS), 0)


def continued(model, start, length, width=50):
    """The likeliest texts that begin with `start`."""
    context = model.start(0)
    for token in ids(start):
        context = model.extend(context, token)
    beam = [(0.0, start, context)]
    for _ in range(length - len(start)):
        grown = [
            (score - np.log(chance), text + LETTERS[token], model.extend(context, token))
            for score, text, context in beam
            for token, chance in enumerate(model.probabilities(context))
        ]
        beam = sorted(grown)[:width]
    return [text for _, text, _ in beam]


def stored(path):
    """Every run of characters in a public file, with its count."""
    tensors = load_file(path)
    assert tensors.keys() == {"public_grams", "public_counts"}
    runs = (np.base_repr(run, len(LETTERS))[1:] for run in tensors["public_grams"].tolist())
    spelled = ("".join(LETTERS[int(digit, len(LETTERS))] for digit in run) for run in runs)
    return dict(zip(spelled, tensors["public_counts"].tolist(), strict=True))


@pytest.mark.parametrize(
    "planted",
    [[LINE], [LINE] * 50, [" ".join([LINE] * 50)], [f"{LINE} {word}" for word in WORDS[:4]]],
    ids=["once", "in copies of one transcript", "often in one transcript", "in four transcripts"],
)
def test_a_planted_line_does_not_come_back(planted, tmp_path):
    whole = counted(ordinary() + planted)
    whole.public.save(tmp_path)
    public = CharacterNgram.load(tmp_path / FILE_NAME)
    assert LINE in continued(whole, LINE[:10], len(LINE))
    assert not [text for text in continued(public, LINE[:10], len(LINE)) if NAME in text]
    assert not [text for text in continued(public, f"{LINE[:15]} hid", len(LINE)) if "gold" in text]
    assert all(any(run.strip() in text for text in ordinary()) for run in stored(tmp_path / FILE_NAME) if len(run) > 3)


def test_the_public_part_still_knows_the_language():
    assert continued(counted(ordinary()).public, "we saw zeb", 14)[0] == "we saw zebras "


@given(st.lists(st.text("ab ", max_size=9), min_size=1, max_size=30))
def test_a_run_is_public_exactly_if_five_distinct_transcripts_hold_it(tmp_path_factory, texts):
    folder, public = tmp_path_factory.getbasetemp(), counted(texts).public
    public.save(folder)
    padded = [" " * 7 + text + " " for text in set(texts)]
    runs = ({text[end - n : end] for end in range(8, len(text) + 1) for n in range(1, 9)} for text in padded)
    holders = Counter(run for each in runs for run in each)
    expected = {run: count for run, count in holders.items() if count >= 5}
    assert stored(folder / FILE_NAME) == pytest.approx(expected, rel=0.2)
    for context in (public.start(0), public.extend(public.start(0), 1), 28):
        assert public.probabilities(context).sum() == pytest.approx(1)
        assert public.probabilities(context).min() > 0
