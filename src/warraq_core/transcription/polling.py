"""A little speech from each of some recordings, from which to judge the language of them all."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from warraq_core.audio.decoding import SAMPLE_RATE, Audio, stream_audio
from warraq_core.audio.detection import speech_spans
from warraq_core.audio.pauses import split_at_pauses
from warraq_core.audio.speech import Speech
from warraq_core.errors import InputError

_RECORDINGS, _SECONDS_EACH, _SECONDS_SEARCHED = 14, 4, 15


def samples_of(recordings: Sequence[Audio], piece_seconds: float) -> Iterator[Speech]:
    """The recordings are spread evenly over the sequence, so a resumed or sharded run draws the same ones."""
    places = np.unique(np.linspace(0, len(recordings) - 1, _RECORDINGS).round().astype(int))
    spoken = np.concatenate([_first_speech(recordings[place]) for place in places.tolist()])
    if len(spoken):
        yield from map(Speech.whole, np.array_split(spoken, -(-len(spoken) // round(piece_seconds * SAMPLE_RATE))))


def _first_speech(recording: Audio) -> np.ndarray:
    with suppress(InputError):  # it is reported in its own turn
        for piece in split_at_pauses(stream_audio(recording), _SECONDS_SEARCHED):
            spans = speech_spans(piece.samples)
            first, end = (spans[0, 0], spans[-1, 1]) if len(spans) else (0, 0)
            return piece.samples[first:end][: _SECONDS_EACH * SAMPLE_RATE]
    return np.zeros(0, np.float32)
