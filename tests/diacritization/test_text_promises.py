"""The text is the user's: marks are only inserted, whatever was typed."""

import re
import unicodedata

import numpy as np
import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline

from warraq import InputError
from warraq_core.diacritization.reading import read, strip_marks
from warraq_core.diacritization.script import first_letters, word_numbers

ARABIC_BLOCKS = st.one_of(
    st.characters(min_codepoint=0x600, max_codepoint=0x6FF), st.characters(min_codepoint=0xFB50, max_codepoint=0xFEFF)
)
COMMON = st.sampled_from("كتبالمدرسةى   \n\r\u064e\u064f\u0651\u0652\u064b\u0640\u200d\u0654ﻻ<>")
ANY_TEXT = st.text(st.one_of(COMMON, COMMON, ARABIC_BLOCKS, st.characters()), max_size=40)
SENTENCE = "ذهب الطالب إلى المدرسة ولا أحد معه"


@pytest.fixture(scope="module")
def erratic():
    """An untrained model, which tries every mark everywhere."""
    return pipeline("diacritization", model=tiny.diacritizer(prefix_tokens=0), precision="full")


def inserted(before, after):
    """Each added character, with the text before it."""
    added, position = [], 0
    for place, character in enumerate(after):
        if position < len(before) and character == before[position]:
            position += 1
        else:
            added.append((after[:place], character))
    assert position == len(before)
    return added


@given(ANY_TEXT)
def test_only_marks_are_inserted_and_typed_vowels_stay(erratic, text):
    output = erratic(text)["text"]
    assert strip_marks(output) == strip_marks(text)
    assert all("\u064b" <= character <= "\u0652" for _, character in inserted(text, output))
    before, after = read(text), read(output)
    vowelled = (before.marks != 0) & (before.marks != 8)
    assert (before.marks[vowelled] == after.marks[vowelled]).all()


@given(ANY_TEXT.map(strip_marks))
def test_no_letter_gets_two_vowels_and_nothing_else_gets_any(erratic, text):
    twice = erratic(erratic(text)["text"])["text"]
    assert not re.search("[\u064b-\u0650\u0652]\u0651?[\u064b-\u0650\u0652]|\u0651\u0651", twice)
    for before, _ in inserted(text, twice):
        assert unicodedata.category(re.sub("[\u064b-\u0652]+$", "", before)[-1]) in ("Lo", "Mn")


@pytest.mark.parametrize(
    "typed",
    [
        "ذهـــب الطـالب إلى المدرسة ولا أحد معه",
        "ﺫﻫﺐ ﺍﻟﻄﺎﻟﺐ ﺇﻟﻰ ﺍﻟﻤﺪﺭﺳﺔ ﻭﻻ ﺃﺣﺪ ﻣﻌﻪ",
        unicodedata.normalize("NFD", SENTENCE),
        "\u200fذهب الط\u200dالب\u200e إلى المدرسة ولا أحد معه\u202c",
        "ذهب <b>الطالب</b> إلى **المدرسة** ولا أحد معه",
        "\ufeff  ذهب   الطالب\tإلى\u00a0المدرسة ولا أحد معه\r\n",
        "ذهب الطالب إلى المدرسة ولا أحد معہ",
        "ذهب الطالب إلى المدرسة\u06da ولا أحد معه",
    ],
)
def test_words_get_the_marks_of_their_plain_spelling(diacritize, typed):
    def words(text):
        result = diacritize(text, return_words=True)
        assert all(word["text"] in result["text"] for word in result["words"])
        reading = read(" ".join(word["text"] for word in result["words"]))
        return reading.spell(reading.marks)

    plain = words(SENTENCE)
    if "ﻻ" in typed:
        plain[4] = plain[4].replace("لَا", "لا")  # there is no room for a mark inside a ligature
    assert words(typed) == plain


@pytest.mark.parametrize(("first", "second"), [("رَبِّ", "رَبِّ"), ("كِتَابًا", "كِتَاباً"), ("كِتَابًا", "كِتَابًًا"), ("یکتب", "يكتب")])
def test_spellings_of_one_word_read_alike(first, second):
    assert read(first).spell(read(first).marks) == read(second).spell(read(second).marks)


def test_a_lone_shadda_gains_a_vowel(diacritize):
    assert diacritize("علّم الرجل ابنه")["text"].startswith("عَل\u0651\u064eمَ")


