"""The chain as a stream, with a recogniser that says what it is told to."""

from functools import cache

import numpy as np
import pytest
import tiny
from transformers import pipeline

from warraq_core.audio import decoding
from warraq_core.diacritization.reading import strip_marks
from warraq_core.documents.words import TimedWord, joined
from warraq_core.errors import InputError
from warraq_core.recognition.recognizer import Language, Recognition, RecognitionOptions, in_recording
from warraq_core.transcription.punctuating import Punctuating
from warraq_core.transcription.session import TranscriptionSession
from warraq_core.transcription.vowelling import Vowelling

ARABIC = strip_marks(" ".join(tiny.VOWELLED)).split()


class Dictation:
    """Gives a word for every half second."""

    piece_seconds, pieces_at_once, fills_pieces = 5.0, 1, False

    def __init__(self):
        self.said = []

    def recognize(self, pieces, languages, options):
        return [
            Recognition(in_recording([self.word(n / 2) for n in range(int(2 * speech.seconds))], speech))
            for speech in pieces
        ]

    def word(self, start):
        self.said.append(ARABIC[len(self.said) % len(ARABIC)])
        return TimedWord(self.said[-1], start, start + 0.4, language="ar")


class Listener:
    """Marks each word with a fatha, and notes the texts and the seconds of sound that it is given."""

    listens = True

    def __init__(self):
        self.calls = []

    def diacritize(self, inputs, *options):
        ((document, samples),) = inputs
        text = document.lines
        self.calls.append((text.split(), len(samples) / tiny.RATE))
        return [{"text": " ".join(word + "\u064e" for word in text.split())}]


def test_a_long_stream_is_vowelled_in_context_with_its_own_sound_and_little_of_it_held():
    dictation, listener = Dictation(), Listener()
    session = TranscriptionSession(
        dictation, (Punctuating(None), Vowelling(lambda: listener)), Language(), RecognitionOptions(), False
    )
    words = []
    for second in range(400):
        words += session.feed(np.zeros(tiny.RATE) if 100 <= second < 300 else tiny.noise(1, second))
        assert len(dictation.said) - len(words) <= (0 if 115 < second < 300 else 3)
    words += session.close()
    assert joined(words) == " ".join(word + "\u064e" for word in dictation.said)
    assert [word.start for word in words] == sorted(word.start for word in words)
    assert all(len(text) / 2 <= seconds <= len(text) / 2 + 3 for text, seconds in listener.calls)
    assert max(seconds for _, seconds in listener.calls) < 12
    assert len(listener.calls[1][0]) > 9
    with pytest.raises(InputError, match="closed"):
        session.feed(tiny.noise(1))


@pytest.mark.parametrize("block", [333, 16_000, 10**7])
def test_a_stream_gives_the_words_of_the_file_however_it_is_cut(head_recognizer, tagger, block):
    transcribe = whistling(head_recognizer, tagger)
    samples = tiny.whistle(" ".join(tiny.whistled_sentences(36, seed=3)))
    blocks = iter(np.split(samples, range(block, len(samples), block)))
    assert list(transcribe.stream(blocks)) == transcribe(samples)["chunks"] != []


@cache
def whistling(recognizer, tagger):
    return pipeline("transcription", model=str(recognizer), punctuator=str(tagger))


def test_a_recording_is_decoded_once(head_recognizer, whisper, tmp_path, monkeypatch):
    diacritize = pipeline("diacritization", model=tiny.diacritizer(whisper, prefix_tokens=10), precision="full")
    transcribe = pipeline("transcription", model=str(head_recognizer), punctuator=False, diacritizer=diacritize)
    transcribe.stage.recognizer = dictation = Dictation()
    opened, decode = [], decoding._from_file
    monkeypatch.setattr(decoding, "_from_file", lambda *inputs: opened.append(inputs) or decode(*inputs))
    text = transcribe(tiny.write_wav(tmp_path / "talk.wav", tiny.noise(12)))["text"]
    assert strip_marks(text) == " ".join(dictation.said) != text
    assert len(opened) == 1
