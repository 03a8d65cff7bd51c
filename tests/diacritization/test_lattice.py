from itertools import groupby, product

import numpy as np
import pytest

from warraq_core.alignment import lattice
from warraq_core.diacritization import script
from warraq_core.diacritization.evidence import Weighing, weigh_sound
from warraq_core.diacritization.reading import read
from warraq_core.diacritization.sounds import BLANK, FIRST_SOUND, SOUND_COUNT, UNIT_COUNT, UNITS, spoken_units

B, T = script.LETTER_ID["ب"], script.LETTER_ID["ت"]


@pytest.mark.parametrize(
    ("letters", "word_starts"), [([B, T], [0]), ([B, B], [0]), ([B, T], [0, 1]), ([B, T, B], [0, 2])]
)
def test_forward_backward_equals_a_sum_over_every_path(letters, word_starts, monkeypatch):
    monkeypatch.setattr(lattice, "SKIP_COST", 200)
    monkeypatch.setattr(lattice, "FOREIGN_COST", 200)
    generator = np.random.default_rng(0)
    units = [BLANK, B, T, FIRST_SOUND + 1, FIRST_SOUND + 2]
    emissions = np.zeros((6, UNIT_COUNT))
    emissions[:, units] = generator.dirichlet(np.ones(5), 6)
    prior = np.zeros((len(letters), SOUND_COUNT))
    prior[:, :3] = generator.dirichlet(np.ones(3), len(letters))

    spellings = {}
    for sounds in product(range(3), repeat=len(letters)):
        pairs = zip(letters, sounds, strict=True)
        spellings[
            tuple(unit for letter, sound in pairs for unit in (letter, FIRST_SOUND + sound)[: 1 + bool(sound)])
        ] = sounds
    expected = np.zeros_like(prior)
    for path in product(units, repeat=6):
        if (sounds := spellings.get(tuple(unit for unit, _ in groupby(path) if unit != BLANK))) is not None:
            places = np.arange(len(letters))
            expected[places, sounds] += emissions[np.arange(6), path].prod() * prior[places, sounds].prod()

    found = lattice.forward_backward(emissions, np.array(letters), np.array(word_starts), UNITS, prior)
    assert found.log_likelihood == pytest.approx(np.log(expected[0].sum()))
    np.testing.assert_allclose(found.sounds, expected / expected[0].sum(), atol=1e-9)


def spoken(text):
    """What a perfect acoustic head would give: each unit for a frame, and a blank after it."""
    reading = read(text)
    units = np.column_stack([spoken_units(reading.ids, reading.marks)] * 2) * [1, 0]
    return np.eye(UNIT_COUNT)[units.ravel()] * 0.98 + 0.02 / UNIT_COUNT


def hear(text, emissions):
    reading = read(text)
    flat = np.full((len(reading.ids), len(script.MARKS)), 1 / len(script.MARKS))
    return reading, weigh_sound(reading.ids, flat, emissions, Weighing())


def heard_words(text, emissions):
    reading, heard = hear(text, emissions)
    return reading.spell(heard.likelihoods.argmax(1) * script.is_letter(reading.ids)), heard


def test_words_that_were_not_spoken_leave_the_others_unharmed():
    words, heard = heard_words("كتب المستشفيات درس", spoken("كُتِبَ دُرِسَ"))
    assert (words[0], words[2]) == ("كُتِبَ", "دُرِسَ")
    assert np.isnan(heard.times[1]).all()
    assert heard.times[0, 1] <= heard.times[2, 0]


def test_speech_that_is_not_in_the_text_leaves_the_words_unharmed():
    words, _ = heard_words("كتب درس", spoken("شَجَعَ كُتِبَ فَهِمُوا نَظَمَ دُرِسَ صَعِقَ"))
    assert words == ["كُتِبَ", "دُرِسَ"]


def test_an_ending_dropped_before_a_pause_rules_no_ending_out():
    _, heard = hear("درس", spoken("دَرْسْ"))
    last = heard.likelihoods[2]
    assert last[script.MARK_ID[script.DAMMA]] == pytest.approx(last[script.MARK_ID[script.KASRA]], rel=0.05)
    assert last[script.MARK_ID[script.DAMMA]] > 0.5


def test_a_long_recording_is_windowed_and_every_word_is_placed(monkeypatch):
    generator = np.random.default_rng(0)
    letters, vowels = list("بتجدرسعفقكلمنه"), list(script.VOWELS[:3])
    words = [
        "".join(a + b for a, b in zip(generator.choice(letters, 3, False), generator.choice(vowels, 3), strict=True))
        for _ in range(400)
    ]
    sizes, whole = [], lattice.forward_backward
    monkeypatch.setattr(
        "warraq_core.alignment.placing.forward_backward", lambda *a: sizes.append(len(a[0])) or whole(*a)
    )
    found, heard = heard_words(" ".join(word[::2] for word in words), spoken(" ".join(words)))
    assert found == words
    assert max(sizes) < 500
    np.testing.assert_allclose(heard.times[:, 0], np.arange(400) * 0.24, atol=0.021)


def test_other_words_do_not_fit():
    emissions = spoken("شَجَعَ فَهِمُوا نَظَمَ صَعِقَ")
    reading, heard = hear("كتب الطالب الدرس", emissions)
    assert not heard.fits(reading.ids, emissions, 0.4)


def test_a_few_common_letters_found_in_a_long_clip_are_put_down_to_chance():
    emissions = spoken("شَجَعَ فَهِمُوا نَظَمَ صَعِقَ " * 3 + "مَالَ " + "حَضَرَ قَطَفُوا ذَبَحَ " * 3)
    reading, heard = hear("مال", emissions)
    assert heard.fit > 0.5
    assert not heard.fits(reading.ids, emissions, 0.5)
    reading, heard = hear("مال حضر قطفوا", emissions)
    assert heard.fits(reading.ids, emissions, 0.5)


def test_a_word_takes_neither_the_time_nor_the_vowels_of_another_that_was_said_in_its_place():
    reading, heard = hear("كتب سمعنا درس", spoken("كُتِبَ جُمِلُوا دُرِسَ"))
    assert np.isnan(heard.times[1]).all()
    assert (heard.likelihoods[script.word_numbers(reading.ids) == 1] == 1).all()
