"""From a stream of samples to pieces for a recogniser that hold its speech, and little else."""

from collections.abc import Iterable, Iterator

import numpy as np

from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.audio.detection import FRAME, speech_spans
from warraq_core.audio.pauses import PauseSplitter, Piece, is_silent
from warraq_core.audio.speech import Speech, Stretch

_MARGIN = round(0.3 * SAMPLE_RATE)
# The detector gives up on a long vowel, so a margin grows over sound that is as loud as the speech.
_MOST_HELD_FRAMES, _HELD_LEVEL = 40, 0.4
_SHORTEST_CUT = round(0.9 * SAMPLE_RATE)
_LOOK_SECONDS = 10.0
_LONGEST_WAIT_SECONDS = 30.0


class SpeechPacker:
    """Where a short piece costs as much as a full one, as with Whisper, `fills` joins speech across long pauses."""

    def __init__(self, piece_seconds: float, fills: bool, detects: bool) -> None:
        self._piece_seconds, self._fills, self._detects = piece_seconds, fills and detects, detects
        self._splitter = PauseSplitter(_LOOK_SECONDS if self._fills else piece_seconds)
        self._held: tuple[Stretch, ...] = ()

    def feed(self, samples: np.ndarray) -> list[Speech]:
        return list(self._pack(self._splitter.feed(samples)))

    def close(self) -> list[Speech]:
        return [*self._pack(self._splitter.close()), *self._release(len(self._held))]

    def _pack(self, sounds: Iterable[Piece]) -> Iterator[Speech]:
        for sound in sounds:
            whole = [] if self._detects or is_silent(sound.samples) else [Stretch.whole(sound)]
            stretches = _stretches(sound) if self._detects else whole
            for stretch in stretches:
                yield from self._make_room(stretch)
                self._held += (stretch,)
            waited = sound.start + sound.seconds - (self._held[-1].end if self._held else -np.inf)
            if not self._fills or waited > _LONGEST_WAIT_SECONDS:
                yield from self._release(len(self._held))
                yield from [] if stretches else [Speech()]

    def _make_room(self, stretch: Stretch) -> Iterator[Speech]:
        if self._held and not self._fills:
            last = self._held[-1].sound
            yield from self._release(
                len(self._held) * (last.first_sample + len(last.samples) < stretch.sound.first_sample)
            )
        while (joined := Speech((*self._held, stretch))).seconds > self._piece_seconds:
            # A longer pause is worth a few seconds of the piece, since it more likely ends a sentence.
            yield from self._release(1 + int((joined.pauses.clip(max=0.8) + joined.joints[1:-1] / 8).argmax()))

    def _release(self, count: int) -> Iterator[Speech]:
        released, self._held = self._held[:count], self._held[count:]
        yield from [Speech(released)] if released else []


def _stretches(sound: Piece) -> list[Stretch]:
    samples, spans = sound.samples, speech_spans(sound.samples)
    if not len(spans):
        return []
    reach = np.array(
        [
            (start - _margin(samples[:end][::-1], end - start), end + _margin(samples[start:], end - start))
            for start, end in spans
        ]
    )
    # What is too short to be worth cutting out is shared between its neighbours.
    is_kept = np.append(reach[:, 0], len(samples)) - np.append(0, reach[:, 1]) < _SHORTEST_CUT
    middles = np.concatenate([[0], (spans[:-1, 1] + spans[1:, 0]) // 2, [len(samples)]])
    firsts, ends = np.where(is_kept[:-1], middles[:-1], reach[:, 0]), np.where(is_kept[1:], middles[1:], reach[:, 1])
    times = (sound.start + spans / SAMPLE_RATE).tolist()
    return [
        Stretch(Piece(sound.first_sample + first, samples[first:end]), *span)
        for first, end, span in zip(firsts.tolist(), ends.tolist(), times, strict=True)
    ]


def _margin(samples: np.ndarray, spoken: int) -> int:
    """How much to keep after the first `spoken` samples."""
    after = samples[spoken:][: _MOST_HELD_FRAMES * FRAME]
    is_held = after[: len(after) // FRAME * FRAME].reshape(-1, FRAME).std(1) > _HELD_LEVEL * samples[:spoken].std()
    return _MARGIN + FRAME * int(np.append(is_held, False).argmin())
