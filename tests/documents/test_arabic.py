"""The diacritizer's side of documents and languages, with a model that puts a fatha wherever it may."""

import lzma
import re

import numpy as np
import pytest

from warraq_core.diacritization import script
from warraq_core.diacritization.marking import mark_texts
from warraq_core.languages.arabic_script import other_languages


def mark(text, seen=None):
    def score(readings):
        if seen is not None:
            seen.extend((each.spell(each.marks), int(each.ends_line.sum())) for each in readings)
        return [np.eye(len(script.MARKS))[np.full(len(each.ids), script.MARK_ID[script.FATHA])] for each in readings]

    return mark_texts([text], score, "all", None, True)[0]


def test_a_word_is_read_across_tags_and_a_sentence_across_cues():
    text = "1\n00:00:01,000 --> 00:00:02,000\nكتب\nب<b>ال</b>قلم\n\n2\n00:00:02,000 --> 00:00:03,000\nدرسه\n"
    result = mark(text, seen := [])
    assert seen == [(["كتب", "بالقلم", "درسه"], 1)]
    assert "بَ<b>الَ</b>قَلَمَ\n" in result["text"]
    assert [text[slice(*word["span"])] for word in result["words"]] == ["كتب", "ب<b>ال</b>قلم", "درسه"]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("یہ ٹھیک ہے", "ur"),
        ("حال شما چطور است؟", "fa"),
        ("من اين كتاب را خواندم", "fa"),
        ("نميدانم", "fa"),
        ("زه ښه یم", "ps"),
        ("ئەمڕۆ هەوا خۆشە", "ckb"),
        ("بۈگۈن ھاۋا ياخشى", "ug"),
    ],
)
def test_other_languages_are_left_alone_and_named(text, language, caplog):
    assert mark(text) == {"text": text, "words": [], "unknown_languages": [language]}
    assert len(caplog.messages) == 1


@pytest.mark.parametrize(
    "text",
    [
        "كتب",
        "زار چارلز لندن",
        "قرأت ديوان پروین اعتصامی في المكتبة",
        "زارني صديقي ٹیپو",
        "یکتب الطالب درسه فی البیت",
        "انا مش عارف اروح فين",
        "اين ذهب سامي",
    ],
)
def test_arabic_with_a_name_a_dialect_or_a_persian_keyboard_is_vowelled(text):
    result = mark(text)
    assert "unknown_languages" not in result
    assert len(result["words"]) == len(text.split())


def test_only_the_foreign_sentence_of_a_text_is_left():
    result = mark("قال لي. این کتاب خیلی خوب است. ثم خرج")
    assert result["text"] == "قَالَ لَيَ. این کتاب خیلی خوب است. ثَمَ خَرَجَ"


@pytest.mark.parametrize("language", ["ar", "arz", "fa", "ur", "ps", "ckb", "ug"])
def test_real_sentences_are_told_apart(data, language):
    with lzma.open(data / f"punctuation/multilingual/train/{language}.txt.xz", "rt", encoding="utf-8") as file:
        sentences = [each for each in re.split(r"[.!?؟۔\n]", file.read(60_000)) if re.search("[ء-ي]", each)]
    share = np.mean([bool(other_languages(sentence)) for sentence in sentences])
    assert share < 0.005 if language in ("ar", "arz") else share > 0.97
