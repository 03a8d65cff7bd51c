from itertools import pairwise

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from warraq_core.documents.cues import read_cues
from warraq_core.documents.subtitles import LINE_WIDTH, format_subtitles
from warraq_core.documents.words import TimedWord


def timed(words):
    return [TimedWord(text, 0.3 * number, 0.3 * number + 0.25) for number, text in enumerate(words)]


@given(st.lists(st.from_regex(r"[a-z]{1,12}[,.]?", fullmatch=True), min_size=1, max_size=80))
def test_cues_hold_every_word_and_are_readable(words):
    cues = pysubs2.SSAFile.from_string(format_subtitles(timed(words), "srt"))
    assert [word for cue in cues for word in cue.plaintext.split()] == words
    assert all(first.end <= second.start for first, second in pairwise(cues))
    for cue in cues:
        assert cue.duration <= 7000
        assert len(cue.plaintext.splitlines()) <= 2
        assert max(map(len, cue.plaintext.splitlines())) <= LINE_WIDTH + 2
        assert "." not in cue.plaintext[:-1]


def test_a_long_sentence_breaks_at_its_comma():
    words = "When the boats came back to the harbour that night, nobody in the whole village was awake to see them."
    assert read_cues(format_subtitles(timed(words.split()), "vtt"), "")[0].text.endswith("night,")


@pytest.mark.parametrize("kind", ["srt", "vtt"])
def test_text_is_not_read_as_styling(kind):
    file = format_subtitles(timed(["<b>", "a", "-->", "&"]), kind)
    assert "<b>" not in file
    assert file.count("-->") == 1
    assert read_cues(file, "")[0].text.replace("\u2060", "") == "<b> a --> &"
