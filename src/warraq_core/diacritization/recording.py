"""Runs a recording through a diacritizer's speech side, a piece at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from warraq_core.audio.decoding import SAMPLE_RATE
from warraq_core.audio.features import FeatureSettings, make_features
from warraq_core.audio.pauses import PauseSplitter, Piece
from warraq_core.diacritization.settings import MemberSettings
from warraq_core.diacritization.sounds import FRAME_SECONDS
from warraq_core.runtime.runner import Parts

PADDED_SECONDS = 30
# Attention's cost grows with the square of the length, and the acoustic head needs little context.
UNPADDED_SECONDS = 14
SHORTEST_CLIP = SAMPLE_RATE // 10


@dataclass
class EncodedRecording:
    """What is kept of a recording, by member and then by piece: far less than Whisper's states."""

    emissions: dict[int, list[np.ndarray]] = field(default_factory=dict)
    prefixes: dict[int, list[np.ndarray]] = field(default_factory=dict)
    frames: dict[int, list[int]] = field(default_factory=dict)


def own_frames(samples: np.ndarray) -> int:
    """How many of Whisper's states are a clip's own, and not its padding's."""
    return max(1, len(samples) // round(FRAME_SECONDS * SAMPLE_RATE))


def encode_recording(blocks: Iterable[np.ndarray], members: Sequence[MemberSettings], parts: Parts) -> EncodedRecording:
    """The samples are read once, and each distinct Whisper runs once."""
    recording = EncodedRecording()
    numbers = dict.fromkeys(member.speech_encoder for member in members if member.listens)
    encoders = [_SpeechEncoder(number, members, parts) for number in numbers]
    for block in blocks:
        for encoder in encoders:
            encoder.add(encoder.splitter.feed(block), recording)
    for encoder in encoders:
        encoder.add(encoder.splitter.close(), recording)
    return recording


class _SpeechEncoder:
    def __init__(self, number: int, members: Sequence[MemberSettings], parts: Parts) -> None:
        self.number, self.parts, pads = number, parts, members[number].pad_speech
        self.listeners = {place: member for place, member in enumerate(members) if member.speech_encoder == number}
        self.splitter = PauseSplitter(PADDED_SECONDS if pads else UNPADDED_SECONDS)
        length = PADDED_SECONDS * SAMPLE_RATE if pads else SHORTEST_CLIP
        self.features = make_features(FeatureSettings("whisper", length), parts)

    def add(self, pieces: Iterable[Piece], recording: EncodedRecording) -> None:
        for piece in pieces:
            states = self.parts.runner(f"speech{self.number}")(self.features(piece.samples)[None])[0]
            frames = own_frames(piece.samples)
            for number, member in self.listeners.items():
                if member.has_lattice:
                    emissions = self.parts.runner(f"acoustic{number}")(states[:, :frames])[0][0]
                    recording.emissions.setdefault(number, []).append(emissions)
                if member.prefix_tokens:
                    recording.prefixes.setdefault(number, []).append(self.parts.runner(f"prefix{number}")(states)[0])
                    recording.frames.setdefault(number, []).append(frames)
