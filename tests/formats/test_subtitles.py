from itertools import pairwise
from types import SimpleNamespace

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from warraq_core.documents.cueing import CueLimits
from warraq_core.documents.cues import read_cues
from warraq_core.documents.subtitles import format_subtitles
from warraq_core.documents.transcripts import to_subtitles
from warraq_core.documents.units import timed_words
from warraq_core.documents.words import TimedWord, width
from warraq_core.errors import InputError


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
        assert max(map(len, cue.plaintext.splitlines())) <= CueLimits.line_length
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


def cues_of(words, duration=1e6, **limits):
    result = {"chunks": [word.as_chunk() for word in words], "duration": duration}
    return read_cues(to_subtitles(result, **limits), "")


SPOKEN = st.tuples(
    st.from_regex(r"(?:[a-z]{1,9}|[بتَ]{0,8}ب|[日本語]{1,9})[,.]?", fullmatch=True),
    st.sampled_from([0, 0, 0.1, 0.6, 3]),
    st.sampled_from([0, 0.1, 0.3, 0.9, 9]),
)


@given(st.lists(SPOKEN, max_size=40), st.integers(10, 60), st.integers(1, 3), st.none() | st.integers(5, 25))
def test_cues_keep_within_any_limits(spoken, line_length, lines, reading_speed):
    words, now, after_pauses = [], 0, []
    for text, pause, seconds in spoken:
        words.append(TimedWord(text, now + pause, now := now + pause + seconds))
        after_pauses += [words[-1].start] * (pause > 1)
    cues = cues_of(words, line_length=line_length, lines=lines, reading_speed=reading_speed)
    assert "".join(cue.text for cue in cues).replace(" ", "") == "".join(word.text for word in words)
    assert all(first.end <= second.start for first, second in pairwise(cues))
    assert all(any(abs(cue.start - start) < 0.002 for cue in cues) for start in after_pauses)
    for cue in cues:
        assert 0 < round(cue.end - cue.start, 3) <= 7
        assert len(cue.lines) <= lines
        assert max(map(width, cue.lines)) <= line_length


def test_a_title_ends_no_cue_and_a_mark_opens_no_line():
    assert len(cues_of(timed(["Ask", "Dr.", "Who."]))) == 1
    cues = cues_of(timed(["Il", "dit", "«", "vraiment", "?", "»", "Oui"]), line_length=14, lines=1)
    assert [cue.text for cue in cues] == ["Il dit", "« vraiment ? »", "Oui"]


@pytest.mark.parametrize(
    "text",
    [
        "今日はとても良い天気なので、「東京タワー」の近くの公園までゆっくり歩いて行きましょう。",
        "今天的天气非常好，所以我们打算（和朋友一起）到附近的公园去散步，然后回家吃晚饭。",
        "วันนี้อากาศดีมาก เราจึงไปเดินเล่นที่สวนสาธารณะ แล้วกลับบ้านมากินข้าวเย็นด้วยกัน",
    ],
)
@pytest.mark.parametrize("line_length", [10, 13, 42])
def test_scripts_without_spaces_get_cues(text, line_length):
    whole = [TimedWord(text, 0, 13)]
    for words in (whole, timed_words(whole)):
        cues = cues_of(words, line_length=line_length)
        lines = [line for cue in cues for line in cue.lines]
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")
        assert max(cue.end - cue.start for cue in cues) <= 7
        assert max(map(width, lines)) <= line_length
        assert not any(line[0] in "、。，」）ーっょาะ" or line[-1] in "「（เแไ" for line in lines)
    assert " " not in text or line_length < 42 or lines == text.split()
    assert " " in text or not any(" " in cue.text for cue in cues)


def test_width_is_that_on_the_screen():
    assert [width(text) for text in ("日本。", "كَتَبَ\u200f", "นี้", "का")] == [6, 3, 1, 2]


def test_reading_speed_takes_silence_then_merges_then_says_so(caplog):
    hurried = [TimedWord("Unquestionably.", 0, 0.5), TimedWord("Yes.", 0.5, 0.9), TimedWord("Go.", 9, 9.5)]
    assert [(cue.end, cue.text) for cue in cues_of(hurried)] == [(0.5, "Unquestionably."), (1.5, "Yes."), (10, "Go.")]
    first, last = cues_of(hurried, duration=9.6, reading_speed=10)
    assert (first.text, first.end, last.end) == ("Unquestionably. Yes.", pytest.approx(2, abs=0.002), 9.6)
    assert not caplog.text
    assert len(cues_of(hurried, reading_speed=10, lines=1, line_length=14)) == 3
    assert "1 of 3 cues, the speech is too fast for 10 characters a second: 1" in caplog.text
    assert "a word is longer than a line of 14: 1" in caplog.text


@pytest.mark.parametrize("limits", [{"lines": 0}, {"line_length": -1}, {"reading_speed": 0}, {"kind": "txt"}])
def test_senseless_limits_are_refused(limits):
    with pytest.raises(InputError):
        to_subtitles({"chunks": []}, **limits)


@pytest.mark.parametrize("kind", ["srt", "vtt"])
def test_right_to_left_lines_are_marked_and_read_back_the_same(kind):
    sentences = ["ذهب الولد.", "שלום Tom שלום!", "He said نعم."]
    file = format_subtitles(timed(" ".join(sentences).split()), kind)
    assert "\n\u200fذهب الولد.\u200f\n" in file
    assert "\n\u200f\u202bשלום Tom שלום!\u202c\u200f\n" in file
    assert "\nHe said نعم.\n" in file
    assert [cue.text for cue in read_cues(file, "")] == sentences


@pytest.mark.parametrize(
    ("stage", "lines"),
    [
        ("punctuate", ["we went to the school", "in the morning do you", "know where it is"]),
        ("diacritize", ["ذهب الولد إلى", "المدرسة لأن", "المعلم طلب ذلك."]),
    ],
)
def test_directional_marks_change_nothing_for_later_stages(command, tmp_path, stage, lines):
    cues = "1\n00:00:00,000 --> 00:00:02,000\n{}\n{}\n\n2\n00:00:02,000 --> 00:00:03,000\n{}\n"
    marked = cues.format(*(f"\u200f{line}\u200f" for line in lines))
    (tmp_path / "marked.srt").write_text(marked, encoding="utf-8")
    (tmp_path / "plain.srt").write_text(marked.replace("\u200f", ""), encoding="utf-8")
    changed = command(stage, tmp_path / "marked.srt").out
    assert marked != changed
    assert changed.replace("\u200f", "") == command(stage, tmp_path / "plain.srt").out
    assert all(line[0] == line[-1] == "\u200f" for line in changed.splitlines() if "\u200f" in line)


def test_the_command_takes_the_limits(command, tmp_path, monkeypatch):
    result = {"chunks": [word.as_chunk() for word in timed(["one", "two", "three"])], "duration": 5}
    transcriber = SimpleNamespace(for_recordings=lambda *_, **__: lambda _: [result])
    monkeypatch.setattr("warraq_cli.models.Models.transcriber", lambda *_: transcriber)
    (tmp_path / "a.wav").write_bytes(b"RIFF")
    limits = ["--line-length", 7, "--lines", 1, "--reading-speed", 4]
    outcome = command("transcribe", tmp_path / "a.wav", "--format", "srt", *limits)
    assert outcome.out == to_subtitles(result, line_length=7, lines=1, reading_speed=4) != to_subtitles(result)
    assert "a.wav, the speech is too fast" in outcome.err
    assert "are for subtitles" in command("transcribe", tmp_path / "a.wav", *limits).err
