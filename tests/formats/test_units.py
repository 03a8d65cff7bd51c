import pytest

from warraq_core.documents.units import timed_words
from warraq_core.documents.words import TimedWord, joined


def words_of(*tokens):
    return timed_words([TimedWord(text, number, number + 1, 0.5) for number, text in enumerate(tokens)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the river, rose", "the|river,|rose"),
        ("「ちょっと」コーヒーを2杯。", "「ちょっ|と」|コー|ヒー|を|2|杯。"),
        ("我用iPhone 打电话", "我|用|iPhone|打|电|话"),
        ("ไปกับเขา มาแล้ว", "ไป|กับ|เขา|มา|แล้|ว"),
        ("မြန်မာစာ", "မြန်|မာ|စာ"),
        ("ខ្ញុំទៅ ផ្សារ", "ខ្ញុំ|ទៅ|ផ្សា|រ"),
        ("quoi\u00a0? rien", "quoi\u00a0?|rien"),
    ],
)
def test_units_join_to_the_text_with_its_own_spaces(text, expected):
    words = [TimedWord.from_chunk(word.as_chunk()) for word in words_of(*text)]
    assert "|".join(word.text for word in words) == expected
    assert joined(words) == text


def test_a_token_shares_its_time_and_a_word_takes_its_tokens():
    chunks = [word.as_chunk() for word in words_of(" 今日", " ri", "ver")]
    assert chunks == [
        {"text": "今", "timestamp": (0, 0.5), "confidence": 0.5},
        {"text": "日", "timestamp": (0.5, 1), "confidence": 0.5, "spaced": False},
        {"text": "river", "timestamp": (1, 3), "confidence": 0.25, "spaced": True},
    ]


def test_pieces_are_joined_as_their_script_is_written():
    assert joined(words_of("はい。") + words_of("そう")) == "はい。そう"
    assert joined(words_of("ไป") + words_of("มา")) == "ไป มา"
