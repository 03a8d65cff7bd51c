"""Any audio or video, as 16 kHz mono samples."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

import numpy as np

from warraq_core.audio.channels import Mixer
from warraq_core.audio.containers import File, name_of, opened, read_track
from warraq_core.audio.timeline import Block
from warraq_core.errors import InputError

SAMPLE_RATE = 16_000
# A last subtitle often stays up a little after the sound has ended.
_MOST_OVERRUN_SECONDS, _MOST_OVERRUN_SHARE = 1.0, 1 / 3

Audio = str | os.PathLike[str] | bytes | np.ndarray | tuple[np.ndarray, int] | Mapping[str, Any]


def load_audio(source: Audio) -> np.ndarray:
    """The whole of `source`. See `stream_audio` for what it may be."""
    return np.concatenate([np.zeros(0, dtype=np.float32), *stream_audio(source)])


def stream_audio(source: Audio) -> Iterator[np.ndarray]:
    """Blocks of float samples from a path, a file's bytes, `(array, rate)`, or a `datasets` audio cell.

    A bare array is taken to be at 16 kHz, as in the stock pipelines. A cell with `start` and `end`, in seconds,
    stands for that part of its file.
    """
    if decode := getattr(source, "get_all_samples", None):  # a cell that `datasets` decodes itself
        decoded = decode()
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
    if samples.ndim not in (1, 2) or rate < 1:
        raise InputError(f"audio needs one or two dimensions and a rate, not shape {samples.shape} at {rate} Hz")
    if samples.dtype.kind in "iu":
        # A list of Python ints becomes int64, and nothing records 64-bit sound.
        limits = np.iinfo(np.int16 if samples.dtype == np.int64 else samples.dtype)
        half = (limits.max - limits.min + 1) / 2
        samples = (samples - (limits.min + half)) / half
    if not samples.size:
        return
    if samples.dtype.kind != "f":
        samples = samples.astype(np.float32)
    if not np.isfinite(samples).any():
        raise InputError("the audio array holds nothing but NaN or infinity")
    channels = np.atleast_2d(samples.T if samples.shape[0] > samples.shape[-1] else samples)
    mix, rate = Mixer("The audio array"), int(rate)
    # Copies, since the caller may fill its array again while a session still holds the samples.
    seconds = (channels[:, start : start + rate].copy() for start in range(0, channels.shape[1], rate))
    yield from _resample(Block(mix(second), rate) for second in seconds)


def stated_seconds(source: Audio) -> float | None:
    """How long a file says that it is, which is good enough for a progress bar."""
    if not isinstance(source, str | os.PathLike):
        return None
    with opened(source) as container:
        return container.duration and container.duration / 1e6


def _from_file(file: File, start: float, end: float | None) -> Iterator[np.ndarray]:
    if start < 0 or (end is not None and end < start):
        raise InputError(
            f"{name_of(file)} has no part from {start:g} s to {'its end' if end is None else f'{end:g} s'}"
        )
    wanted, count = None if end is None else round((end - start) * SAMPLE_RATE), 0
    for block in _resample(read_track(file, start)):
        yield block if wanted is None else block[: wanted - count]
        count += len(block)
        if wanted is not None and count >= wanted:
            return
    if start and not count:
        raise InputError(f"a part of {name_of(file)} starts at {start:g} s, after its recording ends")
    if wanted and wanted - count > min(_MOST_OVERRUN_SECONDS * SAMPLE_RATE, _MOST_OVERRUN_SHARE * wanted):
        raise InputError(f"a part of {name_of(file)} ends at {end:g} s, after its recording does")


def _resample(blocks: Iterable[Block]) -> Iterator[np.ndarray]:
    for rate, run in groupby((block for block in blocks if len(block.samples)), key=lambda block: block.rate):
        if rate == SAMPLE_RATE:
            yield from (block.samples for block in run)
            continue
        import av

        resampler = av.AudioResampler(format="fltp", layout="mono", rate=SAMPLE_RATE)
        for block in run:
            yield from (frame.to_ndarray()[0] for frame in resampler.resample(as_frame(block.samples, rate)))
        yield from (frame.to_ndarray()[0] for frame in resampler.resample(None))


def as_frame(samples: np.ndarray, rate: int) -> Any:
    import av

    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples[None]), format="fltp", layout="mono")
    frame.sample_rate = rate
    return frame
