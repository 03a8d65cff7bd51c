"""The fast path beside the plain one, on real models. The rates on whole sets are in docs/benchmarks.md."""

import numpy as np
import pytest
import tiny
from transformers import pipeline

import warraq
from warraq.diacritization.metric import diacritization_errors
from warraq.recognition.metric import recognition_errors
from warraq_core.audio.decoding import load_audio
from warraq_core.diacritization.reading import strip_marks

pytestmark = pytest.mark.real


def fast_and_plain(task, model, inputs, **options):
    pipelines = (pipeline(task, model=model, precision=precision, **options) for precision in ("fast", "full"))
    return ([result["text"] for result in each(inputs)] for each in pipelines)


def test_listening(data):
    rows = warraq.read_speech_corpus([data / "arabic-recitation/validation"]).select(range(12))
    inputs = [{"text": strip_marks(row["text"]), "audio": row["audio"]} for row in rows]
    assert diacritization_errors(*fast_and_plain("diacritization", None, inputs))["der"] < 0.5


@pytest.mark.parametrize("model", ["facebook/wav2vec2-base-960h", "openai/whisper-base"])
def test_recognition(data, model):
    rows = warraq.read_speech_corpus([data / "ljspeech/validation"]).select(range(3))
    samples = np.concatenate([load_audio(row["audio"]) for row in rows])
    assert recognition_errors(*fast_and_plain("transcription", model, [samples], punctuator=False))["cer"] < 0.5


def test_scoring(data):
    words = tiny.bare((data / "punctuation/validation/podcasts.txt").read_text(encoding="utf-8")).split()
    texts = [" ".join(words[start : start + 25]) for start in range(0, 100, 25)]
    fast, plain = fast_and_plain("punctuation-restoration", "HuggingFaceTB/SmolLM2-135M", texts)
    assert fast == plain
