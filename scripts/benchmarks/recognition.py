"""Recognisers beside the stock pipeline, and beside Whisper-large-v3's architecture."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.measuring import Inputs, Timing, run_process, timed

_CLIPS = 16
_WHISPER_LARGE = {"d_model": 1280, "num_mel_bins": 128, "vocab_size": 51_866}
_WHISPER_LARGE |= {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in
                   (("layers", 32), ("attention_heads", 20), ("ffn_dim", 5120))}  # fmt: skip
# Whisper's tokenizer has few whole words of a language that it serves badly.
_TOKENS_A_SECOND = 6


def recognizer(inputs: Inputs, method: str) -> Path:
    """One from WORK if it is there, or else one step of training on a few clips; then exported once."""

    folder, warraq = inputs.work / {"head": "recognizer", "full": "whole"}[method], [sys.executable, "-m", "warraq_cli"]
    if not (folder / "config.json").exists():
        settings = ("max_steps=1", "per_device_train_batch_size=1", "eval_strategy=no", "ngram_order=0", "optim=sgd")
        options = [f"--set={setting}" for setting in (*settings, "save_strategy=no")]
        run_process(
            [
                *warraq,
                "train",
                "recognizer",
                inputs.data / "common-voice/mn",
                "--method",
                method,
                "-o",
                folder,
                *options,
            ]
        )
    run_process([*warraq, "transcribe", first_clip(inputs), "--model", folder])
    return folder


def first_clip(inputs: Inputs) -> Path:
    return min((inputs.data / "mboshi/validation").rglob("*.opus"))


def _samples(inputs: Inputs, count: int) -> list[Any]:
    from warraq.audio.decoding import load_audio

    return [load_audio(audio) for audio in inputs.clips("mboshi/validation")["audio"][: count + 1]]


def _per_second(name: str, transcribe: Callable[[Any], Any], inputs: Inputs, count: int = _CLIPS) -> Timing:
    warm_up, *clips = _samples(inputs, count)
    seconds, _ = timed(transcribe, clips, warm_up)
    return Timing(name, sum(seconds) / (sum(map(len, clips)) / 16_000), "for a second of speech")


def _pipeline(task: str, inputs: Inputs, method: str) -> Any:
    from transformers import pipeline

    import warraq  # noqa: F401

    return pipeline(task, model=str(recognizer(inputs, method)))


def whole(inputs: Inputs) -> Timing:
    return _per_second("Warraq, 24 layers", _pipeline("transcription", inputs, "full"), inputs)


def whole_stock(inputs: Inputs) -> Timing:
    return _per_second("stock pipeline, 24 layers", _pipeline("automatic-speech-recognition", inputs, "full"), inputs)


def cut_down(inputs: Inputs) -> Timing:
    return _per_second("Warraq, with beam search", _pipeline("transcription", inputs, "head"), inputs)


def whisper_large(inputs: Inputs) -> Timing:
    from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperForConditionalGeneration

    model, extract = (
        WhisperForConditionalGeneration(WhisperConfig(**_WHISPER_LARGE)).eval(),
        WhisperFeatureExtractor(128),
    )

    def transcribe(samples: Any) -> Any:
        tokens = round(_TOKENS_A_SECOND * len(samples) / 16_000)
        features = extract(samples, sampling_rate=16_000, return_tensors="pt").input_features
        return model.generate(features, min_new_tokens=tokens, max_new_tokens=tokens, force_unique_generate_call=True)

    return _per_second("Whisper-large-v3's shape, fp32", transcribe, inputs, 1)
