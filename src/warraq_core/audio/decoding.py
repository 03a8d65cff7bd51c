"""Any audio or video, as 16 kHz mono samples."""

import io
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from warraq_core.errors import InputError

logger = logging.getLogger(__name__)

SAMPLE_RATE = 16_000
_BLOCK_SAMPLES = 10 * SAMPLE_RATE
_TAGS = (b"ID3", b"TAG", b"APETAG", b"LIST")

Audio = str | os.PathLike[str] | bytes | np.ndarray | tuple[np.ndarray, int] | Mapping[str, Any]


def load_audio(source: Audio) -> np.ndarray:
    """The whole of `source`. See `stream_audio` for what it may be."""
    return np.concatenate([np.zeros(0, dtype=np.float32), *stream_audio(source)])


def stream_audio(source: Audio) -> Iterator[np.ndarray]:
    """Blocks of float samples from a path, a file's bytes, `(array, rate)`, or a `datasets` audio cell.

    A bare array is taken to be at 16 kHz, as in the stock pipelines. A cell with `start` and `end`, in seconds,
    stands for that part of its file.
    """
    if hasattr(source, "get_all_samples"):  # a cell that `datasets` decodes itself
        decoded = source.get_all_samples()
        source = (decoded.data, decoded.sample_rate)
    if isinstance(source, Mapping):
        samples = source.get("array", source.get("raw"))
        if samples is not None and "sampling_rate" not in source:
            raise InputError("an audio array needs its 'sampling_rate'")
        if samples is not None:
            yield from _from_array(samples, source["sampling_rate"])
        elif source.get("bytes") is not None or source.get("path"):
            file = source["bytes"] if source.get("bytes") is not None else source["path"]
            yield from _from_file(file, source.get("start") or 0, source.get("end"))
        else:
            raise InputError("an audio dict needs 'path', 'bytes', or 'array' and 'sampling_rate'")
    elif isinstance(source, str | os.PathLike | bytes):
        yield from _from_file(source, 0, None)
    elif isinstance(source, tuple) and len(source) == 2 and np.isscalar(source[1]):
        yield from _from_array(*source)
    elif hasattr(source, "__array__"):
        yield from _from_array(source, SAMPLE_RATE)
    else:
        raise InputError(f"audio must be a path, bytes, or an array with its rate, not {type(source).__name__}")


def _from_array(array: Any, rate: int) -> Iterator[np.ndarray]:
    samples = np.asarray(array)
    if samples.ndim not in (1, 2) or rate <= 0:
        raise InputError(f"audio needs one or two dimensions and a rate, not shape {samples.shape} at {rate} Hz")
    if samples.dtype.kind in "iu":
        # A list of Python ints becomes int64, and nothing records 64-bit sound.
        limits = np.iinfo(np.int16 if samples.dtype == np.int64 else samples.dtype)
        half = (limits.max - limits.min + 1) / 2
        samples = (samples - (limits.min + half)) / half
    if samples.ndim == 2 and samples.size:
        samples = samples.mean(axis=int(np.argmin(samples.shape)))
    samples = samples.astype(np.float32).ravel()
    if not np.isfinite(samples).all():
        raise InputError("the audio array holds NaN or infinity")
    blocks = (samples[start : start + _BLOCK_SAMPLES] for start in range(0, len(samples), _BLOCK_SAMPLES))
    yield from _resample((block, int(rate)) for block in blocks)


def stated_seconds(source: Audio) -> float | None:
    """How long a file says that it is, which is good enough for a progress bar."""
    if not isinstance(source, str | os.PathLike):
        return None
    with _opened(source) as (container, _):
        return container.duration and container.duration / 1e6


@contextmanager
def _opened(file: Any) -> Iterator[tuple[Any, str]]:
    import av

    name = "the audio" if isinstance(file, bytes) else str(file)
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
            yield container, name
    except PermissionError as error:
        raise InputError(f"{name} may not be read") from error
    except (av.FFmpegError, OSError) as error:
        raise InputError(f"{name} is not an audio or video file, or is damaged") from error


def _wav_options(handle: Any) -> dict[str, str]:
    """A recorder that was cut off leaves the sizes of its last save, and FFmpeg would stop reading there."""
    header = handle.read(8)
    handle.seek(8 + int.from_bytes(header[4:], "little"))
    beyond = handle.read(8) if header.startswith(b"RIFF") else b""
    handle.seek(0)
    return {"ignore_length": "1"} if len(beyond) == 8 and not beyond.upper().startswith(_TAGS) else {}


def _from_file(file: Any, start: float, end: float | None) -> Iterator[np.ndarray]:
    with _opened(file) as (container, name):
        blocks = _resample(_gather(_decode(container, name, start)))
        yield from blocks if end is None else _first(blocks, round((end - start) * SAMPLE_RATE))


def _decode(container: Any, name: str, start: float) -> Iterator[tuple[np.ndarray, int]]:
    import av

    stream = container.streams.audio[0]
    origin = float((stream.start_time or 0) * stream.time_base)
    if start > 1:
        container.seek(int((origin + start - 1) / stream.time_base), stream=stream)
    to_float, layout, damaged = None, None, 0
    for packet in container.demux(stream):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            damaged += 1
            rate = stream.codec_context.sample_rate
            yield np.zeros(round((packet.duration or 0) * stream.time_base * rate), np.float32), rate
            continue
        for frame in frames:
            if layout != (layout := (frame.format.name, frame.layout.name, frame.sample_rate)):
                to_float = av.AudioResampler(format="fltp")
            early = round((origin + start - (frame.time or 0)) * frame.sample_rate) if start else 0
            for converted in to_float.resample(frame):  # type: ignore[union-attr]
                # FFmpeg's own downmix of floats would raise the level.
                yield converted.to_ndarray().mean(axis=0)[max(early, 0) :], frame.sample_rate
    if damaged:
        logger.warning("%s has %d damaged packets, which were replaced by silence", name, damaged)


def _gather(pieces: Iterator[tuple[np.ndarray, int]]) -> Iterator[tuple[np.ndarray, int]]:
    """Joins a codec's tiny frames into blocks of about a second."""
    held: list[np.ndarray] = []
    held_rate = held_samples = 0
    for samples, rate in pieces:
        if held and (rate != held_rate or held_samples >= rate):
            yield np.concatenate(held), held_rate
            held, held_samples = [], 0
        held.append(samples)
        held_rate, held_samples = rate, held_samples + len(samples)
    if held:
        yield np.concatenate(held), held_rate


def _resample(blocks: Iterator[tuple[np.ndarray, int]]) -> Iterator[np.ndarray]:
    for rate, run in groupby((block for block in blocks if len(block[0])), key=lambda block: block[1]):
        if rate == SAMPLE_RATE:
            yield from (samples for samples, _ in run)
            continue
        import av

        resampler = av.AudioResampler(format="fltp", layout="mono", rate=SAMPLE_RATE)
        for samples, _ in run:
            yield from (frame.to_ndarray()[0] for frame in resampler.resample(as_frame(samples, rate)))
        yield from (frame.to_ndarray()[0] for frame in resampler.resample(None))


def as_frame(samples: np.ndarray, rate: int) -> Any:
    import av

    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples[None]), format="fltp", layout="mono")
    frame.sample_rate = rate
    return frame


def _first(blocks: Iterator[np.ndarray], count: int) -> Iterator[np.ndarray]:
    for block in blocks:
        yield block[:count]
        count -= len(block)
        if count <= 0:
            return
