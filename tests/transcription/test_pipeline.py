import json
import shutil

import numpy as np
import pytest
import tiny
from transformers import pipeline
from transformers.pipelines.pt_utils import KeyDataset

import warraq
from warraq.recognition.metric import recognition_errors
from warraq_core.audio.decoding import load_audio
from warraq_core.diacritization.reading import strip_marks
from warraq_core.documents.words import TimedWord
from warraq_core.transcription.transcriber import Transcriber
from warraq_core.transcription.vowelling import is_bare_arabic


@pytest.fixture(scope="module")
def transcribe(head_recognizer):
    return pipeline("transcription", model=str(head_recognizer))


def test_a_long_recording_keeps_every_word_at_its_time(transcribe):
    texts = tiny.whistled_sentences(12, seed=3)
    result = transcribe(tiny.whistle(" ".join(texts * 3)))
    assert result["duration"] > 2 * transcribe.stage.recognizer.piece_seconds
    assert recognition_errors([result["text"]], [" ".join(texts * 3)])["cer"] < 20
    assert result["chunks"][-1]["timestamp"][1] == pytest.approx(result["duration"], abs=0.6)
    assert all(0 < chunk["confidence"] <= 1 for chunk in result["chunks"])


@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(48_000), tiny.noise(0.01)])
def test_silence_gives_no_words(transcribe, samples):
    assert transcribe(samples)["chunks"] == []


def test_lists_generators_and_data_sets(transcribe, whistled):
    rows = warraq.read_speech_corpus([whistled]).select(range(3))
    expected = [transcribe(row["audio"]) for row in rows]
    assert transcribe(list(rows["audio"])) == expected
    assert list(transcribe(row["audio"] for row in rows)) == expected
    assert list(transcribe(KeyDataset(rows, "audio"))) == expected
    assert transcribe([]) == []


def test_a_saved_pipeline_keeps_its_stages(head_recognizer, tagger, tmp_path):
    first = pipeline("transcription", model=str(head_recognizer), punctuator=str(tagger))
    first.save_pretrained(tmp_path)
    result = pipeline("transcription", model=str(tmp_path))(tiny.whistle("ab ko"))
    assert result == first(tiny.whistle("ab ko"))
    assert result["text"][-1] in ".?"


@pytest.mark.parametrize(
    ("name", "folder", "saved"),
    [("large", warraq.LARGE_DIACRITIZER, True), ("compact", warraq.DEFAULT_DIACRITIZER, "compact")],
)
def test_a_bundled_diacritizer_is_saved_by_a_name_that_holds_on_any_machine(
    head_recognizer, tmp_path, name, folder, saved
):
    for stage in (name, folder, pipeline("diacritization", folder)):
        pipeline("transcription", model=str(head_recognizer), diacritizer=stage).save_pretrained(tmp_path)
        assert json.loads((tmp_path / "stages.json").read_bytes()) == {"diacritizer": saved}


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("ذهب الطالب", None, True),
        ("ذَهَبَ الطَّالِبُ", "ar", False),
        ("این کتاب خوب است", None, False),
        ("اسم", "ur", False),
        ("hello", "ar", False),
    ],
)
def test_only_bare_arabic_is_diacritized(text, language, expected):
    assert is_bare_arabic([TimedWord(text, 0, 1)], language) == expected


def test_one_bad_file_does_not_stop_the_others(command, head_recognizer, whistled, tmp_path):
    (tmp_path / "bad.wav").write_text("not audio")
    files = [whistled / "0.wav", tmp_path / "bad.wav", whistled / "1.wav"]
    outcome = command("transcribe", *files, "--model", head_recognizer, "--format", "srt", "-o", tmp_path / "out")
    assert outcome.status == 1
    assert "bad.wav is not an audio" in outcome.err
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["0.srt", "1.srt"]


def test_a_killed_corpus_run_resumes_with_each_row_once(command, head_recognizer, whistled, tmp_path, monkeypatch):
    corpus = shutil.copytree(whistled, tmp_path / "corpus")
    arguments = ("transcribe", corpus, "--model", head_recognizer)
    whole, calls, real = command(*arguments).out, [], Transcriber._transcribe

    def run(self, options, inputs):
        calls.append(inputs)
        if len(calls) == 16:
            raise KeyboardInterrupt
        return real(self, options, inputs)

    monkeypatch.setattr(Transcriber, "_transcribe", run)
    assert command(*arguments, "-o", tmp_path / "rows.jsonl") == (130, "", "warraq: interrupted\n")
    assert not (tmp_path / "rows.jsonl").exists()
    assert command(*arguments, "-o", tmp_path / "rows.jsonl").status == 0
    assert (tmp_path / "rows.jsonl").read_text() == whole
    assert len(calls) == 41
    assert [json.loads(line)["file_name"] for line in whole.splitlines()] == [f"{row}.wav" for row in range(40)]


@pytest.mark.real
def test_english_comes_out_punctuated(data):
    rows = warraq.read_speech_corpus([data / "ljspeech/validation"]).select(range(4))
    transcribe = pipeline("transcription", model="facebook/wav2vec2-base-960h")
    text = transcribe(np.concatenate([load_audio(row["audio"]) for row in rows]))["text"]
    assert recognition_errors([text], [" ".join(rows["text"])])["wer"] < 15
    assert text[0].isupper()
    assert text[1].islower()
    assert "," in text
    assert text.endswith(".")


@pytest.mark.real
def test_arabic_comes_out_vowelled(data):
    row = warraq.read_speech_corpus([data / "arabic-voices/validation"])[0]
    result = pipeline("transcription", model="openai/whisper-base")(row["audio"], language="ar")
    assert len(result["text"]) > 1.4 * len(strip_marks(result["text"]))
    assert 0 <= result["chunks"][0]["timestamp"][0] < result["chunks"][-1]["timestamp"][1] <= result["duration"]
