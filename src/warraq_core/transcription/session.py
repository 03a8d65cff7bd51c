"""One stream of sound on its way to final words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from warraq_core.audio.decoding import SAMPLE_RATE, stream_audio
from warraq_core.audio.pauses import PauseSplitter, Piece, is_silent
from warraq_core.documents.words import TimedWord
from warraq_core.errors import InputError
from warraq_core.recognition.recognizer import Recognition, RecognitionOptions, Recognizer
from warraq_core.transcription.punctuating import Punctuating
from warraq_core.transcription.vowelling import Vowelling


class TranscriptionSession:
    """The words are the same however the samples are cut into blocks. A session is for one thread at a time."""

    def __init__(
        self,
        recognizer: Recognizer,
        punctuating: Punctuating,
        vowelling: Vowelling,
        language: str | None,
        options: RecognitionOptions,
    ) -> None:
        self.recognizer, self.language, self.options = recognizer, language, options
        self.seconds = 0.0
        self.waiting: list[Piece] = []
        self._splitter = PauseSplitter(recognizer.piece_seconds)
        self._punctuating, self._vowelling = punctuating, vowelling
        self._final: list[TimedWord] = []
        self._is_open = True

    def feed(self, samples: np.ndarray) -> list[TimedWord]:
        """Takes samples at 16 kHz, and returns the words that became final."""
        self.take(samples)
        recognize_waiting([self])
        return self._release()

    def close(self) -> list[TimedWord]:
        """Returns the rest."""
        self.take_rest()
        recognize_waiting([self])
        self._final += self._vowelling.close(self._punctuating.close(), self.language)
        return self._release()

    def take(self, samples: np.ndarray) -> None:
        if not self._is_open:
            raise InputError("this session is closed")
        for block in stream_audio(np.asarray(samples)):
            self.seconds += len(block) / SAMPLE_RATE
            self.waiting += self._splitter.feed(block)

    def take_rest(self) -> None:
        self.waiting += self._splitter.close()
        self._is_open = False

    def add(self, piece: Piece, recognition: Recognition | None) -> None:
        """Sends a piece's words on through the later stages. Silence has no recognition."""
        words = recognition.words if recognition else []
        self.language = recognition.language if recognition else self.language
        words = [replace(word, start=word.start + piece.start, end=word.end + piece.start) for word in words]
        self._vowelling.keep(piece, has_words=bool(words))
        punctuated = self._punctuating.feed(words, self.language)
        # The last piece's words wait for `close`, so that they are listened to together with the rest.
        is_last = not self._is_open and not self.waiting
        self._final += self._vowelling.feed(punctuated, self.language, holds=is_last)

    def _release(self) -> list[TimedWord]:
        words, self._final = self._final, []
        return words


def recognize_waiting(sessions: Sequence[TranscriptionSession], at_least: int = 1) -> None:
    """Runs the waiting pieces of sessions that share a recogniser and its options, if there are enough of them."""
    first = sessions[0]
    while sum(len(session.waiting) for session in sessions) >= at_least:
        batch = [(each, piece) for each in sessions for piece in each.waiting][: first.recognizer.pieces_at_once]
        sounding = [(session, piece) for session, piece in batch if not is_silent(piece.samples)]
        pieces, languages = [piece.samples for _, piece in sounding], [session.language for session, _ in sounding]
        recognitions = first.recognizer.recognize(pieces, languages, first.options)
        found = {id(piece): recognition for (_, piece), recognition in zip(sounding, recognitions, strict=True)}
        for session, piece in batch:
            session.add(session.waiting.pop(0), found.get(id(piece)))
