import codecs

import pytest
from corpus_files import pairs, write

from warraq import InputError

SAID = [(0, 2, "the river rose"), (3, 5, "we left")]
WORDS = [(3, 4, "we"), (4, 5, "left")]
PHONES = [(3 + index / 10, 3.1 + index / 10, phone) for index, phone in enumerate(["W", "IY1", "L", "EH1", "F", "T"])]
FRENCH = [(0, 2, "la rivière monta"), (3, 5, "nous partîmes")]


def read(folder, name, content, **options):
    write(folder, {"story.wav": 0.1, name: content})
    return [(*times, text) for text, _, *times in pairs(folder, **options)]


def textgrid(tiers):
    lines = [
        'File type = "ooTextFile"',
        'Object class = "TextGrid"',
        "xmin = 0",
        "xmax = 4",
        "size = " + str(len(tiers)),
    ]
    for number, (name, intervals) in enumerate(tiers.items(), start=1):
        lines += [
            f'item [{number}]:\nclass = "IntervalTier"\nname = "{name}"\nxmin = 0\nxmax = 9\nsize = {len(intervals)}'
        ]
        lines += [f'intervals [1]:\nxmin = {start}\nxmax = {end}\ntext = "{text}"' for start, end, text in intervals]
    return "\n".join(lines)


def elan(tiers, media=""):
    """A tier is its attributes and annotations: times and text, or the id of a parent and text."""
    slots, body = {}, ""
    for attributes, annotations in tiers.items():
        body += f"<TIER TIER_ID={attributes}>"
        for *times, text in annotations:
            slots |= {time: "" if isinstance(time, str) else f'TIME_VALUE="{time * 1000}"' for time in times}
            kind = "ALIGNABLE_ANNOTATION" if len(times) == 2 else "REF_ANNOTATION"
            link = f'TIME_SLOT_REF1="t{times[0]}" TIME_SLOT_REF2="t{times[-1]}" ANNOTATION_REF="{times[0]}"'
            value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
            body += f'<ANNOTATION><{kind} ANNOTATION_ID="{text}" {link}>{value}</{kind}></ANNOTATION>'
        body += "</TIER>"
    order = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{time}" {value}/>' for time, value in slots.items())
    return f"<ANNOTATION_DOCUMENT><HEADER>{media}</HEADER><TIME_ORDER>{order}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"


@pytest.mark.parametrize(
    ("tiers", "expected"),
    [
        ({"words": WORDS, "phones": PHONES}, WORDS),
        ({"Wörter": WORDS, "Laute": PHONES}, WORDS),
        ({"anna": SAID[1:], "words": WORDS, "MAU": PHONES}, SAID[1:]),
        ({"anna": SAID, "Free Translation": FRENCH, "notes": [(6, 7, "a dog barks")]}, SAID),
        ({"French": FRENCH, "Transcription": SAID}, SAID),
        ({"anna": SAID[:1], "bob": SAID[1:]}, SAID),
        ({"A": [("6.25e-05", "2E0", 'he said ""xmin = 1"" ! [2]')]}, [(0.0001, 2, 'he said "xmin = 1" ! [2]')]),
    ],
)
def test_the_tiers_that_hold_speech_are_found(tmp_path, capsys, tiers, expected):
    assert read(tmp_path, "story.TextGrid", textgrid(tiers)) == expected
    assert not capsys.readouterr().out


@pytest.mark.parametrize("tiers", [{"A": SAID, "French": FRENCH}, {"A": PHONES}, {"A": [(0, 2, "story_001")]}])
def test_an_unclear_tier_is_asked_for(tmp_path, tiers):
    with pytest.raises(InputError, match=r"'A'.* with --tier"):
        read(tmp_path, "story.TextGrid", textgrid(tiers))
    assert [text for *_, text in read(tmp_path, "story.TextGrid", textgrid(tiers), tier="A")] == [
        text for *_, text in tiers["A"]
    ]


@pytest.mark.parametrize("saved_as", ["latin-1", "utf-16", "utf-32", "utf-8-sig"])
def test_praat_chooses_each_files_encoding(tmp_path, saved_as):
    assert read(tmp_path, "story.TextGrid", textgrid({"A": FRENCH}).encode(saved_as), encoding="latin-1") == FRENCH


def test_a_chronological_textgrid(tmp_path):
    grid = (
        '"Praat chronological TextGrid text file"\n0 9 ! Time domain.\n1 ! Number of tiers.\n"IntervalTier" "A" 0 9\n'
    )
    assert read(tmp_path, "story.TextGrid", grid + '! A:\n1 0 2\n"the river rose"\n1 3 5\n"we left"') == SAID


def test_a_textgrid_that_was_cut_off(tmp_path):
    with pytest.raises(InputError, match="not a whole TextGrid"):
        read(tmp_path, "story.TextGrid", textgrid({"A": SAID}).rpartition("intervals")[0])


