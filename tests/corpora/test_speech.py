import json
import unicodedata

import datasets
import openpyxl
import pytest
import tiny

from warraq import InputError, read_speech_corpus
from warraq.corpora.rows import CorpusOptions
from warraq_core.audio.decoding import load_audio
from warraq_core.documents.corpus_kinds import is_speech_corpus
from warraq_core.documents.transcripts import format_transcript

NAMES = ["a/صوت 1.wav", "a/é.wav", "b/3.wav", "b/4.wav"]
TEXTS = ["NA", "null", "007", "mé ńdzá, sɔ"]


@pytest.fixture
def folder(tmp_path):
    for number, name in enumerate(NAMES, start=1):
        tiny.write_wav(tmp_path / name, tiny.noise(number / 10))
    return tmp_path


def contents(source, **options):
    rows = read_speech_corpus([source], CorpusOptions(**options))
    return sorted((round(len(load_audio(row["audio"])) / 1600), row["text"]) for row in rows)


def table(header="file_name,transcription", separator=",", names=NAMES):
    return "\n".join([header, *(f'{name}{separator}"{text}"' for name, text in zip(names, TEXTS, strict=True))]) + "\n"


EXPECTED = list(enumerate(TEXTS, start=1))
TABLES = {
    "clean": table().encode(),
    "byte order mark": table().encode("utf-8-sig"),
    "utf-16": table("file_name\ttranscription", "\t").encode("utf-16"),
    "crlf, no final newline": table().strip().replace("\n", "\r\n").encode(),
    "empty rows": table().replace("\n", "\n\n,\n").encode(),
    "title": f"My recordings,\nMay 2026\n\n{table()}".encode(),
    "semicolons": table("Path;Sentence", ";").encode(),
    "spaced header": table("File Name, TEXT", ", ").encode(),
    "backslashes": table("audio,text").replace("/", "\\").encode(),
    "another computer's paths": table(names=[f"C:\\Users\\me\\{name}" for name in NAMES]).encode(),
    "decomposed names": table(names=[unicodedata.normalize("NFD", name) for name in NAMES]).encode(),
    "no folders or suffixes": table(names=[name[2:-4] for name in NAMES]).encode(),
}


@pytest.mark.parametrize("variant", TABLES)
def test_a_table_as_people_save_it(folder, variant):
    (folder / "metadata.csv").write_bytes(TABLES[variant])
    assert contents(folder) == EXPECTED


def test_excel(folder):
    book = openpyxl.Workbook()
    for row in [["Field notes"], [], ["Audio", "Text"], *zip(NAMES, TEXTS, strict=True)]:
        book.active.append(row)
    book.save(folder / "Recordings.xlsx")
    assert contents(folder) == EXPECTED


def test_a_manifest(folder):
    rows = [json.dumps({"audio_filepath": name, "text": text}) for name, text in zip(NAMES, TEXTS, strict=True)]
    (folder / "manifest.jsonl").write_text("\r\n\r\n".join(rows), encoding="utf-8-sig")
    assert contents(folder) == EXPECTED


def test_text_files_beside_the_recordings(folder):
    for name, text in zip(NAMES, TEXTS, strict=True):
        (folder / name).with_suffix(".txt").write_text(f"{text}\r\n", encoding="utf-16")
    assert contents(folder) == EXPECTED
    assert set(read_speech_corpus([folder])["speaker"]) == {"a", "b"}


def test_a_table_whose_recordings_are_elsewhere(folder, tmp_path_factory):
    apart = tmp_path_factory.mktemp("table")
    (apart / "metadata.csv").write_text(table(names=[folder / name for name in NAMES]), encoding="utf-8")
    assert is_speech_corpus(apart)
    assert contents(apart) == EXPECTED


def test_a_stray_table_does_not_make_a_folder_of_text_a_speech_corpus(tmp_path):
    for name in ("story.txt", "sources.csv", "counts.csv"):
        (tmp_path / name).write_text("title,words")
    assert not is_speech_corpus(tmp_path)


def test_parquet(folder):
    cells = [{"bytes": (folder / name).read_bytes(), "path": f"gone/{name}"} for name in NAMES]
    rows = datasets.Dataset.from_dict({"audio": cells, "sentence": TEXTS})
    rows.cast_column("audio", datasets.Audio(decode=False)).to_parquet(folder / "train.parquet")
    assert contents(folder / "train.parquet") == EXPECTED


@pytest.mark.parametrize("typed", ['"Go," he said\tx\nv\tb/4.wav\t"on', '"""Go,"" he said"\tx\nv\tb/4.wav\t"""on"'])
def test_both_of_common_voices_quoting_styles(folder, typed):
    (folder / "train.tsv").write_text(f"client_id\tpath\tsentence\tage\nu\tb/3.wav\t{typed}\ty\n")
    assert contents(folder) == [(3, '"Go," he said'), (4, '"on')]


def test_a_real_common_voice_release(data):
    rows = read_speech_corpus([data / "common-voice/mn"])
    assert len(rows) == 100
    assert all(rows["text"])
    assert len(load_audio(rows[0]["audio"])) > tiny.RATE


@pytest.mark.parametrize("suffix", ["eaf", "TextGrid", "srt", "vtt"])
def test_our_own_transcripts_can_be_trained_on(tmp_path, suffix):
    tiny.write_wav(tmp_path / "story.wav", tiny.noise(9))
    words = [("ńdzá", 1.0, 1.5), ('"&"', 1.5, 2.5), ("sɔ", 5.0, 7.0)]
    result = {"chunks": [{"text": text, "timestamp": times} for text, *times in words], "duration": 9}
    (tmp_path / f"story.{suffix}").write_text(format_transcript(result, suffix.lower(), "story.wav"), encoding="utf-8")
    margins = 3 if suffix in ("eaf", "TextGrid") else 0
    assert contents(tmp_path) == [(15 + margins, 'ńdzá "&"'), (20 + margins, "sɔ")]


@pytest.mark.parametrize(
    ("content", "message", "option"),
    [
        ("path,text\nb/3.wav,é".encode("cp1252"), "line 2.*--encoding", {"encoding": "cp1252"}),
        ("path,text,sentence\nb/3.wav,é,x".encode(), "text or sentence.*--text-column", {"text_column": "text"}),
        ("path,words\nb/3.wav,é".encode(), "--text-column", {"text_column": "Words"}),
        ("clip,text\nb/3.wav,é".encode(), "--audio-column", {"audio_column": "clip"}),
    ],
)
def test_an_ambiguous_table_names_the_option_that_settles_it(folder, content, message, option):
    (folder / "metadata.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"metadata.csv.*{message}"):
        contents(folder)
    assert contents(folder, **option) == [(3, "é")]


def test_an_unquoted_separator_is_not_read_as_a_shorter_transcript(folder):
    (folder / "metadata.csv").write_text("path,text\nb/3.wav,yes\nb/4.wav,yes, please\n")
    with pytest.raises(InputError, match="row 3: more cells"):
        contents(folder)


@pytest.mark.parametrize("offset", ["NaN", "Infinity", "null", "-1", '"soon"'])
def test_a_time_that_is_no_time_is_refused(folder, offset):
    (folder / "manifest.jsonl").write_text(f'{{"audio": "b/3.wav", "text": "a", "offset": {offset}, "duration": 0.1}}')
    with pytest.raises(InputError, match="row 1: offset and duration"):
        contents(folder)
