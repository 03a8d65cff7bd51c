"""Runs a Whisper checkpoint on pieces of speech, and keeps only what can be trusted."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import groupby

import numpy as np
from tokenizers import Tokenizer

from warraq_core.audio.features import FeatureSettings, make_features
from warraq_core.audio.speech import Speech
from warraq_core.documents.words import TimedWord, joined
from warraq_core.recognition.recognizer import Language, LeftOut, Recognition, RecognitionOptions, in_recording
from warraq_core.recognition.whisper_decoding import Decoding, Draft, Fault, WhisperSettings, log_softmax, write
from warraq_core.recognition.whisper_languages import Odds, change_of_language, likeliest, whisper_code
from warraq_core.recognition.whisper_words import FRAME_SECONDS, words_of
from warraq_core.runtime.runner import Parts

logger = logging.getLogger(__name__)

_TEMPERATURES = (0.2, 0.4, 0.6)
_NO_SPEECH = 0.6
# A piece that fails is tried in halves down to these lengths, so that less of it is lost.
_SHORTEST_RETRIED = {"unfinished": 4.0, "repetitive": 6.0, "unlikely": 14.0}
_SHORTEST_SKIPPED_SECONDS, _SAME_TEXT = 1.0, 70
_LONGEST_WORD_SECONDS, _SHORTEST_HALVED_SECONDS = 3.0, 8.0
Sound = list[np.ndarray]
Found = list[TimedWord | LeftOut]


class WhisperRecognizer:
    piece_seconds = 29.0
    pieces_at_once = 1
    fills_pieces = True

    def __init__(self, settings: WhisperSettings, parts: Parts) -> None:
        self.settings, self.parts = settings, parts
        self.features = make_features(FeatureSettings(**settings.features), parts)
        self.tokenizer = Tokenizer.from_buffer(parts.file("tokenizer.json"))
        self.tokenizer.encode_special_tokens = True  # a user's term is text, whatever it looks like
        self._prompt = lru_cache(maxsize=16)(self._make_prompt)

    def recognize(
        self, pieces: Sequence[Speech], languages: Sequence[Language], options: RecognitionOptions
    ) -> list[Recognition]:
        results = []
        for speech, language in zip(pieces, languages, strict=True):
            found = self._recognize(speech, self._settled(language), self._prompt(options.vocabulary))
            found.sort(key=lambda each: each.start)
            words = [each for each in found if isinstance(each, TimedWord)]
            results.append(Recognition(words, [each for each in found if isinstance(each, LeftOut)]))
        return results

    def language_of(self, pieces: Iterable[Speech]) -> str | None:
        if self._settled(Language()).is_given:
            return None
        total: Counter[str] = Counter()
        for speech in pieces:
            total.update(self._odds_alone(speech))
        return next((code for code, share in total.most_common(1) if share > 0.5 * total.total()), None)

    def _settled(self, language: Language) -> Language:
        settings = self.settings
        if not settings.language_tokens:
            return Language("en", is_given=True)
        asked = language.code if language.is_given else settings.language
        return (
            Language(whisper_code(asked, settings.language_tokens, settings.language_names), True)
            if asked
            else language
        )

    def _recognize(self, speech: Speech, language: Language, prompt: list[int]) -> Found:
        sound, codes, cut = self._encode(speech), [language.code or ""], None
        if not language.is_given:
            codes = likeliest(self._odds(sound), speech.spoken_seconds, language.code)
            cut = change_of_language(speech, codes[0], partial(self._odds, sound), self._odds_alone)
        draft, code, fault = (Draft(), "", None) if cut else self._best_draft(sound, speech.seconds, codes, prompt)
        is_noise = fault == "unlikely" and self._no_speech(sound) > _NO_SPEECH
        del sound  # the parts below are encoded anew

        again = partial(self._recognize, language=language if cut else Language(code, language.is_given), prompt=prompt)
        if cut:
            return again(speech.part(0, cut)) + again(speech.part(cut))
        if fault and speech.seconds > _SHORTEST_RETRIED[fault]:
            return [each for half in speech.halves() for each in again(half)]
        if fault:
            return [] if is_noise else [LeftOut(speech.stretches[0].start, speech.stretches[-1].end, fault)]
        words = words_of(draft, speech, self.tokenizer, self.settings.end_token, code)
        if not (words and self.settings.aligns):
            return [*in_recording(words, speech)]
        if speech.seconds > _SHORTEST_HALVED_SECONDS and _jumps_ahead(speech, words):
            return [each for half in speech.halves() for each in again(half)]
        return _completed(speech, words, again)

    def _best_draft(
        self, sound: Sound, seconds: float, codes: list[str], prompt: list[int]
    ) -> tuple[Draft, str, Fault | None]:
        """The first that has no fault, with its language: greedy in each likely one, and then sampled."""
        settings, faults = self.settings, []
        for code, temperature in (*((code, 0.0) for code in codes), *((codes[0], each) for each in _TEMPERATURES)):
            forced = settings.language_tokens.get(code), settings.task_token, settings.no_timestamps_token
            tokens = [*prompt, settings.start_token, *(token for token in forced if token is not None)]
            draft = write(Decoding(self.parts.runner("step"), sound), tokens, settings, seconds, temperature)
            faults.append(draft.fault(self.tokenizer.decode(draft.tokens)))
            if faults[-1] is None:
                return draft, code, None
            if faults[0] == "unfinished" and seconds > _SHORTEST_RETRIED["unfinished"]:
                break
        return draft, codes[0], faults[0]

    def _encode(self, speech: Speech) -> Sound:
        # Computing fewer frames of the padding would save most of a short piece's time, and changes its text.
        encoded = self.parts.runner("encoder")(self.features(speech.samples)[None])
        return list(map(self.parts.runner("step").resident, encoded))

    def _first_token(self, sound: Sound) -> np.ndarray:
        return Decoding(self.parts.runner("step"), sound).add(self.settings.start_token)

    def _odds(self, sound: Sound, start: float = 0, end: float | None = None) -> Odds:
        """From the whole window, or from the frames between two times, which needs no new run of the encoder."""
        if end is not None:
            frames = slice(int(start / FRAME_SECONDS), int(end / FRAME_SECONDS) + 1)
            sound = [each[:, frames] if number % 2 else each[..., frames] for number, each in enumerate(sound)]
        known = self.settings.language_tokens
        return dict(
            zip(known, np.exp(log_softmax(self._first_token(sound)[list(known.values())])).tolist(), strict=True)
        )

    def _odds_alone(self, speech: Speech) -> Odds:
        return self._odds(self._encode(speech))

    def _no_speech(self, sound: Sound) -> float:
        token = self.settings.no_timestamps_token  # the one before it is "no speech"
        return float(np.exp(log_softmax(self._first_token(sound))[token - 1])) if token else 0.0

    def _make_prompt(self, vocabulary: tuple[str, ...]) -> list[int]:
        """The terms, as if they were the text before the piece."""
        if not vocabulary or self.settings.prompt_token is None:
            return []
        terms = [self.tokenizer.encode(f" {term},", add_special_tokens=False).ids for term in vocabulary]
        count = int(np.searchsorted(np.cumsum(list(map(len, terms))), self.settings.most_tokens // 2))
        if count < len(terms):
            logger.warning("Whisper has room for only the first %d of the vocabulary's %d terms", count, len(terms))
        return [self.settings.prompt_token, *(token for term in terms[:count] for token in term)]


def _jumps_ahead(speech: Speech, words: Sequence[TimedWord]) -> bool:
    """Whether unbroken speech goes on for longer than any word would, with no new one starting."""
    for number, own in groupby(words, lambda word: speech.stretch_at((word.start + word.end) / 2)):
        stretch, starts = speech.stretches[number], [word.start + speech.shifts[number] for word in own]
        if np.diff([stretch.start, *starts, stretch.end]).max() > _LONGEST_WORD_SECONDS:
            return True
    return False


def _completed(speech: Speech, words: Sequence[TimedWord], again: Callable[[Speech], Found]) -> Found:
    """Whisper sometimes passes over a sentence, or stops early, so speech that got no word is tried by itself."""
    worded = {speech.stretch_at((word.start + word.end) / 2) for word in words}
    runs = (list(run) for _, run in groupby(range(len(speech.stretches)), worded.__contains__))
    skipped, others = [], []
    for run in runs:
        part = speech.part(run[0], run[-1] + 1)
        if run[0] in worded:
            others.append(part)
        elif part.spoken_seconds >= _SHORTEST_SKIPPED_SECONDS:
            skipped.append(again(part))
    added = [each for found in skipped for each in found]
    if any(_is_among([each for each in found if isinstance(each, TimedWord)], words) for found in skipped):
        # The words may have been there all along, with wrong times, and must not come twice.
        return added + [each for part in others for each in again(part)]
    return [*added, *in_recording(words, speech)]


def _is_among(words: Sequence[TimedWord], others: Sequence[TimedWord]) -> bool:
    from rapidfuzz import fuzz

    return fuzz.partial_ratio(joined(words).casefold(), joined(others).casefold()) > _SAME_TEXT
