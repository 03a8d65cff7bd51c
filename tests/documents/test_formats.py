"""Each format, with stages that need no model: what they are given, and where their changes land."""

import csv
import io
import json
import re
import textwrap
import zipfile

import docx
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from warraq_core.documents.opening import open_document, read_string
from warraq_core.errors import InputError

FATHA = "\u064e"


def sentence(text):
    """Capitalises the first word and ends the last."""
    text = re.sub(r"[^\W\d_]", lambda letter: letter[0].upper(), text, count=1)
    return re.sub(r"(\w)(\W*)$", r"\1.\2", text)


def commas(text):
    return re.sub(r"(\w)(?=\s|$)", r"\1,", text)


def everywhere(text):
    """Marks before and after every word, and on every Arabic letter."""
    return re.sub(r"\S+", "¿\\g<0>\u202f‽", re.sub("[ء-ي]", rf"\g<0>{FATHA}", text))


def removed(text):
    return re.sub(f"[¿\u202f‽{FATHA}]", "", text)


@pytest.fixture(scope="module")
def rewrite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")

    def call(name, content, stage, **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        (document,) = open_document(folder / name, **options).parts
        return document.write(stage(passage.text) for passage in document.passages)

    return call


def both(template):
    """`‹old→new›` is `old` in the file and `new` in the result."""
    return (re.sub("‹(.*?)→(.*?)›", rf"\{side}", template) for side in (1, 2))


ASS = "[Script Info]\nTitle: we go\n[Events]\nFormat: Layer, Start, End, Style, Name, Text\n"
FILES = {
    "a.txt": '‹w→W›e <font color="red" face="a b">went</font> to\nsee&nbsp;[the sea](a/b.md "it is")‹→.›\r\n',
    "pasted.txt": "0:00\n‹w→W›e went\n0:03 to\n[00:04.000 --> 00:05.000] the sea‹→.›\n1:02:03\n",
    "a.srt": "my talk\n\n1\n0:0:1 --> 0:0:2\n{\\an8}‹w→W›e\n\nwent\n\n2\n00:00:2,0 --> 00:00:3,00\n<i>home‹→.›</i>\n",
    "turns.srt": "1\n00:00:01,000 --> 00:00:02,000\n- ‹w→W›e went‹→.›\n- ‹d→D›id you‹→.›\n",
    "a.vtt": "WEBVTT\n\nNOTE we go\n\nthe first\n00:01.000 --> 00:02.000 line:0\n \n<v A b>‹&e→&E›acute;a went\n\n"
    "the last\n00:02.000 --> 00:03.000\nto a caf&eacute;‹→.›\n<v C>‹s→S›o‹→.›</v>\n",
    "rolling.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n \n‹w→W›e<00:01.500><c> went</c>\n\n00:02.000 --> 00:02.010\n"
    "‹w→W›e went\n \n\n00:02.010 --> 00:03.000\n‹w→W›e went\nback<00:02.500><c> home‹→.›</c>\n",
    "a.sbv": "0:00:01.000,0:00:02.000\n‹w→W›e went\n\n0:00:02.000,0:00:03.000\nhome‹→.›\n",
    "a.ass": ASS + "Dialogue: 0,0:00:01.00,0:00:02.00,main,,{\\i1}‹w→W›e, too\\Nwent\n"
    "Dialogue: 0,0:00:01.00,0:00:02.00,sign,,{\\p1}m 0 0 l 9 9{\\p0}‹e→E›xit‹→.›\n"
    "Comment: 0,0:00:01.00,0:00:02.00,main,,a note\nDialogue: 0,0:00:02.00,0:00:03.00,main,,home‹→.›{\\i0}\n",
    "a.ctm": ";; a note\nt A 1.0 0.5 ‹w→W›e 0.9\nt B 1.1 0.5 ‹y→Y›es‹→.› 1\nt A 1.5 0.5 went‹→.› 0.9\n"
    "t A 2.0 1 <unk> 1\n",
    "a.html": '<!DOCTYPE html><title>‹a→A› trip</title><script>if (a<b) go("<p>on")</script><!-- to do -->\n'
    '<p title="a > b">‹w→W›e <b>we</b>nt<br>to\n<a href="the sea">see</a>‹→.›<pre>a b</pre><?php a("b>c d") ?>'
    "<ul><li>‹r→R›un <code>ls <i>a</i></code>‹→.›<li>‹c→C›af&eacute‹→.›</ul><table><td>‹a→A› cell<td>‹b→B›",
    "a.md": "---\ntitle: a trip\n---\n# ‹a→A› trip {#top}\n\n> **‹w→W›e** went\n"
    '> to ![a map](m.png) [the sea](a_(b).md "c")‹→.›'
    "\n\n- [x] ‹r→R›un `ls -a`‹→.›\n- ‹s→S›ee [the docs]‹→.›\n\n```\na b\n```\n\n    a b\n\n"
    "| ‹a→A› | ‹a→A› \\| b |\n|--|--|\n"
    "\n1984\n\n‹i→I›t is *so*[^1]‹→.›\n\n<div>\n‹i→I›n here‹→.›\n</div>\n\n[the docs]: a/b\n",
    "a.csv": 'my talk\r\nid;Text;note\r\n1;‹w→W›e went‹→.›;a b\r\n\r\n2; "‹s→S›ay ""no‹→.›""";c\r\n3;;d\r\n4',
    "timed.tsv": "start\tend\ttext\n0\t900\t‹w→W›e went\n900\t1800\thome‹→.›\n",
    "a.jsonl": '{"text": "‹w→W›e went‹→.›", "n": 1.50}\n\n{"note":"a b","text":"‹\\u00e9→\\u00c9›a\\nb‹→.›"}\n',
    "whisper.json": '{"text": " ‹w→W›e went home‹→.›", '
    '"segments": [{"text": " ‹w→W›e went", "words": [{"word": " ‹w→W›e"},'
    ' {"word": " went"}]}, {"text": " home‹→.›", "words": [{"word": " ho"}, {"word": "me‹→.›"}]}], "language": "en"}',
    "vosk.json": '{\n "result": [{"word": "‹w→W›e"}],\n "text": "‹w→W›e"\n}\n{"partial": "we"}\n{"text": ""}\n'
    '{\n "result": [{"word": "went‹→.›"}],\n "text": "went‹→.›"\n}',
    "warraq.json": '{"file_name": "a b", "text": "‹w→W›e go‹→.›", "chunks": [{"text": "‹w→W›e", "timestamp": [0, 1]}, '
    '{"text": "go‹→.›", "timestamp": [1, null]}]}',
}


@pytest.mark.parametrize("name", FILES)
def test_only_the_prose_changes_and_sentences_run_on(rewrite, name):
    before, after = both(FILES[name])
    assert rewrite(name, before, sentence) == after


@pytest.mark.parametrize("name", sorted(FILES.keys() - {"a.csv"}))
def test_a_string_is_told_by_its_content(name):
    before, after = both(FILES[name])
    document = read_string(before)
    assert document.write(sentence(passage.text) for passage in document.passages) == after


@pytest.mark.parametrize("name", FILES)
def test_a_live_pipe_gives_the_same_words(tmp_path, name):
    (tmp_path / name).write_text(before := next(both(FILES[name])), encoding="utf-8", newline="")
    results = [
        "".join(part.write(commas(each.text) for each in part.passages) for part in file.parts)
        for file in (open_document(tmp_path / name, pace=pace) for pace in ("whole", "live"))
    ]
    assert results[0] == results[1] != before


SIGNS = [
    *"ab بت\n\n  *_`[]()<>&;#|\\{}\"',.:/@-1",
    "\r\n",
    "<b>",
    "</b>",
    "<p>",
    "&amp;",
    "](x)",
    "0:01",
    "ß",
    "İ",
    "e\u0301",
]
ROUGH = st.lists(st.one_of(st.sampled_from(SIGNS), st.sampled_from(SIGNS), st.characters(codec="utf-8")), max_size=40)
PROSE = ROUGH.map("".join).map(removed).filter(lambda text: not re.search("[\0-\6\ufeff]", text))
FRAMES = {
    "a.txt": "a\n",
    "a.md": "",
    "a.html": "",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\n",
    "a.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n",
    "a.ass": ASS + "Dialogue: 0,0:00:01.00,0:00:02.00,main,,",
}


@pytest.mark.parametrize("name", FRAMES)
@given(text=PROSE)
def test_removing_what_was_added_gives_the_file_back(rewrite, name, text):
    assert removed(rewrite(name, FRAMES[name] + text, everywhere)) == FRAMES[name] + text


@given(texts=st.lists(PROSE, min_size=1, max_size=3), escaped=st.booleans())
def test_removing_what_was_added_gives_the_same_rows(rewrite, texts, escaped):
    rows = [{"note": text, "text": text} for text in texts]
    written = json.loads(rewrite("a.json", json.dumps(rows, ensure_ascii=escaped), everywhere))
    assert [row | {"text": removed(row["text"])} for row in written] == rows
    csv.writer(table := io.StringIO(), quoting=csv.QUOTE_ALL).writerows([["n", "text"], *(["", x] for x in texts)])
    assert removed(rewrite("a.csv", table.getvalue(), everywhere)) == table.getvalue()


@given(text=PROSE)
def test_a_stage_that_reads_lines_changes_the_same_letters(text):
    by_lines, by_passages = (read_string("# a\n\n" + text) for _ in range(2))
    expected = by_passages.write(everywhere(passage.text) for passage in by_passages.passages)
    assert by_lines.write_lines(everywhere(by_lines.lines)) == expected


def test_a_cell_is_quoted_when_it_gains_a_separator(rewrite):
    assert rewrite("a.csv", "id,text\n1,we go\n", commas) == 'id,text\n1,"we, go,"\n'
    assert rewrite("a.csv", "id,Said\n1,we\n", sentence, text_column="said") == "id,Said\n1,We.\n"


@pytest.mark.parametrize(
    "address",
    [
        "https://example.org/wiki/باب_(كتاب)?q=بيت",
        "بريد@مثال.مصر",
        "ملفات/بيت.png",
        "C:\\ملفات\\بيت",
        "/مجلد/بيت",
        "اسم_الملف",
        "#وسم",
        "`ثبت بيت`",
    ],
)
def test_addresses_and_code_keep_their_spelling(rewrite, address):
    assert rewrite("a.txt", f"ب ({address})، و/ب", lambda text: re.sub("[ء-ي]", rf"\g<0>{FATHA}", text)) == (
        f"بَ ({address})، وَ/بَ"
    )


def test_word_times_are_given_with_their_place():
    (passage,) = read_string(next(both(FILES["a.ctm"])).replace(" B ", " A ")).passages
    assert [(passage.text[start:end], *times) for start, end, *times in passage.times] == [
        ("we", 1.0, 1.5),
        ("yes", 1.1, 1.6),
        ("went", 1.5, 2.0),
    ]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("the boats came back\nto the harbour at\nnight.\n", ["the boats came back to the harbour at night."]),
        (textwrap.fill("we went " * 12, 45), [("we went " * 12).strip()]),
        ("a title\nthe boats came back to the harbour.", ["a title", "the boats came back to the harbour."]),
        ("the boats came back\nthe nets were empty", ["the boats came back", "the nets were empty"]),
        ("<p>the bo<b>a</b>ts\ncame<br>back</p><p>late", ["the boats came", "back", "late"]),
        (
            "1\n0:0:1 --> 0:0:2\nthe\nboats\n\n2\n0:0:2 --> 0:0:3\ncame\n\n3\n0:0:9 --> 0:0:10\nso",
            ["the boats came", "so"],
        ),
    ],
)
def test_wrapped_lines_are_read_as_one(text, lines):
    assert read_string(text).lines.splitlines() == lines


