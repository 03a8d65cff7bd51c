"""Sound comes out where a player would play it."""

import subprocess
import sys
from fractions import Fraction

import av
import numpy as np
import pytest

from warraq_core.audio.decoding import load_audio
from warraq_core.audio.timeline import Block, placed
from warraq_core.errors import InputError

RATE = 16_000
BIT_RATE = 32_000  # with more bits than it can spend, the AAC encoder may never return


def tone(pitch=440, seconds=1.0, rate=RATE):
    return (0.4 * np.sin(2 * np.pi * pitch * np.arange(round(rate * seconds)) / rate)).astype(np.float32)


def level(samples, pitch):
    return 2 * np.abs(np.fft.rfft(samples))[round(pitch * len(samples) / RATE)] / len(samples)


def frame_of(channels, rate, start):
    frame = av.AudioFrame.from_ndarray(np.stack(channels), format="fltp", layout=["mono", "stereo"][len(channels) - 1])
    frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), round(start * rate)
    return frame


def film(path, codec, seconds, picture_at=0):
    """A tone in each of the given seconds, and no packets between them."""
    with av.open(str(path), "w") as file:
        sound = file.add_stream(codec, rate=48_000, layout="mono", bit_rate=2 * BIT_RATE)
        if picture_at is not None:
            video = file.add_stream("mpeg4", rate=25, width=16, height=16)
            for number in range(5):
                picture = av.VideoFrame(16, 16, "yuv420p")
                picture.pts = picture_at * 25 + number
                file.mux(video.encode(picture))
            file.mux(video.encode())
        sound.codec_context.open(strict=False)
        size, samples = sound.codec_context.frame_size or 960, tone(rate=48_000)
        for second in seconds:
            for first in range(0, len(samples) - size + 1, size):
                file.mux(sound.encode(frame_of([samples[first : first + size]], 48_000, second + first / 48_000)))
        file.mux(sound.encode())
    return path


def onsets(samples):
    loud = np.abs(samples[: len(samples) // 160 * 160]).reshape(-1, 160).max(1) > 0.2
    places = np.flatnonzero(loud)
    return (places[np.diff(places, prepend=-100) > 30] / 100).tolist()


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mkv", "flac"), ("a.mkv", "libopus"), ("a.mp4", "aac"), ("a.ts", "aac"), ("a.ts", "mp2")]
)
def test_a_late_track_and_its_gaps_keep_their_times(tmp_path, name, codec):
    path = str(film(tmp_path / name, codec, [4, 9]))
    assert onsets(load_audio(path)) == pytest.approx([4, 9], abs=0.05)
    for start, expected in [(0.5, [3.5, 8.5]), (3, [1, 6]), (4.5, [0, 4.5]), (7, [2])]:
        part = load_audio({"path": path, "start": start, "end": 9.5})
        assert onsets(part) == pytest.approx(expected, abs=0.05)
        assert len(part) == (9.5 - start) * RATE


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "mp3"), ("a.m4a", "aac"), ("a.opus", "libopus")])
def test_priming_shifts_nothing(tmp_path, name, codec):
    with av.open(str(tmp_path / name), "w") as file:
        sound = file.add_stream(codec, rate=RATE, layout="mono", bit_rate=BIT_RATE)
        file.mux([*sound.encode(frame_of([np.concatenate([tone() * 0, tone()])], RATE, 0)), *sound.encode()])
    with av.open(str(tmp_path / name)) as file:
        decoded = sum(frame.samples / frame.sample_rate for frame in file.decode())
    assert len(load_audio(tmp_path / name)) == round(decoded * RATE)


