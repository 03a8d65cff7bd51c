"""From Whisper's tokens to words, each timed within one stretch of speech."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from tokenizers import Tokenizer

from warraq_core.audio.speech import Speech
from warraq_core.documents.units import timed_words
from warraq_core.documents.words import TimedWord
from warraq_core.languages.splitting import is_unspaced
from warraq_core.recognition.token_times import first_frames
from warraq_core.recognition.whisper_decoding import Draft

FRAME_SECONDS = 0.02
# The detector is a little late to notice speech.
_EARLY_SECONDS = 0.04


def words_of(draft: Draft, speech: Speech, tokenizer: Tokenizer, end_token: int, language: str) -> list[TimedWord]:
    """Timed in the piece's own samples."""
    if not draft.tokens:
        return []
    attention = np.stack(draft.attention)[..., : max(2, int(speech.seconds / FRAME_SECONDS))]
    bounds = first_frames(attention)
    tokens: list[TimedWord] = []
    number = 0
    for text, first, end in _whole_characters(draft.tokens, tokenizer, end_token):
        if not tokens or (any(map(str.isalnum, text)) and (text[0].isspace() or is_unspaced(text))):
            # A word's span takes in any pause beside it, so it belongs where the heads looked hardest.
            peak = bounds[first] + attention[first, :, bounds[first] : bounds[first + 1] + 1].mean(0).argmax()
            number = max(number, speech.stretch_at((peak + 0.5) * FRAME_SECONDS))
        stretch = speech.stretches[number]
        limits = (
            np.array([max(stretch.start - _EARLY_SECONDS, stretch.sound.start), stretch.end]) - speech.shifts[number]
        )
        times = (bounds[[first, end]] * FRAME_SECONDS).clip(*limits).tolist()
        tokens.append(TimedWord(text, times[0], times[1], math.exp(sum(draft.log_probabilities[first:end])), language))
    return _each_with_time(timed_words(tokens), speech)


def _whole_characters(tokens: list[int], tokenizer: Tokenizer, end_token: int) -> Iterator[tuple[str, int, int]]:
    """The text of the shortest runs of tokens that split no character, and where each run starts and ends."""
    first = 0
    for end in range(1, len(tokens) + 1):
        text = tokenizer.decode([token for token in tokens[first:end] if token < end_token])
        if text.strip() and (not text.endswith("\ufffd") or end == len(tokens)):
            yield from filter(lambda run: run[0], [(text.replace("\ufffd", ""), first, end)])
            first = end


def _each_with_time(words: list[TimedWord], speech: Speech) -> list[TimedWord]:
    """Every word gets some time of its own, which ELAN and Praat insist on."""
    widened: list[TimedWord] = []
    numbers = [speech.stretch_at((word.start + word.end) / 2) for word in words]
    for number in sorted(set(numbers)):
        own = [word for word, each in zip(words, numbers, strict=True) if each == number]
        previous, limit = speech.joints[number : number + 2].tolist()
        room = min(FRAME_SECONDS, (limit - previous) / len(own))
        for place, word in enumerate(own):
            latest = limit - room * (len(own) - 1 - place)
            start = min(max(previous, word.start), latest - room)
            previous = min(max(word.end, start + room), latest)
            widened.append(replace(word, start=start, end=previous))
    return widened