def test_long_plain_text_comes_in_parts_of_whole_lines(tmp_path):
    (tmp_path / "a.txt").write_text(text := "we went <i>home</i>\n" * 60_000)
    parts = [part.write_lines(part.lines) for part in open_document(tmp_path / "a.txt", pace="blocks").parts]
    assert "".join(parts) == text
    assert all(len(part) <= 400_000 and part.endswith("\n") for part in parts)


def test_a_word_file_keeps_its_runs_and_other_parts(rewrite):
    made = docx.Document()
    made.add_heading("a trip")
    paragraph = made.add_paragraph("we ب")
    paragraph.add_run("ت").bold = True
    paragraph.add_run(" write\tto بب@")
    paragraph.add_run("example.org").italic = True
    made.add_table(1, 1).cell(0, 0).text = "a cell"
    made.sections[0].footer.paragraphs[0].text = "a foot"
    made.save(saved := io.BytesIO())
    written = io.BytesIO(rewrite("a.docx", saved.getvalue(), lambda text: sentence(text).replace("ب", "بَ")))
    result = docx.Document(written)
    assert [[(run.text, run.bold) for run in each.runs] for each in result.paragraphs] == [
        [("A trip", None)],
        [("We بَ", None), ("ت", True), (" write\tto بب@", None), ("example.org.", None)],
    ]
    assert (result.tables[0].cell(0, 0).text, result.sections[0].footer.paragraphs[0].text) == ("A cell", "A foot")
    old, new = zipfile.ZipFile(saved), zipfile.ZipFile(written)
    assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [
        "word/document.xml",
        "word/footer1.xml",
    ]