def test_times_start_at_the_origin_of_the_recording_that_is_read(tmp_path):
    media = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///x/film.mp4" TIME_ORIGIN="9000"/>'
    media += '<MEDIA_DESCRIPTOR MEDIA_URL="file:///x/take%202.wav" TIME_ORIGIN="4000"/>'
    content = elan({'"speech"': [(0.5, 2.5005, "the river")]}, media)
    write(tmp_path, {"story.eaf": content, "film.mp4": 0.1, "take 2.wav": 0.1})
    assert pairs(tmp_path / "story.eaf", tmp_path) == [("the river", "take 2.wav", 4.5, 6.5005)]
    with pytest.raises(InputError, match=r"links to take 2\.wav, but is named after story\.wav"):
        pairs(write(tmp_path, {"story.wav": 0.1}))


def test_the_transcript_may_hang_from_a_tier_of_references(tmp_path):
    tiers = {'"ref@A"': [(0, 2, "story_001")], '"B"': [(3, 5, "story_002")]}
    tiers['"tx@A" PARENT_REF="ref@A"'] = [("story_001", "the river rose")]
    tiers['"ft@A" PARENT_REF="ref@A"'] = [("story_001", "la rivière monta")]
    assert read(tmp_path, "story.eaf", elan(tiers | {'"tx@B" PARENT_REF="B"': [("story_002", "we left")]})) == SAID
    unnamed = elan(tiers | {'"Mboshi" PARENT_REF="B"': [("story_002", "we left")]})
    with pytest.raises(InputError, match="--tier"):
        read(tmp_path, "story.eaf", unnamed)
    assert read(tmp_path, "story.eaf", unnamed, tier="tx@*, Mboshi") == SAID


@pytest.mark.parametrize("tier", [None, "speech", "pieces", "tokens"])
def test_words_with_no_times_of_their_own_stay_together(tmp_path, tier):
    tiers = {'"speech"': [(3, 5, "we left")], '"pieces" PARENT_REF="speech"': [(3, "x", "we"), ("x", 5, "left")]}
    tiers['"tokens" PARENT_REF="speech"'] = [("we left", "we "), ("we left", "left ")]
    assert read(tmp_path, "story.eaf", elan(tiers), tier=tier) == SAID[1:]


def test_two_people_may_speak_at_once(tmp_path):
    tiers = {'"A" PARTICIPANT="Anna"': SAID[:1], '"B" PARTICIPANT="Bob"': [(1, 1.5, "yes")]}
    assert read(tmp_path, "story.eaf", elan(tiers)) == [SAID[0], (1, 1.5, "yes")]


def test_an_annotation_without_times_is_counted(tmp_path, caplog):
    assert read(tmp_path, "story.eaf", elan({'"A"': [*SAID, ("x", "y", "later")]})) == SAID
    assert "1 annotations of 'A' have no times" in caplog.text


CAPTIONS = {
    "notes.vtt": "WEBVTT\n\nopening\n00:00.000 --> 00:02.000\nthe<00:00.900><c> river</c> rose\n\nNOTE check\n\n"
    "two\n00:03.000 --> 00:05.000\n<v Bob>we left",
    "rolling.vtt": "WEBVTT\n\n00:00.000 --> 00:02.000\n \nthe river rose\n\n"
    "00:02.000 --> 00:02.010\nthe river rose\n \n\n"
    "00:03.000 --> 00:05.000\nthe river rose\nwe<00:04.000><c> left</c>\n",
    "wide.srt": codecs.BOM_UTF32_BE
    + "1\n00:00:00,000 --> 00:00:02,000\nthe river rose\n\n2\n00:00:03,000 --> 00:00:05,000\nwe left".encode(
        "utf-32-be"
    ),
}


@pytest.mark.parametrize("name", CAPTIONS)
def test_only_what_a_cue_speaks_is_its_transcript(tmp_path, name):
    assert read(tmp_path, f"story{name[-4:]}", CAPTIONS[name]) == SAID


def test_a_cue_may_end_with_a_number(tmp_path):
    content = "1\n00:00:00,000 --> 00:00:02,000\nit was in\n1999\n\n2\n00:00:03,000 --> 00:00:05,000\n42\n"
    assert read(tmp_path, "story.srt", content) == [(0, 2, "it was in 1999"), (3, 5, "42")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("story.srt", "1\n00:00:00,000 --> 00:00:02,000\none\n\n2\ntwo\n"),
        ("story.vtt", "WEBVTT\n00:00.000 --> 00:02.000\none\n\ntwo\n"),
        ("story.sbv", "0:00:00.000,0:00:02.000\none\nline\n\ntwo\n"),
        ("story.sbv", "0:00:00.000,0:00:02.000\none\nline\n\n0:00:02.f00,0:00:03.000\ntwo\n"),
        ("story.vtt", "WEBVTT\n00:00.000 --> 00:02.000\none\n\n00:02.000 --> 00:1d.000\ntwo\n"),
    ],
)
def test_a_cue_without_its_times_is_not_given_to_its_neighbour(tmp_path, name, content):
    with pytest.raises(InputError, match="line 5"):
        read(tmp_path, name, content)
