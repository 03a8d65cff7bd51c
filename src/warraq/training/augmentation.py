"""Noise, masks and other voices, for training. All randomness comes from torch's generator."""

import numpy as np
import torch
import torchaudio

from warraq_core.audio.decoding import SAMPLE_RATE, as_frame


def uniform(low: float, high: float) -> float:
    return low + (high - low) * torch.rand(()).item()


def add_noise(samples: np.ndarray, low_snr: float, high_snr: float, coloured: bool = False) -> np.ndarray:
    if not samples.any():
        return samples
    noise = torch.randn(len(samples))
    if coloured:
        memory = torch.tensor([1.0, -uniform(0, 0.99)])
        noise = torchaudio.functional.lfilter(noise, memory, torch.tensor([1.0, 0.0]), clamp=False)
    level = torch.tensor(uniform(low_snr, high_snr))
    return torchaudio.functional.add_noise(torch.from_numpy(samples), noise, level).numpy()


def mask_spectrogram(features: np.ndarray, frequency_mask: int, time_mask: int) -> np.ndarray:
    """SpecAugment on features of shape (bins, frames)."""
    masked = torch.from_numpy(features)
    for axis, widest in enumerate((frequency_mask, time_mask)):
        masked = torchaudio.functional.mask_along_axis(masked, min(widest, features.shape[axis]), 0.0, axis)
    return masked.numpy()


def vary_voice(samples: np.ndarray, tempo: float) -> np.ndarray:
    """The same words `tempo` times as fast, in a higher or lower voice, another room and another microphone."""
    pitch_steps = round(uniform(17.5, 25.4))  # twentieths, which keep the resampling kernel small
    wave = torchaudio.functional.resample(torch.from_numpy(samples), pitch_steps, 20)
    wave = torch.from_numpy(_stretch(wave.numpy(), max(0.5, tempo * 20 / pitch_steps)))
    if uniform(0, 1) < 0.35:
        tail = torch.randn(SAMPLE_RATE // 3) * torch.exp(-torch.arange(SAMPLE_RATE // 3) / uniform(150, 1000))
        tail *= uniform(0.2, 0.9) / tail.norm()
        tail[0] = 1
        size = 1 << (len(wave) + len(tail)).bit_length()  # torchaudio's fftconvolve picks lengths that are slow
        wave = torch.fft.irfft(torch.fft.rfft(wave, size) * torch.fft.rfft(tail, size))[: len(wave)]
    if uniform(0, 1) < 0.5:
        wave = torchaudio.functional.equalizer_biquad(wave * 0.1, SAMPLE_RATE, uniform(200, 4000), uniform(-12, 12))
    if uniform(0, 1) < 0.2:
        wave = torchaudio.functional.lowpass_biquad(wave * 0.1, SAMPLE_RATE, uniform(2500, 6000))
    wave = wave * 10 ** uniform(-1.3, 0) / wave.abs().max().clamp(min=1e-6)
    silence = (round(uniform(0, 0.5) * SAMPLE_RATE) for _ in range(2))
    return np.pad(wave.numpy(), tuple(silence))


def _stretch(samples: np.ndarray, tempo: float) -> np.ndarray:
    # Torchaudio's phase vocoder smears consonants; FFmpeg's overlap-add keeps them.
    import av.filter

    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=SAMPLE_RATE, format="fltp", layout="mono")
    graph.link_nodes(source, graph.add("atempo", f"{tempo:.4f}"), graph.add("abuffersink")).configure()
    graph.push(as_frame(samples, SAMPLE_RATE))
    graph.push(None)
    pieces = []
    while True:
        try:
            pieces.append(graph.pull().to_ndarray()[0])
        except av.EOFError:
            return np.concatenate(pieces) if pieces else samples
