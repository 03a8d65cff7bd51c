import av
import numpy as np
import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st

from warraq import InputError
from warraq_core.audio.decoding import load_audio
from warraq_core.audio.pauses import is_silent, split_at_pauses


def tone(rate, seconds=2.0):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(round(rate * seconds)) / rate)).astype(np.float32)


def encode(path, codec, rate, channels=None, picture=None):
    channels = np.stack(channels or [tone(rate)])
    layout = "mono" if len(channels) == 1 else "stereo"
    with av.open(str(path), "w") as file:
        video = picture and file.add_stream(picture, rate=1, width=16, height=16)
        sound = codec and file.add_stream(codec, rate=rate, layout=layout)
        if video:
            video.codec_context.pix_fmt = pixels = "yuvj420p" if picture == "mjpeg" else "yuv420p"
            file.mux([*video.encode(av.VideoFrame(16, 16, pixels)), *video.encode()])
        if sound:
            frame = av.AudioFrame.from_ndarray(channels, format="fltp", layout=layout)
            frame.sample_rate = rate
            file.mux([*sound.encode(frame), *sound.encode()])
    return path


def assert_is_the_tone(samples, level=0.5):
    assert len(samples) / tiny.RATE == pytest.approx(2, abs=0.1)
    middle = samples[8000:24_000]
    assert np.abs(np.fft.rfft(middle)).argmax() == 440
    assert middle.std() * 2**0.5 == pytest.approx(level, rel=0.1)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "picture"),
    [
        *(("a.wav", f"pcm_{depth}", 44_100, None) for depth in ("u8", "s16le", "s24le", "s32le", "f32le", "f64le")),
        ("a.wav", "pcm_mulaw", 8000, None),
        ("a.flac", "flac", 96_000, None),
        ("a.m4a", "aac", 48_000, None),
        ("a.opus", "libopus", 48_000, None),
        ("a.webm", "libopus", 48_000, None),
        ("تسجيل 1.MP3", "mp3", 22_050, None),
        ("cover.mp3", "mp3", 44_100, "mjpeg"),
        ("film.mp4", "aac", 44_100, "mpeg4"),
    ],
)
def test_every_format_gives_the_same_sound(tmp_path, name, codec, rate, picture):
    path = encode(tmp_path / name, codec, rate, picture=picture)
    assert_is_the_tone(load_audio(path))
    assert_is_the_tone(load_audio(path.read_bytes()))


@pytest.mark.parametrize("size", [0, 1000, 0x7FFFFFFF, 0xFFFFFFFF])
def test_wrong_sizes_in_a_wav_header_lose_nothing(tmp_path, size):
    data = bytearray(tiny.write_wav(tmp_path / "a.wav", tone(tiny.RATE)).read_bytes())
    data[4:8] = data[40:44] = size.to_bytes(4, "little")
    assert_is_the_tone(load_audio(bytes(data)))


def test_tags_after_a_wav_are_not_sound(tmp_path):
    data = bytearray(tiny.write_wav(tmp_path / "a.wav", tone(tiny.RATE)).read_bytes())
    data += b"LIST" + (4004).to_bytes(4, "little") + b"INFO" + b"x" * 4000
    data[4:8] = (len(data) - 8).to_bytes(4, "little")
    assert len(load_audio(bytes(data))) == 2 * tiny.RATE


def test_a_damaged_packet_is_reported_and_keeps_the_timing(tmp_path, caplog):
    path = encode(tmp_path / "a.mp3", "mp3", 44_100)
    with av.open(str(path)) as file:
        place = [packet.pos for packet in file.demux()][20]
    data = bytearray(path.read_bytes())
    data[place + 4 : place + 40] = b"\xff" * 36
    assert len(load_audio(bytes(data))) == pytest.approx(len(load_audio(path)), abs=20)
    assert "1 damaged packets" in caplog.text


def test_a_silent_channel_leaves_the_other(tmp_path):
    assert_is_the_tone(load_audio(encode(tmp_path / "a.flac", "flac", 48_000, [tone(48_000) * 0, tone(48_000)])), 0.25)


@pytest.mark.parametrize(
    "source",
    [
        tone(16_000),
        (tone(8000).astype(np.float64), 8000),
        ((tone(44_100) * 32767).astype(np.int16), 44_100),
        ((tone(44_100) * 2**31).astype(np.int32), 44_100),
        ((tone(22_050) * 127 + 128).astype(np.uint8), 22_050),
        {"array": (tone(16_000) * 32767).astype(int).tolist(), "sampling_rate": 16_000},
        {"raw": np.stack([tone(48_000)] * 2, axis=1), "sampling_rate": 48_000},
    ],
)
def test_arrays(source):
    assert_is_the_tone(load_audio(source))


def test_a_part_of_a_file(tmp_path):
    samples = tiny.noise(6)
    part = load_audio({"path": str(tiny.write_wav(tmp_path / "a.wav", samples)), "start": 3.25, "end": 4.5})
    np.testing.assert_allclose(part, samples[52_000:72_000], atol=1e-4)


def test_what_is_not_audio_is_named(tmp_path):
    (tmp_path / "notes.wav").write_text("not audio")
    (tmp_path / "empty.wav").touch()
    cases = {"notes.wav": "not an audio", "empty.wav": "not an audio", "gone.wav": "no such", "mute.mp4": "no audio"}
    encode(tmp_path / "mute.mp4", None, 8000, picture="mpeg4")
    for name, cause in cases.items():
        with pytest.raises(InputError, match=f"{name}.*{cause}"):
            load_audio(tmp_path / name)
    with pytest.raises(InputError, match="NaN"):
        load_audio(np.array([np.nan]))


@given(st.lists(st.integers(0, 40_000), max_size=6))
def test_pieces_hold_every_sample_once(sizes):
    blocks = [tiny.noise(size / tiny.RATE, size) for size in sizes]
    pieces = list(split_at_pauses(blocks, 1.5))
    assert all(piece.seconds <= 1.5 for piece in pieces)
    assert [piece.first_sample for piece in pieces] == np.cumsum([0, *(len(p.samples) for p in pieces)])[:-1].tolist()
    assert np.array_equal(np.concatenate([[], *(piece.samples for piece in pieces)]), np.concatenate([[], *blocks]))


def test_the_cut_falls_in_the_pause():
    first, _ = split_at_pauses([tiny.noise(7), np.zeros(8000, np.float32), tiny.noise(5)], 10)
    assert 7 < first.seconds < 7.5


def test_silence():
    assert all(map(is_silent, (np.zeros(0), np.zeros(16_000), np.full(16_000, 0.3), tiny.noise(0.01))))
    assert not is_silent(tiny.noise(1) / 50)
