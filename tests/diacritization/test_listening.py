"""The bundled model with real Whisper, on synthetic and on recorded speech."""

import shutil

import numpy as np
import pytest
import tiny
from prepare_arabic_speech import synthesize

import warraq
from warraq.diacritization.evaluation import evaluate_diacritizer
from warraq.diacritization.metric import diacritization_errors
from warraq_core.audio.decoding import load_audio
from warraq_core.diacritization.reading import read, strip_marks

pytestmark = pytest.mark.real

MINIMAL_PAIRS = [
    ("شَرِبَ الْمَاءَ الْيَوْمَ", "شُرِبَ الْمَاءُ الْيَوْمَ"),
    ("فَتَحَ الْبَابَ هُنَا", "فُتِحَ الْبَابُ هُنَا"),
    ("ضَرَبَ الْوَلَدَ هُنَا", "ضُرِبَ الْوَلَدُ هُنَا"),
    ("سَمِعْتُ الْخَبَرَ", "سَمِعْتَ الْخَبَرَ"),
    ("يَعْرِفُ الطَّرِيقَ جَيِّدًا", "يُعْرَفُ الطَّرِيقُ جَيِّدًا"),
]


def first_word(text):
    return read(text).spell(read(text).marks)[0]


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
@pytest.mark.parametrize("spoken", [text for pair in MINIMAL_PAIRS for text in pair])
def test_the_output_follows_the_sound(diacritize, spoken, tmp_path):
    synthesize(spoken, tmp_path / "a.wav", voice="m8")  # not among the training voices
    result = diacritize({"text": strip_marks(spoken), "audio": tmp_path / "a.wav"})
    assert first_word(result["text"]) == first_word(spoken)


@pytest.mark.parametrize(
    "audio", [np.zeros(0), np.zeros(32_000), tiny.noise(0.01), tiny.noise(3), tiny.whistle("abko")]
)
def test_bad_sound_does_no_harm(diacritize, audio):
    result = diacritize({"text": "ذهب الطالب إلى المدرسة", "audio": audio})
    assert (result["text"], result["used_audio"]) == (diacritize("ذهب الطالب إلى المدرسة")["text"], False)


@pytest.fixture(scope="module")
def rows(data):
    return list(warraq.read_speech_corpus([data / "arabic-recitation/validation"]))[:30]


def test_a_few_words_do_not_fit_unrelated_longer_clips(diacritize, rows, data):
    texts = [
        " ".join(row["text"].split()[:3]) for row in warraq.read_speech_corpus([data / "arabic-voices/validation"])
    ]
    english = list(warraq.read_speech_corpus([data / "ljspeech/validation"]))[:10]
    clips = [row["audio"] for row in (*rows[:10], *english)] * 3
    results = diacritize([{"text": strip_marks(text), "audio": clip} for text, clip in zip(texts, clips, strict=False)])
    assert [result["text"] for result in results if result["used_audio"]] == []


def test_a_long_recording_with_extra_speech_and_unspoken_text(diacritize, rows):
    spoken, written = rows[:12] + rows[14:], rows[:20] + rows[22:]
    clips = [load_audio(row["audio"]) for row in spoken]
    result = diacritize(
        {"text": "\n".join(strip_marks(row["text"]) for row in written), "audio": np.concatenate(clips)}
    )
    pairs = [(line, row) for line, row in zip(result["text"].split("\n"), written, strict=True) if row in spoken]
    together = diacritization_errors([line for line, _ in pairs], [row["text"] for _, row in pairs])["wer_marked"]
    apart, unheard = (
        evaluate_diacritizer(diacritize, [row for _, row in pairs], listens).scores["wer_marked"]
        for listens in (True, False)
    )
    assert together <= apart + 2 < unheard
    assert result["words"][-1]["timestamp"][0] > sum(map(len, clips[:-1])) / tiny.RATE