def test_a_workbook_changes_in_its_text_column_alone(rewrite):
    made = openpyxl.Workbook()
    for row in (["a title"], ["note", "Text"], ["we go", "we go"], [1, "=A3"], [2, 7], [3]):
        made.active.append(row)
    made.save(saved := io.BytesIO())
    rows = list(openpyxl.load_workbook(io.BytesIO(rewrite("a.xlsx", saved.getvalue(), sentence))).active.values)
    assert rows[1:] == [("note", "Text"), ("we go", "We go."), (1, "=A3"), (2, 7), (3, None)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"%PDF-1.7\n%\xe2\xe3", "is PDF"),
        ("a", b"{\\rtf1 we go}", "is RTF"),
        ("a", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "PNG"),
        ("a", bytes(range(256)), "a binary file"),
        ("a.odt", b"PK\3\4", "OpenDocument"),
        ("a.docx", b"PK\3\4 cut short", "damaged"),
        ("a.txt", b'<?xml version="1.0"?><a>we go</a>', "is XML"),
        ("a.TextGrid", b"we go", "Praat"),
        ("a.yaml", b"a: we go", "settings"),
        ("a.txt", b'{"name": "we go"}', "no 'text' field"),
        ("a.json", b'{"text": "we go",\n', "line 2: not JSON"),
        ("a.csv", b"a,b\n1,2\n", "no column is called text"),
        ("a.csv", b"id,text\n1,well, we go\n", "row 2: more cells"),
        ("a.ctm", b"t A 1.0 0.5 we\nwe go\n", "line 2"),
        ("a.txt", "we go".encode("utf-16-le"), "--encoding"),
    ],
)
def test_other_files_are_refused_by_name(rewrite, name, content, cause):
    with pytest.raises(InputError, match=cause):
        rewrite(name, content, sentence)
