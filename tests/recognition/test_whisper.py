"""Our decoding loop beside that of transformers, on checkpoints of every age."""

import copy

import numpy as np
import pytest
import transformers
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline
from transformers.models.whisper.generation_whisper import _dynamic_time_warping

import warraq
from warraq_core.audio.decoding import load_audio
from warraq_core.recognition.token_times import _warp

NAME = "openai/whisper-base"
OPTIONS = {"precision": "full", "punctuator": False, "diacritizer": False, "detect_speech": False}
GERMAN, TRANSLATE, TRANSCRIBE, NO_TIMESTAMPS = 50261, 50358, 50359, 50363


@given(st.integers(1, 9), st.integers(1, 30), st.integers(0, 99))
def test_warping_finds_the_stock_path(tokens, frames, seed):
    scores = np.random.default_rng(seed).normal(size=(tokens, frames))
    rows, columns = _dynamic_time_warping(-scores)
    assert _warp(scores).tolist() == columns[np.diff(rows, prepend=-1) > 0].tolist()


@pytest.fixture(scope="module")
def stock():
    model = transformers.WhisperForConditionalGeneration.from_pretrained(NAME, attn_implementation="eager")
    return model, transformers.WhisperProcessor.from_pretrained(NAME)


def generated(model, processor, samples, **options):
    inputs = processor(samples, sampling_rate=16_000, return_attention_mask=True, return_tensors="pt")
    output = model.generate(**inputs, force_unique_generate_call=True, **options)
    return output, processor.decode(
        output["sequences"][0] if isinstance(output, dict) else output[0], skip_special_tokens=True
    ).strip()


@pytest.mark.real
@pytest.mark.parametrize(("corpus", "language"), [("ljspeech", "en"), ("arabic-voices", "ar")])
def test_words_and_times_are_those_of_generate(stock, data, corpus, language):
    samples = load_audio(warraq.read_speech_corpus([data / corpus / "validation"])[1]["audio"])
    output, text = generated(*stock, samples, language=language, output_attentions=True, return_dict_in_generate=True)
    result = pipeline("transcription", model=stock[0], **OPTIONS)(samples, language=language)
    assert result["text"] == text
    # `generate` leaves out where the heads looked before the first token, and so gives that token no time.
    times = stock[0]._extract_token_timestamps(
        output, stock[0].generation_config.alignment_heads, num_frames=len(samples) // 160, num_input_ids=3
    )
    for chunk in result["chunks"]:
        assert (times - chunk["timestamp"][1]).abs().min() < 0.021


def without_generation_config(model):
    model.generation_config = transformers.GenerationConfig.from_model_config(model.config)
    model.generation_config.forced_decoder_ids = model.config.forced_decoder_ids = None


def forcing(*tokens):
    def change(model):
        model.generation_config.forced_decoder_ids = [list(pair) for pair in enumerate((*tokens, NO_TIMESTAMPS), 1)]

    return change


def with_a_teachers_heads(model):
    model.generation_config.alignment_heads = [[3, 1], [19, 11]]


@pytest.mark.real
@pytest.mark.parametrize(
    ("change", "asked", "like"),
    [
        (without_generation_config, "de", {"language": "de"}),
        (without_generation_config, None, {}),
        (forcing(GERMAN, TRANSCRIBE), None, {"language": "de"}),
        (forcing(GERMAN, TRANSCRIBE), "eng", {"language": "en"}),
        (forcing(GERMAN, TRANSLATE), None, {"language": "de", "task": "translate"}),
        (with_a_teachers_heads, None, {}),
    ],
)
def test_older_and_distilled_checkpoints(stock, speak, change, asked, like):
    samples = (
        speak("Guten Morgen, meine Damen und Herren.", "de")
        if like.get("language") == "de"
        else speak("Good morning to you all.", "en")
    )
    change(model := copy.deepcopy(stock[0]))
    result = pipeline("transcription", model=model, **OPTIONS)(samples, language=asked)
    assert (result["text"], result["language"]) == (generated(*stock, samples, **like)[1], like.get("language", "en"))


@pytest.mark.real
def test_an_unknown_language_is_refused(stock, speak):
    with pytest.raises(warraq.InputError, match="does not know the language 'wo'"):
        pipeline("transcription", model=stock[0], **OPTIONS)(speak("hello there", "en"), language="wo")
