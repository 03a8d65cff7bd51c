"""Our decoding loop and word times, beside those of transformers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline
from transformers.models.whisper.generation_whisper import _dynamic_time_warping

import warraq
from warraq_core.audio.decoding import load_audio
from warraq_core.recognition.token_times import _warp


@given(st.integers(1, 9), st.integers(1, 30), st.integers(0, 99))
def test_warping_finds_the_stock_path(tokens, frames, seed):
    scores = np.random.default_rng(seed).normal(size=(tokens, frames))
    rows, columns = _dynamic_time_warping(-scores)
    assert _warp(scores).tolist() == columns[np.diff(rows, prepend=-1) > 0].tolist()


@pytest.fixture(scope="module")
def transcribe():
    return pipeline("transcription", model="openai/whisper-base", precision="full", punctuator=False, diacritizer=False)


@pytest.mark.real
@pytest.mark.parametrize(("corpus", "language"), [("ljspeech", "en"), ("arabic-voices", "ar")])
def test_words_and_times_are_those_of_generate(transcribe, data, corpus, language):
    samples = load_audio(warraq.read_speech_corpus([data / corpus / "validation"])[1]["audio"])
    inputs = transcribe.feature_extractor(
        samples, sampling_rate=16_000, return_attention_mask=True, return_tensors="pt"
    )
    stock = transcribe.model.generate(
        **inputs, language=language, return_token_timestamps=True, force_unique_generate_call=True
    )
    result = transcribe(samples, language=language)
    assert result["text"] == transcribe.tokenizer.decode(stock["sequences"][0], skip_special_tokens=True).strip()
    for chunk in result["chunks"]:
        assert (stock["token_timestamps"] - chunk["timestamp"][1]).abs().min() < 0.021


@pytest.mark.real
def test_the_language_is_detected_and_an_unknown_one_is_refused(transcribe, data):
    clip = warraq.read_speech_corpus([data / "arabic-recitation/validation"])[1]["audio"]
    assert transcribe(clip)["language"] == "ar"
    with pytest.raises(warraq.InputError, match="does not know the language 'wo'"):
        transcribe(clip, language="wo")
