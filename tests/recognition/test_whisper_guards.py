"""What is done when Whisper goes wrong, on a decoder that says what it is told to."""

from types import SimpleNamespace

import numpy as np
import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from warraq_core.audio.pauses import Piece
from warraq_core.audio.speech import Speech, Stretch
from warraq_core.documents.words import joined
from warraq_core.recognition import whisper
from warraq_core.recognition.recognizer import Language, LeftOut, RecognitionOptions
from warraq_core.recognition.whisper_decoding import WhisperSettings

RATE = 16_000
END, START, PROMPT, TASK, NO_SPEECH, NO_TIMES, TAMIL, SIZE = range(256, 264)
TOKENIZER = Tokenizer(models.BPE({sign: n for n, sign in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}, []))
TOKENIZER.pre_tokenizer, TOKENIZER.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()


def utterances(count):
    """Three seconds each, ten apart. An utterance's samples are its number."""
    sounds = (Piece(10 * RATE * n, np.full(3 * RATE, n, np.float32)) for n in range(count))
    return Speech(tuple(Stretch(sound, sound.start + 0.2, sound.start + 2.8) for sound in sounds))


class Scripted:
    """`script` gives the text for each of the utterances in a window, and the logit that it is written with."""

    def __init__(self, script, no_speech=-20.0, misplaces=False):
        self.script, self.no_speech, self.misplaces, self.prompts = script, no_speech, misplaces, []

    def encode(self, speech):
        texts, self.sureness = self.script([int(stretch.sound.samples[0]) for stretch in speech.stretches])
        encoded = [TOKENIZER.encode(text).ids for text in texts]
        self.tokens = [token for ids in encoded for token in ids]
        self.frames = [150 * n + 10 + 130 * k // len(ids) for n, ids in enumerate(encoded) for k in range(len(ids))]
        if self.misplaces:
            self.frames = [frame // len(texts) for frame in self.frames]
        return [np.zeros((1, 1, 1))] * 2

    def __call__(self, token, position, past, *sound):
        self.read = [*(self.read if position else []), int(token[0])]
        place = len(self.read) - self.read.index(NO_TIMES) - 1 if NO_TIMES in self.read else None
        logits, looked = np.zeros(SIZE), np.zeros((1, 1500))
        logits[END], logits[NO_SPEECH] = -20, self.no_speech if place is None else -20
        if place is not None:
            self.prompts += [self.read] * (place == 0)
            logits[[*self.tokens, END][min(place, len(self.tokens))]] = self.sureness
            centre = [*self.frames, self.frames[-1] + 5][min(place, len(self.frames))]
            looked[0] = np.exp(-(((np.arange(1500) - centre) / 4) ** 2)) + 1e-3
        return [logits, np.zeros((1, 2, 1, 1, 1)), looked]


def recognize(scripted, speech, vocabulary=()):
    settings = WhisperSettings(
        {"kind": "samples"}, START, END, PROMPT, NO_TIMES, TASK, {"ta": TAMIL}, {}, None, [], [], 448, True
    )
    parts = SimpleNamespace(file=lambda name: TOKENIZER.to_str().encode(), runner=lambda name: scripted)
    recognizer = whisper.WhisperRecognizer(settings, parts)
    recognizer._encode = scripted.encode
    return recognizer.recognize([speech], [Language("tam", True)], RecognitionOptions(vocabulary=vocabulary))[0]


def sentence(number, letters="abcdefghijklmnop", words=5):
    generator = np.random.default_rng(number)
    return "".join(" " + "".join(generator.choice(list(letters), 5)) for _ in range(words))


def test_each_word_lies_in_its_own_utterance_with_its_confidence_and_language():
    words = recognize(Scripted(lambda heard: (list(map(sentence, heard)), 9.0)), utterances(4)).words
    assert joined(words) == "".join(map(sentence, range(4))).strip()
    assert all(10 * (n // 5) + 0.1 < word.start < word.end <= 10 * (n // 5) + 2.81 for n, word in enumerate(words))
    assert {word.language for word in words} == {"ta"}
    assert [word.confidence for word in words] == pytest.approx([(np.exp(9) / (np.exp(9) + 260)) ** 6] * 20, abs=0.002)


def test_a_piece_that_reaches_the_token_limit_loses_nothing():
    def tamil(number):
        return sentence(number, "அஆஇகஙசஞடணதநபமயரலவ", words=7)

    found = recognize(Scripted(lambda heard: (list(map(tamil, heard)), 20.0)), utterances(9))
    assert (joined(found.words), found.left_out) == ("".join(map(tamil, range(9))).strip(), [])


@pytest.mark.parametrize("loop", [" -" * 300, " 2.5-" * 110, " a short phrase that comes again and again" * 4])
def test_only_the_speech_that_loops_is_left_out(loop):
    scripted = Scripted(lambda heard: ([loop if each == 3 else sentence(each) for each in heard], 20.0))
    found = recognize(scripted, utterances(3 + 1).part(1))
    assert joined(found.words).startswith(sentence(1).strip())
    assert found.left_out == [LeftOut(pytest.approx(found.left_out[0].start), 32.8, "repetitive")]
    assert len(found.words) + 5 * round((32.8 - found.left_out[0].start) // 10) == 10


@pytest.mark.parametrize(
    ("sureness", "no_speech", "has_words", "reasons"),
    [(4.0, -20, False, ["unlikely"]), (4.0, 20, False, []), (20.0, 20, True, [])],
)
def test_unlikely_text_is_left_out_and_no_speech_alone_drops_nothing(sureness, no_speech, has_words, reasons):
    found = recognize(Scripted(lambda heard: ([sentence(0)], sureness), no_speech), utterances(1))
    assert (bool(found.words), [each.reason for each in found.left_out]) == (has_words, reasons)


@pytest.mark.parametrize("skipped", [0, 1, 2])
def test_an_utterance_that_was_passed_over_is_heard_again(skipped):
    scripted = Scripted(lambda heard: (["" if n == skipped and len(heard) > 1 else sentence(n) for n in heard], 20.0))
    assert joined(recognize(scripted, utterances(3)).words) == "".join(map(sentence, range(3))).strip()


def test_speech_that_was_passed_over_with_no_pause_around_it_is_heard_again():
    class Jumping(Scripted):
        def encode(self, speech):
            sound = super().encode(utterances(int(speech.samples.max()) + 1).part(int(speech.samples.min())))
            self.frames = np.minimum(self.frames, 50 * speech.seconds - 6).tolist()
            return sound

    samples = np.repeat(np.arange(4, dtype=np.float32), 3 * RATE)
    scripted = Jumping(lambda heard: (["" if n in (1, 2) and len(heard) == 4 else sentence(n) for n in heard], 20.0))
    found = joined(recognize(scripted, Speech.whole(samples)).words)
    assert all(sentence(n).strip() in found for n in range(4))


def test_words_with_wrong_times_do_not_come_twice():
    scripted = Scripted(lambda heard: (list(map(sentence, heard)), 20.0), misplaces=True)
    assert joined(recognize(scripted, utterances(2)).words) == "".join(map(sentence, range(2))).strip()


def test_a_vocabulary_is_the_text_before_the_piece(caplog):
    scripted = Scripted(lambda heard: ([sentence(0)], 20.0))
    recognize(scripted, utterances(1), ("Wolof", "Ségou", *["a long term"] * 99))
    (prompt,) = scripted.prompts
    assert (prompt[0], prompt[-4:]) == (PROMPT, [START, TAMIL, TASK, NO_TIMES])
    assert TOKENIZER.decode(prompt[1:-4]).startswith(" Wolof, Ségou, a long term,")
    assert "only the first 18 of the vocabulary's 101 terms" in caplog.text
