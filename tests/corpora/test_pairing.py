import pytest
from corpus_files import pairs, write

from warraq import InputError

TABLES = {
    "another speaker's": (["anna/day/1.wav"], ["anna/day/1.wav", "bob/day/1.wav"], ["anna/day/1.wav", None]),
    "an unlisted speaker's": (["anna/day/1.wav"], ["bob/day/1.wav"], [None]),
    "another computer's": (["anna/day/1.wav"], ["C:/c/anna/day/1.wav", "C:/c/bob/day/1.wav"], ["anna/day/1.wav", None]),
    "one from another computer": (["anna/1.wav"], ["/gone/bob/1.wav"], [None]),
    "an old take": (["1.wav", "old/2.wav"], ["1.wav", "2.wav"], ["1.wav", None]),
    "one at the top": (["1.wav", "bob/2.wav"], ["bob/1.wav", "bob/2.wav"], [None, "bob/2.wav"]),
    "one that another row has": (["1.wav"], ["1.wav", "/gone/test/1.wav"], ["1.wav", None]),
    "two sets in one folder": (["1.wav"], ["/gone/a/1.wav", "/gone/b/1.wav"], [None, None]),
    "another case": (["ba.wav"], ["ba.wav", "Ba.wav"], ["ba.wav", None]),
    "all moved up": (["1.wav", "2.wav"], ["wavs/1.wav", "wavs/2.wav"], ["1.wav", "2.wav"]),
    "all moved down": (["sons/a/1.wav", "sons/b/1.wav"], ["a/1.wav", "b/1.wav"], ["sons/a/1.wav", "sons/b/1.wav"]),
    "all renamed": (["audio/1.wav"], ["D:\\me\\wavs\\1.WAV"], ["audio/1.wav"]),
}


@pytest.mark.parametrize("case", TABLES)
def test_a_missing_clip_is_not_replaced_by_a_namesake(tmp_path, case):
    present, listed, expected = TABLES[case]
    table = "path,text\n" + "".join(f"{name},said\n" for name in listed)
    write(tmp_path, dict.fromkeys(present, 0.1) | {"metadata.csv": table})
    assert [path for _, path in pairs(tmp_path)] == expected


def test_a_bare_name_is_looked_for_in_its_speakers_folder(tmp_path):
    write(tmp_path, {"anna/1.wav": 0.1, "bob/1.wav": 0.1, "anna/2.wav": 0.1})
    write(tmp_path, {"metadata.csv": "path,speaker,text\n1,bob,b\n1,anna,a\n2,bob,c\n"})
    assert pairs(tmp_path) == [("b", "bob/1.wav"), ("a", "anna/1.wav"), ("c", None)]
    write(tmp_path, {"metadata.csv": "path,text\n1,b\n"})
    with pytest.raises(InputError, match=r"could be .*anna.* or .*bob"):
        pairs(tmp_path)


FILES = {
    "another speaker's": {"anna/day/1.wav": None, "bob/day/1.wav": "bob/day/1.txt"},
    "one whose clip is gone": {"anna/1.wav": None, None: "bob/1.txt"},
    "a folder above": {"1.wav": "1.txt", "retakes/1.wav": None},
    "two trees": {"wav48/anna/1.wav": None, "wav48/bob/1.wav": "txt/bob/1.txt"},
    "two trees in French": {"sons/1.wav": "textes/1.txt", "sons/2.wav": "textes/2.txt"},
    "trees for each speaker": {"anna/audio/1.wav": "anna/text/1.lab", "bob/audio/1.wav": None},
    "flat transcripts": {"audio/anna/a1.wav": "text/a1.txt", "audio/bob/b1.wav": "text/b1.txt"},
    "another case": {"Ba.wav": None, "ba.wav": "ba.txt"},
    "dots": {"a.1.wav": "a.1.txt", "a.2.wav": "a.2.wav.txt", "a.wav": None},
}


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize("case", FILES)
def test_a_transcripts_file_goes_only_with_its_own_recording(tmp_path, case, listed):
    files = FILES[case] | ({} if any(map(all, FILES[case].items())) else {"anna/9.wav": "anna/9.txt"})
    write(tmp_path, {name: 0.1 for name in files if name} | {name: name for name in files.values() if name})
    if listed:
        write(tmp_path, {"metadata.csv": "\n".join(["path", *filter(None, files)])})
    assert sorted(pairs(tmp_path)) == sorted((text or "", name) for name, text in files.items() if name)


def test_a_transcript_that_fits_two_recordings_is_refused(tmp_path):
    write(tmp_path, {"audio/anna/1.wav": 0.1, "audio/bob/1.wav": 0.1, "text/1.txt": "whose?"})
    with pytest.raises(InputError, match="could go with"):
        pairs(tmp_path)


def test_a_transcript_without_a_recording_is_named(tmp_path, caplog):
    assert pairs(write(tmp_path, {"1.wav": 0.1, "1.txt": "a", "2.txt": "b", "README.txt": "c"})) == [("a", "1.wav")]
    assert caplog.messages[0].endswith("no recording goes with 2.txt")


def test_subtitles_do_not_take_another_folders_recording(tmp_path):
    write(tmp_path, {"anna/story.wav": 1, "bob/story.srt": "1\n00:00:00,000 --> 00:00:01,000\nhello\n"})
    with pytest.raises(InputError, match="its recording is missing"):
        pairs(tmp_path)
