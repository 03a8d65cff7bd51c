"""The sound track of an audio or video file."""

import io
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from warraq_core.audio.channels import Mixer
from warraq_core.audio.timeline import JITTER, Block, placed
from warraq_core.errors import InputError

if TYPE_CHECKING:  # arrays at 16 kHz need no PyAV
    from av import AudioStream
    from av.container import InputContainer

logger = logging.getLogger(__name__)

File = str | os.PathLike[str] | bytes
_TAGS = (b"ID3", b"TAG", b"APETAG", b"LIST")
# A decoder needs some sound before the first that is wanted.
_RUN_UP_SECONDS = 1


def name_of(file: File) -> str:
    return "the audio" if isinstance(file, bytes) else str(file)


@contextmanager
def opened(file: File) -> Iterator["InputContainer"]:
    import av

    name = name_of(file)
    if not isinstance(file, bytes) and not Path(file).is_file():
        raise InputError(f"{name}: no such audio file")
    try:
        # An open file and no protocols: FFmpeg would follow a name that looks like a URL, or a playlist's entries.
        with (
            io.BytesIO(file) if isinstance(file, bytes) else Path(file).open("rb") as handle,
            av.open(handle, "r", options={"protocol_whitelist": "none", **_wav_options(handle)}) as container,
        ):
            if not container.streams.audio:
                raise InputError(f"{name} has no audio track")
            yield container
    except PermissionError as error:
        raise InputError(f"{name} may not be read") from error
    except (av.FFmpegError, OSError) as error:
        raise InputError(f"{name} is not an audio or video file, or is damaged") from error


def _wav_options(handle: BinaryIO) -> dict[str, str]:
    """A recorder that was cut off leaves the sizes of its last save, and FFmpeg would stop reading there."""
    header = handle.read(8)
    handle.seek(8 + int.from_bytes(header[4:], "little"))
    beyond = handle.read(8) if header.startswith(b"RIFF") else b""
    handle.seek(0)
    return {"ignore_length": "1"} if len(beyond) == 8 and not beyond.upper().startswith(_TAGS) else {}


def read_track(file: File, start: float) -> Iterator[Block]:
    """The track that a player would choose, in one channel, from the player's second `start` on."""
    import av

    name = name_of(file)
    with opened(file) as container:
        tracks = [track for track in container.streams.audio if track.codec_context]
        if not tracks:
            raise InputError(f"{name} has sound in a codec that cannot be decoded")
        track = max(tracks, key=lambda track: bool(track.disposition & av.stream.Disposition.default))
        origin = _origin(container)
        if start > _RUN_UP_SECONDS and track.time_base:
            with suppress(av.FFmpegError):  # it is then read from the beginning
                container.seek(int((origin + start - _RUN_UP_SECONDS) / track.time_base), stream=track)
        mix = Mixer(name)
        blocks = (each._replace(samples=mix(each.samples)) for each in _gather(_decode(container, track, origin, name)))
        yield from placed(blocks, start, bool(container.format.flags & av.format.Flags.ts_discont.value), name)


def _origin(container: "InputContainer") -> float:
    """The timestamp at which a player's clock says zero: that of the first picture or sound, a cover aside."""
    import av

    pictures = [each for each in container.streams.video if not each.disposition & av.stream.Disposition.attached_pic]
    streams = [each for each in (*container.streams.audio, *pictures) if each.start_time is not None]
    return min((float((each.start_time or 0) * (each.time_base or 0)) for each in streams), default=0.0)


def _decode(container: "InputContainer", track: "AudioStream", origin: float, name: str) -> Iterator[Block]:
    """A block a frame, of shape (channels, samples)."""
    import av

    to_float, layout, damaged = av.AudioResampler(), None, 0
    for packet in container.demux(track):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            damaged += 1
            rate, seconds = track.codec_context.sample_rate, (packet.duration or 0) * (track.time_base or 0)
            yield Block(np.zeros((1, round(seconds * rate)), np.float32), rate)
            continue
        for frame in frames:
            if layout != (layout := (frame.format.name, frame.layout.name, frame.sample_rate)):
                to_float = av.AudioResampler(format="fltp")  # FFmpeg's own downmix of floats would raise the level
            time = None if frame.time is None else frame.time - origin
            for converted in to_float.resample(frame):
                yield Block(converted.to_ndarray(), frame.sample_rate, time)
    if damaged:
        logger.warning("%s has %d damaged packets, which were replaced by silence", name, damaged)


def _gather(frames: Iterable[Block]) -> Iterator[Block]:
    """Joins a codec's tiny frames into blocks of about a second, which end wherever the timestamps jump."""
    held: list[np.ndarray] = []
    first, count = Block(np.zeros(0), 0), 0
    for frame in frames:
        samples, rate, time = frame
        if not samples.size:
            continue
        jumps = time is not None and (first.time is None or abs(time - first.time - count / rate) > JITTER)
        if held and (jumps or count >= rate or rate != first.rate or len(samples) != len(first.samples)):
            yield first._replace(samples=np.concatenate(held, axis=1))
            held = []
        if not held:
            first, count = frame, 0
        held.append(samples)
        count += samples.shape[1]
    if held:
        yield first._replace(samples=np.concatenate(held, axis=1))
