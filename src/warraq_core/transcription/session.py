"""One stream of sound on its way to final words."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from warraq_core.audio.decoding import SAMPLE_RATE, stream_audio
from warraq_core.audio.packing import SpeechPacker
from warraq_core.audio.speech import Speech
from warraq_core.documents.words import TimedWord
from warraq_core.errors import InputError
from warraq_core.recognition.recognizer import Language, LeftOut, Recognition, RecognitionOptions, Recognizer
from warraq_core.transcription.punctuating import Punctuating
from warraq_core.transcription.vowelling import Vowelling

logger = logging.getLogger(__name__)


class TranscriptionSession:
    """The words are the same however the samples are cut into blocks. A session is for one thread at a time."""

    def __init__(
        self,
        recognizer: Recognizer,
        finishers: tuple[Punctuating, Vowelling],
        language: Language,
        options: RecognitionOptions,
        detects_speech: bool,
    ) -> None:
        self.recognizer, self.next_language, self.options = recognizer, language, options
        self.seconds = 0.0
        self.waiting: list[Speech] = []
        self.left_out: list[LeftOut] = []
        self._packer = SpeechPacker(recognizer.piece_seconds, recognizer.fills_pieces, detects_speech)
        self._punctuating, self._vowelling = finishers
        self._final: list[TimedWord] = []
        self._languages: Counter[str] = Counter()
        self._is_open = True

    @property
    def language(self) -> str | None:
        """That of most of the speech so far."""
        given = self.next_language.code if self.next_language.is_given else None
        return max(self._languages, key=self._languages.__getitem__, default=given)

    def feed(self, samples: np.ndarray) -> list[TimedWord]:
        """Takes samples at 16 kHz, and returns the words that became final."""
        self.take(samples)
        recognize_waiting([self])
        return self._release()

    def close(self) -> list[TimedWord]:
        """Returns the rest."""
        self.take_rest()
        recognize_waiting([self])
        self._final += self._vowelling.close(self._punctuating.close())
        return self._release()

    def take(self, samples: np.ndarray) -> None:
        if not self._is_open:
            raise InputError("this session is closed")
        for block in stream_audio(np.asarray(samples)):
            self.seconds += len(block) / SAMPLE_RATE
            self.waiting += self._packer.feed(block)

    def take_rest(self) -> None:
        self.waiting += self._packer.close()
        self._is_open = False

    def add(self, speech: Speech, recognition: Recognition) -> None:
        """Sends a piece's words on through the later stages."""
        for lost in recognition.left_out:
            logger.warning("Left out %.1f to %.1f s: the recogniser's text was %s", lost.start, lost.end, lost.reason)
        self.left_out += recognition.left_out
        self._vowelling.keep(speech if recognition.words else Speech())
        punctuated = [] if recognition.words else self._punctuating.feed([], self.next_language.code)
        for language, run in groupby(recognition.words, lambda word: word.language):
            words = list(run)
            punctuated += self._punctuating.feed(words, language)
            if language is not None:
                self._languages[language] += sum(len(word.text) for word in words)
                self.next_language = self.next_language if self.next_language.is_given else Language(language)
        # The last piece's words wait for `close`, so that they are listened to together with the rest.
        self._final += self._vowelling.feed(punctuated, holds=not self._is_open and not self.waiting)

    def _release(self) -> list[TimedWord]:
        words, self._final = self._final, []
        return words


def recognize_waiting(sessions: Sequence[TranscriptionSession], at_least: int = 1) -> None:
    """Runs the waiting pieces of sessions that share a recogniser and its options, if there are enough of them."""
    recognizer, options = sessions[0].recognizer, sessions[0].options
    while sum(len(session.waiting) for session in sessions) >= at_least:
        batch = [(session, speech) for session in sessions for speech in session.waiting][: recognizer.pieces_at_once]
        spoken = [(session, speech) for session, speech in batch if speech.stretches]
        pieces, languages = [speech for _, speech in spoken], [session.next_language for session, _ in spoken]
        recognitions = iter(recognizer.recognize(pieces, languages, options))
        for session, speech in batch:
            session.add(session.waiting.pop(0), next(recognitions) if speech.stretches else Recognition([]))