@pytest.mark.parametrize("name", ["a.ts", "a.mkv"])
def test_a_clock_that_starts_at_noon_or_jumps_adds_no_hours(tmp_path, name, caplog):
    assert onsets(load_audio(film(tmp_path / name, "mp2", [43_202], 43_200))) == pytest.approx([2], abs=0.05)
    assert onsets(load_audio(film(tmp_path / name, "mp2", [43_202], None))) == pytest.approx([0], abs=0.05)
    assert not caplog.text
    assert onsets(load_audio(film(tmp_path / name, "mp2", [0, 9000, 9003]))) == pytest.approx([0, 4], abs=0.1)
    assert "jumps by 8999 s" in caplog.text


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ([0, 500, 2, 3], "1111"),
        ([0, 1, -40, 3], "1111"),
        ([0, 1, 0, 1, 4], "1111001"),
        ([0.03, 0.95, 2.06, None, 6], "1111001"),
    ],
)
def test_wrong_timestamps_lose_and_shift_nothing(times, expected):
    blocks = placed([Block(np.ones(1), 1, time) for time in times], 0, False, "")
    assert "".join(f"{sample:.0f}" for block in blocks for sample in block.samples) == expected


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
def test_the_default_track_is_decoded(tmp_path, name):
    with av.open(str(tmp_path / name), "w") as file:
        tracks = [file.add_stream("aac", rate=RATE, layout="mono", bit_rate=BIT_RATE) for _ in range(3)]
        tracks[1].disposition = av.stream.Disposition.default.value
        for track, pitch in zip(tracks, (440, 880, 660), strict=True):
            file.mux([*track.encode(frame_of([tone(pitch)], RATE, 0)), *track.encode()])
    assert level(load_audio(tmp_path / name)[:RATE], 880) > 0.3


@pytest.fixture(params=["file", "array"])
def load_channels(request, tmp_path):
    def load(*channels):
        if request.param == "array":
            return load_audio(np.stack(channels, axis=1))
        with av.open(str(tmp_path / "a.wav"), "w") as file:
            sound = file.add_stream("pcm_f32le", rate=RATE, layout=["mono", "stereo"][len(channels) - 1])
            file.mux([*sound.encode(frame_of(channels, RATE, 0)), *sound.encode()])
        return load_audio(tmp_path / "a.wav")

    return load


def test_opposed_channels_do_not_cancel(load_channels):
    voice, other = tone(440, 3), tone(700, 3) / 3
    np.testing.assert_allclose(np.abs(load_channels(voice, -voice)), np.abs(voice), atol=1e-6)
    mixed = load_channels(voice + other + 0.5, -0.9 * voice + other + 0.5)
    assert level(mixed, 440) > 0.35
    assert level(mixed, 700) > 0.04
    flips = np.concatenate([voice, -voice, voice])
    mixed = load_channels(np.tile(voice, 3), flips)
    assert min(level(second, 440) for second in np.split(mixed, 9)) > 0.1
    np.testing.assert_allclose(load_channels(voice, other), (voice + other) / 2, atol=1e-6)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e30])
def test_a_sample_that_is_no_number_spoils_no_other(load_channels, value, caplog):
    broken = tone()
    broken[1001] = value
    for mixed in (load_channels(broken), load_channels(broken, tone())):
        assert np.flatnonzero(~np.isclose(mixed, tone())).tolist() == [1001]
    assert "set to zero" in caplog.text
    assert level(load_audio((broken, 8000)), 220) == pytest.approx(0.4, abs=0.01)


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.mp3", "mp3")])
def test_a_part_past_the_end_is_refused(tmp_path, name, codec):
    path = str(film(tmp_path / name, codec, [0, 1, 2], None))
    cases = [(3.5, 4, "starts at 3.5"), (60, None, "starts at 60"), (1, 5, "ends at 5"), (2.8, 3.6, "ends at 3.6")]
    for start, end, cause in [*cases, (2, 1, "no part"), (-1, 1, "no part")]:
        with pytest.raises(InputError, match=cause):
            load_audio({"path": path, "start": start, "end": end})
    assert len(load_audio({"path": path, "start": 1, "end": 3.4})) / RATE == pytest.approx(2, abs=0.15)


def test_arrays_at_16_khz_need_no_decoder():
    program = (
        "import sys, numpy, warraq_core.audio.decoding as d; d.load_audio(numpy.ones((9, 2))); print(*sys.modules)"
    )
    assert "av" not in subprocess.check_output([sys.executable, "-c", program], text=True).split()
