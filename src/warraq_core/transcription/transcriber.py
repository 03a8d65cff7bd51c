"""The chain of the three stages. A file is a stream that closes, so both go through one kind of session."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

import numpy as np

from warraq_core.audio.decoding import Audio, stream_audio
from warraq_core.audio.progress import audio_progress
from warraq_core.diacritization.diacritizer import Diacritizer
from warraq_core.documents.words import TimedWord, joined
from warraq_core.punctuation.punctuator import Punctuator
from warraq_core.recognition.ctc import CtcRecognizer, CtcSettings
from warraq_core.recognition.recognizer import Language, RecognitionOptions, Recognizer
from warraq_core.recognition.vocabulary import Vocabulary, read_vocabulary
from warraq_core.recognition.whisper import WhisperRecognizer
from warraq_core.recognition.whisper_decoding import WhisperSettings
from warraq_core.runtime.runner import Parts
from warraq_core.transcription.polling import samples_of
from warraq_core.transcription.punctuating import Punctuating, PunctuatorChoice
from warraq_core.transcription.session import TranscriptionSession, recognize_waiting
from warraq_core.transcription.vowelling import Vowelling


@dataclass(frozen=True)
class TranscriberSettings:
    kind: Literal["ctc", "whisper"]
    recognizer: dict[str, Any]
    language: str | None
    """The one that the recogniser was trained for, if it says."""
    stages: dict[str, str | bool]
    """The "punctuator" and "diacritizer" that were saved with it: a name, True for the default, or False for none."""
    detects_speech: bool


_FEWEST_POLLED = 3
Transcribe = Callable[[Sequence[Audio]], list[dict[str, Any]]]
Stage = TypeVar("Stage")
Named = tuple[str | bool | None, Callable[[str | None], Stage]]
"""A later stage's name, and what opens it by that name or, given None, the default.

Instead of a name, True is the default, False turns the stage off, and None leaves it to the recogniser's folder.
"""


class Transcriber:
    """A later stage is opened when a transcript first needs it."""

    def __init__(self, parts: Parts, punctuator: Named[Punctuator], diacritizer: Named[Diacritizer]) -> None:
        self.settings = settings = TranscriberSettings(**parts.settings)
        self.recognizer: Recognizer = (
            WhisperRecognizer(WhisperSettings(**settings.recognizer), parts)
            if settings.kind == "whisper"
            else CtcRecognizer(CtcSettings(**settings.recognizer), parts)
        )
        opener, is_default = self._opener("punctuator", *punctuator)
        self.punctuator = PunctuatorChoice(opener, is_default) if opener else None
        self.diacritizer, _ = self._opener("diacritizer", *diacritizer)

    def _opener(
        self, role: str, name: str | bool | None, open_named: Callable[[str | None], Stage]
    ) -> tuple[Callable[[], Stage] | None, bool]:
        name = self.settings.stages.get(role, True) if name is None else name
        return (None if name is False else partial(open_named, None if name is True else name)), name is True

    def session(
        self,
        language: str | None = None,
        greedy: bool = False,
        vocabulary: Vocabulary = None,
        detect_speech: bool | None = None,
        expected_language: str | None = None,
    ) -> TranscriptionSession:
        """`language` holds for the whole stream, and `expected_language` until another is plainly spoken."""
        given = language or self.settings.language
        return TranscriptionSession(
            self.recognizer,
            (Punctuating(self.punctuator), Vowelling(self.diacritizer)),
            Language(given or expected_language, is_given=bool(given)),
            RecognitionOptions(greedy, read_vocabulary(vocabulary)),
            self.settings.detects_speech if detect_speech is None else detect_speech,
        )

    def stream(self, blocks: Iterable[np.ndarray], **options: Any) -> Iterator[TimedWord]:
        session = self.session(**options)
        for block in blocks:
            yield from session.feed(block)
        yield from session.close()

    def transcribe(self, recordings: Sequence[Audio], **options: Any) -> list[dict[str, Any]]:
        return self.for_recordings(recordings, **options)(recordings)

    def for_recordings(self, recordings: Sequence[Audio], **options: Any) -> Transcribe:
        """Transcribes any of them, expecting the language of most. One short clip is too little to go by."""
        options["vocabulary"] = read_vocabulary(options.get("vocabulary"))
        if len(recordings) >= _FEWEST_POLLED and not (options.get("language") or self.settings.language):
            polled = samples_of(recordings, self.recognizer.piece_seconds)
            options["expected_language"] = self.recognizer.language_of(polled)
        return partial(self._transcribe, options)

    def _transcribe(self, options: dict[str, Any], recordings: Sequence[Audio]) -> list[dict[str, Any]]:
        """Pieces of different recordings share a batch, where the recogniser gains by one."""
        sessions = [self.session(**options) for _ in recordings]
        for session, recording in zip(sessions, recordings, strict=True):
            for block in audio_progress(stream_audio(recording), recording, "Transcribing"):
                session.take(block)
                recognize_waiting(sessions, at_least=self.recognizer.pieces_at_once)
            session.take_rest()
        recognize_waiting(sessions)
        return [_result(session) for session in sessions]


def _result(session: TranscriptionSession) -> dict[str, Any]:
    words = session.close()
    result = {"text": joined(words), "chunks": [word.as_chunk() for word in words], "language": session.language}
    lost = [
        {"timestamp": (round(each.start, 3), round(each.end, 3)), "reason": each.reason} for each in session.left_out
    ]
    return result | {"duration": round(session.seconds, 3)} | ({"left_out": lost} if lost else {})