def test_typed_marks_are_hints_for_the_other_letters(diacritize, data):
    text = (data / "arabic-text/validation/wikinews-2014.txt").read_text(encoding="utf-8")
    expected, bare = read(text), read(strip_marks(text))
    first, words = first_letters(expected.ids), word_numbers(expected.ids)
    plain = read(diacritize(bare.text)["text"]).marks != expected.marks
    # Only a mark that the model would have got wrong tells it anything.
    corrected = first & plain & (expected.marks > 0)
    hinted = read(diacritize(bare.write(expected.marks * corrected))["text"]).marks != expected.marks
    others = np.isin(words, words[corrected]) & ~first
    assert hinted[others].sum() < 0.8 * plain[others].sum()


def test_a_very_long_line_is_marked_to_its_end(diacritize):
    text = f"{SENTENCE} " * 3000
    output = diacritize(text)["text"]
    assert strip_marks(output) == text
    assert all(word != strip_marks(word) for word in output.split())


def test_subtitles_keep_their_times(diacritize):
    cue = "1\r\n00:00:01,000 --> 00:00:02,500\r\n<i>ذهب الطالب</i> ٢٠٢٤ OK 😀\r\n"
    assert diacritize(cue)["text"] == cue.replace("ذهب الطالب", "ذَهَبَ الط\u0651\u064eالِبُ")


@pytest.mark.parametrize(("endings", "last_word"), [("all", "الْبَيْتِ"), ("pausal", "الْبَيْتْ"), ("none", "الْبَيْت")])
def test_endings(diacritize, endings, last_word):
    words = diacritize("جلس الرجل في البيت", endings=endings)["text"].split()
    assert words[-1] == last_word
    assert words[0] == ("جَلَس" if endings == "none" else "جَلَسَ")


def test_a_lexicon_fixes_a_name_also_behind_a_clitic(diacritize, tmp_path):
    (tmp_path / "names.txt").write_text("مِيلَانُو\n", encoding="utf-16")
    assert diacritize("زرت روما وميلانو", lexicon=tmp_path / "names.txt")["text"].endswith("وَمِيلَانُو")
    with pytest.raises(InputError, match="line 1"):
        diacritize("روما", lexicon=["روما"])


def test_a_listed_name_does_not_take_over_an_ordinary_word(diacritize):
    texts = ["مات في عمر الزهور", "وكان علي أن أذهب", "جاء عمر بن الخطاب", "قال الدكتور علي كلمته"]
    words = [read(each["text"]) for each in diacritize(texts, lexicon=["عُمَر", "عَلِيّ"])]
    age, upon, umar, ali = (each.spell(each.marks)[place] for each, place in zip(words, (2, 1, 1, 2), strict=True))
    assert age in ("عُمْرِ", "عُمُرِ")
    assert (upon[:5], umar[:5], ali[:5]) == ("عَلَي", "عُمَر", "عَلِي")


@pytest.mark.parametrize("endings", ["all", "pausal", "none"])
def test_a_second_pass_over_real_text_changes_nothing(diacritize, data, endings):
    text = strip_marks((data / "arabic-text/validation/wikinews-2014.txt").read_text(encoding="utf-8")[:40_000])
    once = diacritize(text, endings=endings)["text"]
    assert diacritize(once, endings=endings)["text"] == once


def test_the_default_writes_one_spelling(diacritize):
    assert diacritize("خرج من البيت إلى السوق")["text"].startswith("خَرَجَ مِنَ الْبَيْتِ إِلَى")


def test_inputs_of_every_shape(diacritize):
    from datasets import Dataset
    from transformers.pipelines.pt_utils import KeyDataset

    texts = [SENTENCE, "", "no Arabic"]
    expected = [diacritize(text) for text in texts]
    assert diacritize(texts) == list(diacritize(iter(texts))) == expected
    assert list(diacritize(KeyDataset(Dataset.from_dict({"text": texts}), "text"))) == expected
    assert diacritize([]) == []
    with pytest.raises(InputError, match="takes a string"):
        diacritize(7)


def test_real_text_comes_back_letter_for_letter(diacritize, data):
    text = strip_marks((data / "arabic-text/test/fadel.txt").read_text(encoding="utf-8"))
    assert strip_marks(diacritize(text)["text"]) == text
