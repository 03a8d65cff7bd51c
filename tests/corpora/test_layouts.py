import json
import shutil

import openpyxl
import pytest
from corpus_files import pairs, write

from warraq import InputError
from warraq.corpora.layouts.choice import read_rows
from warraq.corpora.rows import CorpusOptions
from warraq.corpora.speech import read_speech_or_text
from warraq_core.documents.corpus_kinds import is_speech_corpus

PARTS = [("a", "1.wav", 0, 1), ("b", "1.wav", 1, 1.8)]


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("start;duration", "0;1", "1;.8"),
        ("start_time;end_time", "0;1", "1;1,8"),
        ("Start (s);Stop (s)", "0;1", "1;1.8"),
        ("startMs;endMs", "0;1000", "1000;1800"),
        ("onset;offset", "0;1", "1;1.8"),
        ("offset;duration", "0;1", "1e0;8e-1"),
        ("Begin Time - hh:mm:ss.ms;End Time - hh:mm:ss.ms", "00:00:00.000;00:00:01.000", "0:01;0:01.8"),
    ],
)
def test_times_under_their_usual_names(tmp_path, header, first, second):
    write(tmp_path, {"1.wav": 2, "metadata.csv": f"path;{header};text\n1.wav;{first};a\n1.wav;{second};b\n"})
    assert pairs(tmp_path) == PARTS


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("path,début,fin,text\n1.wav,0,1,a\n1.wav,1,2,b", "differ in début and fin"),
        ("path,start,text\n1.wav,0,a\n1.wav,1,b", "differ in start"),
        ("path,start,end,text\n1.wav,0,1000,a\n1.wav,1000,1800,b", "cannot be seconds"),
        ("path,start,end,text\n1.wav,1,0.5,a", "row 2: end comes before start"),
        ('path,text\n1.wav,"Come he said\n2.wav,and then\n3.wav,go"', "line 2: a quotation mark"),
        ('text,id\n"Come he said,one\nand then,two\ngo",three', "line 2: a quotation mark"),
        ("file_name,audio_path,text\n1.wav,cut/7.wav,a", "file_name or audio_path"),
        ("1.wav|a|b|c", "add a first line"),
        ("1.wav|a line\nthat goes on", "row 2: no '.' here"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        pairs(write(tmp_path, {"1.wav": 2, "metadata.csv": table}))


def test_clips_that_keep_the_times_of_their_source_are_read_whole(tmp_path):
    write(tmp_path, {"1.wav": 1, "2.wav": 2, "metadata.csv": "path,start,end,text\n1.wav,0.5,1.5,a\n2.wav,60,62,b"})
    assert pairs(tmp_path) == [("a", "1.wav"), ("b", "2.wav")]


@pytest.mark.parametrize("text", ["one,\ntwo, three", "in\n1999, we left", "long " * 40_000 + "cell"], ids=len)
def test_a_cell_may_be_long_and_of_several_lines(tmp_path, text):
    assert pairs(write(tmp_path, {"1.wav": 0.1, "metadata.csv": f'path,text\n1.wav,"{text}"\n'})) == [(text, "1.wav")]


def test_nan_and_null_are_empty(tmp_path):
    write(tmp_path, {"1.wav": 0.1, "metadata.jsonl": '{"path": "1.wav", "text": NaN, "speaker": null, "age": null}'})
    [row] = read_rows(tmp_path, CorpusOptions())
    assert (row.text, row.speaker, row.others["age"]) == ("", "", "")


def test_every_sheet_is_read_by_its_own_header(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Recorded in May"])
    for title, rows in {"anna": [["path", "text"], [1, "a"]], "bob": [["Sentence", "File"], ["b", 1]]}.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(write(tmp_path, {"anna/1.wav": 0.1, "bob/1.wav": 0.1}) / "metadata.xlsx")
    assert pairs(tmp_path) == [("a", "anna/1.wav"), ("b", "bob/1.wav")]
    assert "sheet Sheet" in caplog.text


@pytest.mark.parametrize(
    "table",
    [
        'c1|"In 1455 he came|"In fourteen fifty-five he came\nc2|id"|id"\n',
        'My clips\r\nc1|"In fourteen fifty-five he came\r\n\r\nc2|id"\r\n',
        'wavs/c1.wav|7|"In fourteen fifty-five he came\nwavs/c2.wav|8|id"\n',
        'c1\t"In fourteen fifty-five he came\nc2\tid"\n',
    ],
)
def test_ljspeechs_table_has_no_header(tmp_path, table):
    write(tmp_path, {"wavs/c1.wav": 0.1, "wavs/c2.wav": 0.1, "metadata.csv": table})
    assert pairs(tmp_path) == [('"In fourteen fifty-five he came', "wavs/c1.wav"), ('id"', "wavs/c2.wav")]
    assert is_speech_corpus(tmp_path / "metadata.csv")


def test_kaldi(tmp_path):
    files = {"wav.scp": "r1 my audio/1.wav\n", "segments": "u2 r1 1 -1\nu1 r1 0 1\nu4 r9 0 1\nu5 r1 0 2\n"}
    files |= {"text": "u1 a\nu2\tb c\nu3 d\nu4 e\n", "utt2spk": "u1 anna\n"}
    folder = write(write(tmp_path, {"my audio/1.wav": 2}) / "data/train", files)
    audio = "my audio/1.wav"
    assert pairs(folder, tmp_path) == [
        ("a", audio, 0, 1),
        ("b c", audio, 1),
        ("d", None),
        ("e", None, 0, 1),
        ("", audio, 0, 2),
    ]
    assert read_rows(folder / "wav.scp", CorpusOptions())[0].speaker == "anna"
    assert is_speech_corpus(folder)
    (folder / "segments").unlink()
    assert pairs(write(folder, {"text": "r1 all of it"}), tmp_path) == [("all of it", audio)]


def test_a_command_in_wav_scp_is_never_run(tmp_path):
    write(tmp_path, {"wav.scp": f"r1 touch {tmp_path}/ran |\n", "text": "r1 a\n"})
    with pytest.raises(InputError, match="r1 is a command"):
        pairs(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_librispeech(tmp_path):
    write(tmp_path, {"19/198/19-198-0.wav": 0.1, "19/198/19-198.trans.txt": "19-198-0 A B\n19-198-1 C\n"})
    assert pairs(tmp_path) == [("A B", "19/198/19-198-0.wav"), ("C", None)]


def test_iwslt(tmp_path):
    segments = "- {duration: 1, offset: 0, speaker_id: 007, wav: 1.wav}\n- {duration: 0.8, offset: 1.0, wav: 1.wav}\n"
    files = {"wav/1.wav": 2, "txt/train.yaml": segments, "txt/train.que": "a\u2028a\nb\n", "txt/train.spa": "x\ny\n"}
    expected = [("a\u2028a", "wav/1.wav", 0, 1), ("b", "wav/1.wav", 1, 1.8)]
    assert pairs(write(tmp_path / "que-spa/train", files)) == expected
    folder = write(tmp_path / "corpus", files)
    with pytest.raises(InputError, match="que or spa; choose with --text-column"):
        pairs(folder)
    assert pairs(folder / "txt/train.yaml", folder, text_column="que") == expected
    with pytest.raises(InputError, match="1 lines for the 2 segments"):
        pairs(write(folder, {"txt/train.que": "b\n"}), text_column="que")
    (tmp_path / "que-spa/train/txt/train.que").unlink()
    with pytest.raises(InputError, match=r"train\.que, which would hold the transcripts"):
        pairs(tmp_path / "que-spa/train")


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive(tmp_path, kind):
    write(tmp_path / "files", {"mine/clips/1.wav": 0.1, "mine/metadata.csv": "path,text\n1.wav,a"})
    [row] = read_rows(tmp_path / shutil.make_archive(tmp_path / "corpus", kind, tmp_path / "files"), CorpusOptions())
    assert (row.text, row.path.read_bytes()) == ("a", (tmp_path / "files/mine/clips/1.wav").read_bytes())


def test_folders_for_training_and_testing_are_not_merged(tmp_path):
    write(tmp_path, {"train/1.wav": 0.1, "train/1.txt": "a", "test/2.wav": 0.1, "test/2.txt": "b"})
    with pytest.raises(InputError, match="several splits"):
        pairs(tmp_path)
    assert len(pairs(tmp_path, needs_text=False)) == 2


def test_a_table_of_speakers_is_not_the_corpus(tmp_path):
    write(tmp_path, {"1.wav": 0.1, "1.txt": "a", "speakers.csv": "id,age\nanna,31\n"})
    assert pairs(tmp_path) == [("a", "1.wav")]


def test_a_second_table_is_named(tmp_path, caplog):
    write(tmp_path, {"1.wav": 0.1, "metadata.csv": "path,text\n1.wav,a", "more.csv": "path,text\n2.wav,b"})
    assert pairs(tmp_path) == [("a", "1.wav")]
    assert "metadata.csv is read, not more.csv" in caplog.text


def test_an_unknown_layout_says_what_to_build(tmp_path):
    with pytest.raises(InputError, match=r"make a metadata\.csv with the columns file_name and text"):
        pairs(write(tmp_path, {"1.wav": 0.1, "etc/prompts.data": '( 1 "a" )'}))


def test_a_table_that_names_no_recordings_is_text(tmp_path):
    write(tmp_path, {"rows.csv": "id,file,text\n7,a.txt,one\n", "said.json": json.dumps({"text": "a", "segments": []})})
    assert not is_speech_corpus(tmp_path / "rows.csv")
    assert not is_speech_corpus(tmp_path / "said.json")
    assert list(read_speech_or_text([tmp_path / "rows.csv"], CorpusOptions())["text"]) == ["one"]
    assert is_speech_corpus(tmp_path / "rows.csv", audio_column="file")
    assert is_speech_corpus(write(tmp_path, {"sound/7.wav": 0.1}) / "rows.csv")
