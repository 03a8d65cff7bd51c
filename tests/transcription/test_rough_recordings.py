"""Nothing is invented and nothing lost, on recordings as people make them."""

import numpy as np
import pytest
import tiny
from transformers import pipeline

import warraq
from warraq.recognition.text import normalize
from warraq_core.audio.decoding import load_audio
from warraq_core.audio.packing import SpeechPacker
from warraq_core.diacritization.reading import strip_marks

RATE = tiny.RATE
ENGLISH = [
    "Our train leaves early every morning.",
    "Please bring a warm coat and some water.",
    "Most people stay for a week.",
]


@pytest.fixture(scope="module")
def transcribe():
    return pipeline("transcription", model="openai/whisper-base", punctuator=False)


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def music(seconds, seed=0):
    """Plucked chords with overtones and vibrato."""
    generator, time = np.random.default_rng(seed), np.arange(RATE // 2) / RATE
    notes = 110 * 2 ** (generator.integers(0, 30, (2 * seconds, 3, 1, 1)) / 12) * np.arange(1, 5)[:, None]
    waves = np.sin(2 * np.pi * notes * (time + 2e-4 * np.sin(35 * time))) / np.arange(1, 5)[:, None]
    return (0.1 * waves.sum((1, 2)) * np.exp(-4 * time)).ravel().astype(np.float32)


def pieces_of(samples, fills=True):
    packer = SpeechPacker(29, fills, detects=True)
    return [speech for speech in (*packer.feed(samples), *packer.close()) if speech.stretches]


@pytest.mark.parametrize(
    "sound",
    [tiny.noise(40), np.cumsum(tiny.noise(40)) / 500, np.sin(np.arange(20 * RATE) / 6) / 3, music(40), silence(40)],
    ids=["hiss", "rumble", "tone", "music", "silence"],
)
def test_no_recogniser_is_given_sound_that_is_not_speech(sound):
    assert pieces_of(sound) == []


def test_a_moment_of_doubt_is_not_speech_but_a_lone_word_is(speak):
    time = np.arange(6 * RATE) / RATE
    beeps = [0.2 * np.sin(2 * np.pi * pitch * time) for pitch in range(100, 2000, 100)]
    sounds = [np.concatenate([tiny.noise(3) / 5, beep], dtype=np.float32) for beep in beeps]
    assert [piece for sound in sounds for piece in pieces_of(sound)] == []
    for word, voice in (("no", "en"), ("evet", "tr"), ("نعم", "ar")):
        sound = np.concatenate([silence(3), speak(word, voice), silence(3)])
        assert len(pieces_of(sound + tiny.noise(7)[: len(sound)] / 10)) == 1


def test_speech_is_packed_across_pauses_only_where_that_saves_work(speak):
    samples = np.concatenate([part for text in ENGLISH * 5 for part in (speak(text, "en"), silence(4))])
    assert len(pieces_of(samples, fills=False)) == 15
    assert [speech.seconds > 20 for speech in pieces_of(samples)][:-1] == [True]
    for stretch in (stretch for speech in pieces_of(samples) for stretch in speech.stretches):
        assert np.array_equal(
            stretch.sound.samples, samples[stretch.sound.first_sample :][: len(stretch.sound.samples)]
        )


@pytest.mark.real
def test_words_keep_to_their_own_clips_and_quiet_speech_is_speech(transcribe, speak):
    gaps, clips = [silence(12), tiny.noise(7) / 5, music(9)], [speak(text, "en") for text in ENGLISH]
    parts = [part for gap, clip, level in zip(gaps, clips, (1, 0.03, 1), strict=True) for part in (gap, clip * level)]
    limits = (np.cumsum(list(map(len, parts))) / RATE).reshape(3, 2)
    chunks = transcribe(np.concatenate(parts))["chunks"]
    inside = [
        [each["text"] for each in chunks if start - 0.1 < each["timestamp"][0] < each["timestamp"][1] < end + 0.1]
        for start, end in limits
    ]
    assert [normalize(" ".join(words)) for words in inside] == list(map(normalize, ENGLISH))
    assert sum(map(len, inside)) == len(chunks)


@pytest.mark.real
def test_the_language_may_change_and_the_later_stages_follow_it(transcribe, data):
    arabic, english = (
        load_audio(warraq.read_speech_corpus([data / corpus / "validation"])[0]["audio"])
        for corpus in ("arabic-news", "ljspeech")
    )
    chunks = transcribe(np.concatenate([music(30), arabic, silence(1), english]))["chunks"]
    change = 30.5 + len(arabic) / RATE
    assert all(each["language"] == ("ar" if each["timestamp"][0] < change else "en") for each in chunks)
    assert " ".join(each["text"] for each in chunks).endswith("arts and crafts represented in the exhibition.")
    assert all(strip_marks(each["text"]) != each["text"] for each in chunks if each["language"] == "ar")


@pytest.mark.real
def test_short_clips_are_judged_by_those_around_them(transcribe, data):
    clips = list(warraq.read_speech_corpus([data / "arabic-voices/validation"])["audio"])[:16]
    assert {result["language"] for result in transcribe(clips) if result["chunks"]} == {"ar"}
