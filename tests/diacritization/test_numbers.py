"""Numbers as words. The examples and their marks are model-labelled, from the rules of the grammar."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from warraq_core.diacritization.numbers import numerals
from warraq_core.diacritization.numbers.inflection import ACCUSATIVE, GENITIVE, NOMINATIVE, Case, Noun
from warraq_core.diacritization.numbers.nouns import is_feminine
from warraq_core.diacritization.reading import strip_marks

BOOK, HOUR = Noun("كِتَاب", "كُتُب"), Noun("سَاعَة", "سَاعَات", feminine=True)


def said(words):
    """In one order of shadda and vowel."""
    return unicodedata.normalize("NFC", words if isinstance(words, str) else " ".join(words))


@pytest.mark.parametrize(
    ("number", "noun", "nominative", "accusative", "genitive"),
    [
        (1, BOOK, "كِتَابٌ وَاحِدٌ", "كِتَابًا وَاحِدًا", "كِتَابٍ وَاحِدٍ"),
        (1, HOUR, "سَاعَةٌ وَاحِدَةٌ", "سَاعَةً وَاحِدَةً", "سَاعَةٍ وَاحِدَةٍ"),
        (2, BOOK, "كِتَابَانِ", "كِتَابَيْنِ", "كِتَابَيْنِ"),
        (2, HOUR, "سَاعَتَانِ", "سَاعَتَيْنِ", "سَاعَتَيْنِ"),
        (3, BOOK, "ثَلَاثَةُ كُتُبٍ", "ثَلَاثَةَ كُتُبٍ", "ثَلَاثَةِ كُتُبٍ"),
        (3, HOUR, "ثَلَاثُ سَاعَاتٍ", "ثَلَاثَ سَاعَاتٍ", "ثَلَاثِ سَاعَاتٍ"),
        (8, HOUR, "ثَمَانِي سَاعَاتٍ", "ثَمَانِيَ سَاعَاتٍ", "ثَمَانِي سَاعَاتٍ"),
        (10, BOOK, "عَشَرَةُ كُتُبٍ", "عَشَرَةَ كُتُبٍ", "عَشَرَةِ كُتُبٍ"),
        (10, HOUR, "عَشْرُ سَاعَاتٍ", "عَشْرَ سَاعَاتٍ", "عَشْرِ سَاعَاتٍ"),
        (11, BOOK, *["أَحَدَ عَشَرَ كِتَابًا"] * 3),
        (11, HOUR, *["إِحْدَى عَشْرَةَ سَاعَةً"] * 3),
        (12, BOOK, "اثْنَا عَشَرَ كِتَابًا", *["اثْنَيْ عَشَرَ كِتَابًا"] * 2),
        (12, HOUR, "اثْنَتَا عَشْرَةَ سَاعَةً", *["اثْنَتَيْ عَشْرَةَ سَاعَةً"] * 2),
        (16, BOOK, *["سِتَّةَ عَشَرَ كِتَابًا"] * 3),
        (18, HOUR, *["ثَمَانِيَ عَشْرَةَ سَاعَةً"] * 3),
        (20, HOUR, "عِشْرُونَ سَاعَةً", *["عِشْرِينَ سَاعَةً"] * 2),
        (21, HOUR, "إِحْدَى وَعِشْرُونَ سَاعَةً", *["إِحْدَى وَعِشْرِينَ سَاعَةً"] * 2),
        (32, BOOK, "اثْنَانِ وَثَلَاثُونَ كِتَابًا", *["اثْنَيْنِ وَثَلَاثِينَ كِتَابًا"] * 2),
        (48, HOUR, "ثَمَانٍ وَأَرْبَعُونَ سَاعَةً", "ثَمَانِيًا وَأَرْبَعِينَ سَاعَةً", "ثَمَانٍ وَأَرْبَعِينَ سَاعَةً"),
        (100, BOOK, "مِئَةُ كِتَابٍ", "مِئَةَ كِتَابٍ", "مِئَةِ كِتَابٍ"),
        (101, HOUR, "مِئَةُ سَاعَةٍ وَسَاعَةٌ", "مِئَةَ سَاعَةٍ وَسَاعَةً", "مِئَةِ سَاعَةٍ وَسَاعَةٍ"),
        (105, BOOK, "مِئَةٌ وَخَمْسَةُ كُتُبٍ", "مِئَةً وَخَمْسَةَ كُتُبٍ", "مِئَةٍ وَخَمْسَةِ كُتُبٍ"),
        (200, BOOK, "مِئَتَا كِتَابٍ", *["مِئَتَيْ كِتَابٍ"] * 2),
        (300, HOUR, "ثَلَاثُمِئَةِ سَاعَةٍ", "ثَلَاثَمِئَةِ سَاعَةٍ", "ثَلَاثِمِئَةِ سَاعَةٍ"),
        (2000, BOOK, "أَلْفَا كِتَابٍ", *["أَلْفَيْ كِتَابٍ"] * 2),
        (4000, HOUR, "أَرْبَعَةُ آلَافِ سَاعَةٍ", "أَرْبَعَةَ آلَافِ سَاعَةٍ", "أَرْبَعَةِ آلَافِ سَاعَةٍ"),
        (11_000, HOUR, *["أَحَدَ عَشَرَ أَلْفَ سَاعَةٍ"] * 3),
        (20_020, BOOK, "عِشْرُونَ أَلْفًا وَعِشْرُونَ كِتَابًا", *["عِشْرِينَ أَلْفًا وَعِشْرِينَ كِتَابًا"] * 2),
        (5_000_000, BOOK, "خَمْسَةُ مَلَايِينِ كِتَابٍ", "خَمْسَةَ مَلَايِينِ كِتَابٍ", "خَمْسَةِ مَلَايِينِ كِتَابٍ"),
    ],
)
def test_a_number_and_its_noun_in_each_case(number, noun, nominative, accusative, genitive):
    expected = [said(each) for each in (nominative, accusative, genitive)]
    assert [said(numerals.counted(number, noun, case)) for case in Case] == expected


@pytest.mark.parametrize(
    ("number", "case", "masculine", "feminine"),
    [
        (1, NOMINATIVE, "الْأَوَّلُ", "الْأُولَى"),
        (2, GENITIVE, "الثَّانِي", "الثَّانِيَةِ"),
        (2, ACCUSATIVE, "الثَّانِيَ", "الثَّانِيَةَ"),
        (10, GENITIVE, "الْعَاشِرِ", "الْعَاشِرَةِ"),
        (11, NOMINATIVE, "الْحَادِيَ عَشَرَ", "الْحَادِيَةَ عَشْرَةَ"),
        (20, GENITIVE, "الْعِشْرِينَ", "الْعِشْرِينَ"),
        (21, NOMINATIVE, "الْحَادِي وَالْعِشْرُونَ", "الْحَادِيَةُ وَالْعِشْرُونَ"),
        (103, ACCUSATIVE, "الثَّالِثَ بَعْدَ الْمِئَةِ", "الثَّالِثَةَ بَعْدَ الْمِئَةِ"),
    ],
)
def test_ordinals(number, case, masculine, feminine):
    assert [said(numerals.ordinal(number, case, each)) for each in (False, True)] == [said(masculine), said(feminine)]


@pytest.mark.parametrize(
    ("plurals", "feminine"),
    [
        ("مدن غرف جامعات تفاحات رسائل سنوات اتفاقيات نساء", True),
        ("اجهزة مطارات اجتماعات تعديلات تجاوزات مساجد ايام اصوات", False),
    ],
)
def test_a_plural_has_the_gender_of_its_singular(plurals, feminine):
    assert [word for word in plurals.split() if is_feminine(word, plural=True) != feminine] == []


IN_SENTENCES = {
    "case": [
        ("جاء 3 رجال", "ثَلَاثَةُ رِجَالٍ"),
        ("إن 12 طالبة نجحن", "اثْنَتَيْ عَشْرَةَ طَالِبَةً"),
        ("سافر مع 20 رجلا", "عِشْرِينَ رَجُلًا"),
        ("هناك 30 غرفة", "ثَلَاثُونَ غُرْفَةً"),
        ("باعه بـ5 ريالات", "بِخَمْسَةِ رِيَالَاتٍ"),
        ("غاب لـ12 شهرا", "لِاثْنَيْ عَشَرَ شَهْرًا"),
        ("جاء ٣ رجال و٨ نساء و۱۱ طالبة", "وَثَمَانِي نِسَاءٍ وَإِحْدَى عَشْرَةَ طَالِبَةً"),
        ("يبلغ طول السور الجديد 40 مترا", "أَرْبَعِينَ مِتْرًا"),
        ("قال سعيد (35 عاما) ذلك", "(خَمْسَةٌ وَثَلَاثُونَ عَامًا)"),
        ("ركب طائرة بوينغ 747", "سَبْعِمِئَةٍ وَسَبْعَةٍ وَأَرْبَعِينَ"),
    ],
    "nouns": [
        ("من 2 أطفال", "طِفْلَيْنِ"),
        ("من 3 طالب", "ثَلَاثَةِ طُلَّابٍ"),
        ("من 11 عضوا", "أَحَدَ عَشَرَ عُضْوًا"),
        ("من 12 خطأ", "اثْنَيْ عَشَرَ خَطَأً"),
        ("من 100 نادي", "مِئَةِ نَادٍ"),
        ("من 100 محامي", "مِئَةِ مُحَامٍ"),
        ("من 30 مصريا", "ثَلَاثِينَ مِصْرِيًّا"),
        ("من 6 مساجد", "سِتَّةِ مَسَاجِدَ"),
        ("من 20 جامعات", "عِشْرِينَ مِنَ الْجَامِعَاتِ"),
        ("مع 3 من الطالبات", "ثَلَاثٍ مِنَ"),
        ("في 2 سيارة جديدة", "سَيَّارَتَيْنِ جَدِيدَتَيْنِ"),
        ("مع 15 ألفا آخرين", "خَمْسَةَ عَشَرَ أَلْفًا آخَرِينَ"),
    ],
    "dates and times": [
        ("ولد في 15/3/1990", "الْخَامِسَ عَشَرَ مِنْ مَارِسَ عَامَ أَلْفٍ وَتِسْعِمِئَةٍ وَتِسْعِينَ"),
        ("في 2020-01-02", "الثَّانِي مِنْ يَنَايِرَ عَامَ أَلْفَيْنِ وَعِشْرِينَ"),
        ("في ١/٩/١٤٠٠هـ", "الْأَوَّلِ مِنْ رَمَضَانَ عَامَ أَلْفٍ وَأَرْبَعِمِئَةٍ لِلْهِجْرَةِ"),
        ("في 10 ذو الحجة", "الْعَاشِرِ مِنْ ذِي"),
        ("في عام 2003", "أَلْفَيْنِ وَثَلَاثَةٍ"),
        ("في سنة 2003م", "أَلْفَيْنِ وَثَلَاثٍ لِلْمِيلَادِ"),
        ("في الساعة 3:30", "السَّاعَةِ الثَّالِثَةِ وَالنِّصْفِ"),
        ("حتى 20:05", "الثَّامِنَةِ وَخَمْسِ دَقَائِقَ مَسَاءً"),
        ("حتى 1:15 ص", "الْوَاحِدَةِ وَالرُّبْعِ صَبَاحًا"),
    ],
    "money and measures": [
        ("مقابل $25.50", "خَمْسَةٍ وَعِشْرِينَ دُولَارًا وَخَمْسِينَ سِنْتًا"),
        ("مقابل 3 ر.س", "ثَلَاثَةِ رِيَالَاتٍ سُعُودِيَّةٍ"),
        ("مقابل 2.250 د.ك", "دِينَارَيْنِ كُوَيْتِيَّيْنِ وَمِئَتَيْنِ وَخَمْسِينَ فَلْسًا"),
        ("مقابل 4 دولار أمريكي", "أَرْبَعَةِ دُولَارَاتٍ أَمْرِيكِيَّةٍ"),
        ("مقابل ١٫٥ مليون دينار", "مِلْيُونٍ وَخَمْسِمِئَةِ أَلْفِ دِينَارٍ"),
        ("مقابل 1,200 €", "أَلْفٍ وَمِئَتَيْ يُورُو"),
        ("بنسبة ٢٥٪", "خَمْسَةٍ وَعِشْرِينَ فِي الْمِئَةِ"),
        ("بنسبة 3.5%", "ثَلَاثَةٍ فَاصِلَةْ خَمْسَةٍ فِي الْمِئَةِ"),
        ("إلى -5°م", "سَالِبْ خَمْسِ دَرَجَاتٍ مِئَوِيَّةٍ"),
        ("على 200 م2", "مِئَتَيْ مِتْرٍ مُرَبَّعٍ"),
    ],
    "ranks, ranges and the rest": [
        ("في القرن 21", "الْقَرْنِ الْحَادِي وَالْعِشْرِينَ"),
        ("في الذكرى الـ5", "الْخَامِسَةِ"),
        ("بين الدول الـ28", "الدُّوَلِ الثَّمَانِي وَالْعِشْرِينَ"),
        ("من 5-10 سنوات", "خَمْسٍ إِلَى عَشْرِ سَنَوَاتٍ"),
        ("بين 20-30 يوما", "عِشْرِينَ وَثَلَاثِينَ يَوْمًا"),
        ("فاز الفريق 3-1", "ثَلَاثَةً مُقَابِلَ وَاحِدٍ"),
        ("9 - 4 = 5", "تِسْعَةٌ نَاقِصْ أَرْبَعَةٌ يُسَاوِي خَمْسَةً"),
        ("من 3/4 الكعكة", "ثَلَاثَةِ أَرْبَاعِ"),
        ("إلى 2½", "اثْنَيْنِ وَنِصْفٍ"),
        ("اتصل على 050 123 4567", "صِفْرْ خَمْسَةْ صِفْرْ، وَاحِدْ اثْنَانْ ثَلَاثَةْ، أَرْبَعَةْ"),
    ],
}


@pytest.mark.parametrize(("text", "expected"), [row for rows in IN_SENTENCES.values() for row in rows])
def test_numbers_in_sentences(diacritize, text, expected):
    assert said(f" {expected} ") in said(f" {diacritize(text, spell_numbers=True)['text']} ")


@pytest.mark.parametrize(
    "text",
    ["فيروس H1N1 وشبكة 5G", "انظر https://example.com/12", "He has 3 books", "این کتاب ۳ فصل دارد که خوب است", ""],
)
def test_digits_outside_arabic_prose_stay(diacritize, text):
    assert strip_marks(diacritize(text, spell_numbers=True)["text"]) == text


def test_numbers_are_spelled_only_on_request(diacritize):
    assert "3" in diacritize("جاء 3 رجال")["text"]


@pytest.mark.parametrize(("endings", "ending"), [("pausal", "ثَلَاثَةِ أَيَّامْ."), ("none", "ثَلَاثَة أَيَّام.")])
def test_numbers_lose_their_endings_as_other_words_do(diacritize, endings, ending):
    assert said(diacritize("بعد 3 أيام.", spell_numbers=True, endings=endings)["text"]).endswith(said(ending))


def test_each_spelled_word_points_to_its_digits(diacritize):
    text = "في القرن 21 فقط"
    result = diacritize(text, spell_numbers=True, readings=2)
    assert [text[slice(*word["span"])] for word in result["words"]] == ["في", "القرن", "21", "21", "فقط"]
    assert [word["text"] for word in result["words"]] == result["text"].split()
    assert [word["readings"][0]["text"] for word in result["words"]] == result["text"].split()


PIECES = [
    *"0123٥ -/.,:%$+×=()½\n",
    " 12 ",
    "000",
    " و",
    " بـ",
    " الـ",
    " عام ",
    " مليون",
    " كتب",
    " مايو",
    "م",
    " ساعة",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_mixture_of_digits_and_signs_is_read(diacritize, middle):
    text = diacritize(f"قال {middle} ثم سكت", spell_numbers=True)["text"]
    assert strip_marks(text).startswith("قال") and strip_marks(text).endswith("ثم سكت")
    assert text.count("\n") == middle.count("\n")


def test_subtitles_keep_their_numbers_and_times(command, tmp_path):
    head = "1\n00:00:01,000 --> 00:00:02,500\n"
    (tmp_path / "in.srt").write_text(f"{head}<i>بعد 3 أيام</i>\n", encoding="utf-8")
    spelled = command("diacritize", tmp_path / "in.srt", "--spell-numbers").out
    assert strip_marks(spelled) == f"{head}<i>بعد ثلاثة أيام</i>\n"


def test_spelled_numbers_never_replace_their_source(command, tmp_path):
    (path := tmp_path / "in.txt").write_text("بعد 3 أيام", encoding="utf-8")
    assert command("diacritize", path, "--spell-numbers", "--output", path, "--overwrite").status != 0
    assert path.read_text(encoding="utf-8") == "بعد 3 أيام"
