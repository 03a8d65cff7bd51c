import pytest

from warraq_core.documents.cues import Cue, read_cues
from warraq_core.errors import InputError

FIRST, SECOND = "00:00:01,000 --> 00:00:02,500", "00:00:03,000 --> 00:00:04,000"


@pytest.mark.parametrize(
    "file",
    [
        f"1\n{FIRST}\nthe tide\nturned in\n1984\n\n2\n{SECOND}\nat last\n",
        f"a title\r\n\r\n1\r\n{FIRST}\r\nthe tide\r\n\r\nturned in 1984\r\n2\r\n{SECOND} X1:4\r\nat last\r\n\r\n3",
        f"{FIRST}\rthe tide turned in\r1984\r\r{SECOND}\r{{\\an8}}<i>at</i> la<b>st</b>",
        f"1\n\n{FIRST}\n\nthe tide turned in\n\n1984\n\n\n\n2\n\n{SECOND}\n\nat last\n\n",
        "1\n0:0:1 -> 0:0:2.5\nthe tide turned in 1984\n\n2\n00:00:3,000-->00:00:04:000\nat last\n",
        "0:00:01.000,0:00:02.500\nthe tide[br]turned in 1984\n\n0:00:03.000,0:00:04.000\nat last\n",
        "WEBVTT a title\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nthe opening\n00:01.000 --> 00:02.500 line:0\n"
        " \nthe<00:01.200><c> tide</c> turned&nbsp;in\n1984\n\nNOTE not\nspoken\n\nthe end\n00:03.000 --> 00:04.000\n"
        "<ruby>at<rt>gloss</rt></ruby> last\n\nNOTE nor this",
    ],
)
def test_files_as_people_save_them_give_the_same_cues(file):
    assert read_cues(file, "a") == [Cue(1, 2.5, "the tide turned in 1984"), Cue(3, 4, "at last")]


def test_a_voice_is_named_and_escapes_are_text():
    file = "WEBVTT\n\n01:00:01.000 --> 01:00:02.000\n<v.loud First &amp; only>a &lt;b&gt; c</v>\n"
    assert read_cues(file, "a") == [Cue(3601, 3602, "a <b> c", "First & only")]


@pytest.mark.parametrize(
    ("file", "cause"), [("just words", "not an SRT"), (f"1\n{FIRST}\na\n\n2\n00:00:03,000 --> soon\nb", "line 6")]
)
def test_what_cannot_be_read_is_named(file, cause):
    with pytest.raises(InputError, match=cause):
        read_cues(file, "a")
