"""Files through `warraq punctuate` and `warraq diacritize`."""

import json
import os
import subprocess
import sys
import threading

import docx
import pytest

from warraq_core.diacritization.reading import strip_marks
from warraq_core.documents.formats import plain

ARABIC = "ذهب الطالب إلى المدرسة"
CUES = "1\r\n00:00:01,000 --> 00:00:02,000\r\n{}\r\n\r\n2\r\n00:00:02,000 --> 00:00:03,000\r\n<i>{}</i>\r\n"
WORDS = '{{"result": [{{"word": "{0}", "start": 0, "end": 1}}], "text": "{0}"}}\n{{"result": [], "text": "{1}"}}\n'


@pytest.fixture(params=["whole", "stream", "pipe"])
def punctuated(request, command, tagger, tmp_path):
    def call(name, content):
        path = tmp_path / name
        if request.param == "pipe":
            os.mkfifo(path := tmp_path / "pipe")
            threading.Thread(target=path.write_bytes, args=[content.encode()], daemon=True).start()
        else:
            path.write_bytes(content.encode())
        outcome = command("punctuate", path, "--model", tagger, *["--stream"] * (request.param != "whole"))
        assert (outcome.status, outcome.err) == (0, "")
        return outcome.out

    return call


@pytest.mark.parametrize(
    ("name", "frame"),
    [
        ("a.srt", CUES),
        ("a.txt", '0:01\n<font color="red" face="a b">{}</font>\n0:02\n{}'),
        ("a.html", "<p>{}\n<b>{}</b></p><script>we saw</script>"),
        ("a.jsonl", WORDS),
    ],
)
def test_a_sentence_runs_through_a_file(punctuated, name, frame):
    assert punctuated(name, frame.format("we", "saw cats in paris")) == frame.format("We", "saw cats in Paris.")


def test_rows_are_each_a_passage(punctuated):
    rows = '{{"text": "{0}", "id": 1}}\n{{"text": "{0}"}}\n'
    assert punctuated("a.jsonl", rows.format("we saw cats in paris")) == rows.format("We saw cats in Paris.")


def test_a_sentence_runs_over_the_blocks_of_a_long_file(punctuated, monkeypatch):
    monkeypatch.setattr(plain, "_BLOCK", 6)
    assert punctuated("a.txt", "we saw cats in paris\n") == "We saw cats in Paris.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1256"])
def test_a_table_without_recordings_is_a_document_and_keeps_its_encoding(command, diacritize, tmp_path, encoding):
    table = f"id,text,note\r\n1,{{}},{ARABIC}\r\n"
    (tmp_path / "a.csv").write_bytes(table.format(ARABIC).encode(encoding))
    named = ["--encoding", encoding] if encoding == "cp1256" else []
    assert command("diacritize", tmp_path / "a.csv", "-o", tmp_path / "b.csv", *named).status == 0
    assert (tmp_path / "b.csv").read_bytes() == table.format(diacritize(ARABIC)["text"]).encode(encoding)


def test_warraqs_own_transcript_is_a_document(command, tmp_path):
    chunks = [{"text": word, "timestamp": [0, 1]} for word in ARABIC.split()]
    (tmp_path / "a.json").write_text(json.dumps({"file_name": "a.wav", "text": ARABIC, "chunks": chunks}))
    written = json.loads(command("diacritize", tmp_path / "a.json").out)
    assert " ".join(chunk["text"] for chunk in written["chunks"]) == written["text"] != ARABIC
    assert strip_marks(written["text"]) == ARABIC


def test_a_word_file_is_vowelled_in_place(command, diacritize, tmp_path):
    made, path = docx.Document(), tmp_path / "a.docx"
    made.add_paragraph(ARABIC)
    made.save(path)
    assert "end it in .docx" in command("diacritize", path, "-o", tmp_path / "a.txt").err
    assert command("diacritize", path, "-o", path, "--overwrite").status == 0
    assert docx.Document(path).paragraphs[0].text == diacritize(ARABIC)["text"]


@pytest.mark.parametrize("stage", ["punctuate", "diacritize"])
@pytest.mark.parametrize(
    ("given", "output"), [("a.txt", "b.srt"), ("a.txt", "b.docx"), ("a.txt", "b.txt.gz"), ("a.srt", "b.vtt")]
)
def test_an_output_that_promises_another_format_is_refused(command, tmp_path, stage, given, output):
    (tmp_path / given).write_text(CUES if given == "a.srt" else "we saw")
    outcome = command(stage, tmp_path / given, "-o", tmp_path / output)
    assert outcome.status > 0
    assert "wrong name" in outcome.err
    assert not (tmp_path / output).exists()


def test_persian_is_left_and_named_once_however_long(tmp_path):
    (tmp_path / "a.txt").write_text(text := "این کتاب خیلی خوب است.\n" * 20_000, encoding="utf-8")
    done = subprocess.run([sys.executable, "-m", "warraq_cli", "diacritize", tmp_path / "a.txt"], capture_output=True)
    assert (done.stdout.decode(), done.stderr.count(b"Persian")) == (text, 1)


def test_a_text_on_the_command_line_loads_no_parser(command):
    command("diacritize", "--text", ARABIC)
    program = [sys.executable, "-X", "importtime", "-m", "warraq_cli", "diacritize", "--text", ARABIC]
    imported = {
        line.rpartition(" ")[2] for line in subprocess.run(program, capture_output=True, text=True).stderr.split("\n")
    }
    assert "warraq_core.documents.opening" in imported
    assert not imported & {"html.parser", "markdown_it", "lxml", "filetype", "regex", "warraq_core.documents.tables"}
