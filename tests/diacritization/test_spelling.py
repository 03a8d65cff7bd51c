"""The one spelling and the language's rules, with made-up probabilities in place of a model."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warraq_core.diacritization import rules, script
from warraq_core.diacritization.choice import Chooser
from warraq_core.diacritization.convention import respell
from warraq_core.diacritization.lexicon import parse_lexicon
from warraq_core.diacritization.marking import mark_texts
from warraq_core.diacritization.reading import read, strip_marks
from warraq_core.diacritization.search import best_readings

CLASSES = len(script.MARKS)


def plain(text):
    """The order of shadda and vowel does not matter."""
    return read(text).spell(read(text).marks)


def believing(readings):
    """A model that gives each reading of the text this probability, a letter at a time."""
    return sum(share * np.eye(CLASSES)[read(text).marks] for text, share in readings.items()) + 1e-5


def decode(beliefs, typed=None, lexicon=(), **options):
    text = typed or strip_marks(next(iter(beliefs)))
    options = {"endings": "all", "return_words": False, "follows_rules": True} | options
    return mark_texts([text], lambda each: [believing(beliefs)] * len(each), lexicon=parse_lexicon(lexicon), **options)[
        0
    ]


LINKED = [
    ("مِنْ الْبَيْتِ", "مِنَ الْبَيْتِ"),
    ("وَمِنْ الَّذِي", "وَمِنَ الَّذِي"),
    ('مِنْ "الشَّمْسِ"', 'مِنَ "الشَّمْسِ"'),
    ("مِنْ ابْنِهِ", "مِنِ ابْنِهِ"),
    ("مَنْ الطَّارِقُ", "مَنِ الطَّارِقُ"),
    ("قَالَتْ امْرَأَةٌ", "قَالَتِ امْرَأَةٌ"),
    ("قَدْ اسْتَمَعَ", "قَدِ اسْتَمَعَ"),
    ("أَوْ انْقَطَعَ", "أَوِ انْقَطَعَ"),
    ("أَنْ اخْرُجْ", "أَنِ اخْرُجْ"),
    ("لَمْ يَكْتُبْ الدَّرْسَ", "لَمْ يَكْتُبِ الدَّرْسَ"),
    ("لَمْ يَحْكُمْ الْقَاضِي", "لَمْ يَحْكُمِ الْقَاضِي"),
    ("عَلَيْكُمْ السَّلَامُ", "عَلَيْكُمُ السَّلَامُ"),
    ("بِهِمْ الْأَرْضُ", "بِهِمُ الْأَرْضُ"),
    ("دَعَوْا اللَّهَ", "دَعَوُا اللَّهَ"),
    ("يَدَيْ الْمَلِكِ", "يَدَيِ الْمَلِكِ"),
    ("الْاتِّحَادُ", "الِاتِّحَادُ"),
    ("إلَى فِيْ", "إِلَى فِي"),
]
UNLINKED = ["مِنْ، الْبَيْتِ", "مِنْ 5 الْبُيُوتِ", "مِنْ BBC الْعَرَبِيَّةِ", "مِنْ\nالْبَيْتِ", "مِنْ اهَمِّ", "عَنْ احْمَدَ"]
UNLINKED += ["جُورْجْ الْخَامِسُ", "هِتْلَرْ الَّذِي", "مِنْ أَلْفٍ"]


@pytest.mark.parametrize(("given", "expected"), [*LINKED, *zip(UNLINKED, UNLINKED, strict=True)])
def test_output_and_training_text_have_one_spelling(given, expected):
    assert plain(respell(given)) == plain(decode({given: 0.9, expected: 0.01})["text"]) == plain(expected)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("وَبِالقَلَمِ لِلكِتَابِ", "وَبِالْقَلَمِ لِلْكِتَابِ"),
        ("الْشَّمْسُ", "الشَّمْسُ"),
        ("اللهُ الّذِي", "اللَّهُ الَّذِي"),
        ("كِتَاباً اِسْمُهُ", "كِتَابًا اسْمُهُ"),
        ("إلى القلم", "إلى القلم"),
    ],
)
def test_text_is_respelled(given, expected):
    assert plain(respell(given)) == plain(expected)


def test_a_typed_sukun_gets_no_linking_vowel():
    assert decode({"مِنَ الْبَيْتِ": 1}, "مِنْ البيت")["text"] == "مِنْ الْبَيْتِ"


def test_a_word_is_not_doubted_for_its_linking_vowel():
    words = decode({"مِنْ الْبَيْتِ": 0.6, "مِنَ الْبَيْتِ": 0.4}, return_words=True, readings=3)["words"]
    assert words[0]["confidence"] > 0.99
    assert [(each["text"], round(each["confidence"], 2)) for each in words[0]["readings"]] == [("مِنَ", 1)]


@pytest.mark.parametrize(
    ("impossible", "possible"),
    [
        ("وَتَعْظَّمَ", "وَتَعَظَّمَ"),
        ("وَرَسَمْتْ", "وَرَسَمَتْ"),
        ("كْتُبَ", "كَتُبَ"),
        ("قِيادَةِ", "قِيَادَةِ"),
        ("كًتَبَ", "كَتَبَ"),
        ("بَيْتً", "بَيْتَ"),
        ("بَيتٌ", "بَيْتٌ"),
        ("الشَمْسُ", "الشَّمْسُ"),
    ],
)
def test_an_impossible_form_loses_however_likely(impossible, possible):
    result = decode({impossible: 0.97, possible: 0.03}, return_words=True, readings=5)
    assert plain(result["text"]) == plain(possible)
    assert plain(impossible) not in [plain(each["text"]) for each in result["words"][0]["readings"]]


@pytest.mark.parametrize("word", ["سْتِيفِنْ", "هُونْغْ", "تْشِرْشِلْ", "بْنُ", "عَمْرٌو", "مِائَةٌ", "أُولَئِكَ", "هُدًى", "كَتَبُوا"])
def test_foreign_clusters_and_odd_spellings_stay(word):
    assert decode({word: 1})["text"] == word


def test_a_blend_of_two_readings_is_no_foreign_name():
    assert decode({"سَافَرْتُ": 0.3, "سَافَرَتْ": 0.45, "سَافَرْتَ": 0.25})["text"] == "سَافَرَتْ"


def test_a_typed_stop_leaves_the_word_whole():
    assert decode({"دَرْسٌ": 0.6, "دَرَسَ": 0.4}, "درسْ")["text"] == "دَرْسْ"


@pytest.mark.parametrize(
    ("likelier", "other", "kept"),
    [("تِكْسَاسْتُونٍ", "تِكْسَاسْتُونَ", 1), ("جُورْجٌ", "جُورْجُ", 1), ("مَكْتَبٍ", "مَكْتَبِ", 0), ("فِيلْمٍ", "فِيلْمِ", 0)],
)
def test_only_the_shape_of_an_arabic_noun_takes_tanwin(likelier, other, kept):
    assert decode({likelier: 0.9, other: 0.1})["text"] == (likelier, other)[kept]


@pytest.mark.parametrize(
    ("believed", "entry", "typed", "expected"),
    [
        ("فِي عُمْرِ الزُّهُورِ", "عُمَر", None, "فِي عُمْرِ الزُّهُورِ"),
        ("فِي عُمْرِ الزُّهُورِ", "عُمَر!", None, "فِي عُمَرِ الزُّهُورِ"),
        ("قَالَ عُمْرُ بْنُ زَيْدٍ", "عُمَر", None, "قَالَ عُمَرُ بْنُ زَيْدٍ"),
        ("فِي مَيْلَانُو", "مِيلَانُو", None, "فِي مِيلَانُو"),
        ("فِي لُنْدُنَ", "لَندَن", "في لُندن", "فِي لُنْدُنَ"),
        ("فِي بَرْشُلُونَةَ", "بَرشَلونة", None, "فِي بَرْشَلُونَةَ"),
    ],
)
def test_a_lexicon_leaves_ordinary_words_and_typed_marks(believed, entry, typed, expected):
    assert plain(decode({believed: 0.9, expected: 0.1}, typed, [entry])["text"]) == plain(expected)


def test_the_search_finds_the_best_readings_in_order():
    lengths = np.array([3, 1, 2])
    steps = np.random.default_rng(0).normal(size=(6, CLASSES, CLASSES))
    marks, scores = best_readings(steps, lengths, 5)
    for word, (start, length) in enumerate(zip([0, 3, 4], lengths, strict=True)):
        places = np.arange(start, start + length)
        every = {each: steps[places, (0, *each[:-1]), each].sum() for each in product(range(CLASSES), repeat=length)}
        best = sorted(every, key=every.get, reverse=True)[:5]
        assert list(map(tuple, marks[places].T)) == best
        np.testing.assert_allclose(scores[word], [every[each] for each in best])


PIECES = [
    *script.LETTERS,
    *"اوي     \n،ﻻﻟﻲـ",
    "ال",
    "لل",
    "ﷺ",
    "ﲔ",
    "ﰲ",
    "من ال",
    "وا ",
    "هو",
    "عمرو",
    "\u0670",
    "\u0654",
]
BARE = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
PARTLY_MARKED = st.lists(st.sampled_from([*PIECES, *script.MARKS]), max_size=25).map("".join)


def erratic(text, seed, endings="all"):
    def score(readings):
        return [np.random.default_rng(seed).dirichlet([0.2] * CLASSES, len(each.ids)) for each in readings]

    return mark_texts([text], score, endings, None, False, follows_rules=True)[0]["text"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(BARE | PARTLY_MARKED, st.integers(0, 99), st.sampled_from(["all", "pausal", "none"]))
def test_a_second_pass_changes_nothing_whatever_the_model_says(text, seed, endings):
    once = erratic(text, seed, endings)
    if read(once).marks.any():
        assert erratic(once, seed + 1, endings) == once


def test_random_beliefs_give_possible_forms_of_real_words():
    text = " ".join(strip_marks(each) for pair in LINKED for each in pair) * 20
    output = read(erratic(text, 0))
    hard = [rule.cost == rules.NEVER and rule.name != rules.NATIVE_CLUSTER for rule in rules.RULES]
    bits = sum(1 << number for number in np.flatnonzero(hard).tolist())
    assert not (rules.broken(rules.rules_at(output.ids), output.marks) & np.uint64(bits)).any()


def test_without_the_rules_each_letter_takes_its_likeliest_mark():
    reading = read("إلَى مِنْ الْكْتُبِ")
    chosen = Chooser(replace(reading, marks=0 * reading.marks), False).choose(np.eye(CLASSES)[reading.marks])
    assert chosen.tolist() == reading.marks.tolist()
