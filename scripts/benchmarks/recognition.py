"""Recognisers beside the stock pipeline, and beside Whisper-large-v3's architecture."""

from collections.abc import Callable
from typing import Any

from benchmarks import peers
from benchmarks.measuring import WHISPERS, Inputs, Timing, character_errors, peak, timed

_CLIPS = 16
_WHISPER_LARGE = {"d_model": 1280, "num_mel_bins": 128, "vocab_size": 51_866}
_WHISPER_LARGE |= {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in
                   (("layers", 32), ("attention_heads", 20), ("ffn_dim", 5120))}  # fmt: skip
# Whisper's tokenizer has few whole words of a language that it serves badly.
_TOKENS_A_SECOND = 6


def _speech(inputs: Inputs, source: str) -> tuple[list[Any], str]:
    """The first clips of a corpus, or one prepared recording."""
    from warraq_core.audio.decoding import load_audio

    if inputs.file(f"{source}.wav").exists():
        return [load_audio(inputs.file(f"{source}.wav"))], inputs.text(f"{source}.txt")
    rows = inputs.clips(f"{source}/validation").select(range(_CLIPS if source == "mboshi" else 4))
    return list(map(load_audio, rows["audio"])), " ".join(rows["text"])


def _per_second(
    name: str, transcribe: Callable[[Any], str], inputs: Inputs, source: str, scored: bool = True
) -> Timing:
    clips, reference = _speech(inputs, source)
    seconds, texts = timed(transcribe, clips, clips[0][:32_000])
    megabytes, note = peak(), character_errors(" ".join(texts), reference) if scored else ""
    return Timing(name, sum(seconds) / (sum(map(len, clips)) / 16_000), megabytes, note)


def _ours(model: Any = None) -> Callable[[Any], str]:
    from warraq.transcription.pipeline import TranscriptionPipeline

    transcribe = TranscriptionPipeline.load(model)
    return lambda samples: transcribe(samples)["text"]


def whole(inputs: Inputs, source: str) -> Timing:
    return _per_second("Warraq, 24 layers", _ours(inputs.work / "all-layers"), inputs, source, scored=False)


def whole_stock(inputs: Inputs, source: str) -> Timing:
    return _per_second(
        "stock pipeline, 24 layers", peers.stock_ctc(str(inputs.work / "all-layers")), inputs, source, scored=False
    )


def cut_down(inputs: Inputs, source: str) -> Timing:
    return _per_second("Warraq, with beam search", _ours(inputs.work / "recognizer"), inputs, source)


def whisper(inputs: Inputs, source: str) -> Timing:
    return _per_second("Warraq", _ours(WHISPERS["small"]), inputs, source)


def whisper_stock(inputs: Inputs, source: str) -> Timing:
    return _per_second("stock pipeline", peers.stock_whisper(), inputs, source)


def faster_whisper(inputs: Inputs, source: str) -> Timing:
    return _per_second(
        "faster-whisper, int8", peers.faster_whisper(str(inputs.work / "faster-whisper-small")), inputs, source
    )


def whisper_large(inputs: Inputs) -> Timing:
    from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperForConditionalGeneration

    model = WhisperForConditionalGeneration(WhisperConfig(**_WHISPER_LARGE)).eval()
    extract, ((clip,), _) = WhisperFeatureExtractor(128), _speech(inputs, "mboshi-clip")

    def transcribe(samples: Any) -> Any:
        tokens = round(_TOKENS_A_SECOND * len(samples) / 16_000)
        features = extract(samples, sampling_rate=16_000, return_tensors="pt").input_features
        return model.generate(features, min_new_tokens=tokens, max_new_tokens=tokens, force_unique_generate_call=True)

    (seconds,), _ = timed(transcribe, [clip], clip[:8000])
    return Timing("Whisper-large-v3's shape, fp32", seconds / (len(clip) / 16_000), peak(), "random weights")
