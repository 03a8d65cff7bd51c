"""A Whisper checkpoint of any age as parts for the core."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
from transformers import PreTrainedTokenizerBase, WhisperFeatureExtractor, WhisperForConditionalGeneration
from transformers.models.whisper.tokenization_whisper import LANGUAGES, TO_LANGUAGE_CODE

from warraq.export.engine import Engine
from warraq.export.features import feature_settings
from warraq.recognition.whisper_steps import WhisperEncoding, WhisperStep
from warraq_core.recognition.whisper_decoding import WhisperSettings
from warraq_core.runtime.runner import Precision, Runner

_SMALLEST_MULTILINGUAL_VOCABULARY = 51_865


def whisper_settings(
    model: WhisperForConditionalGeneration,
    extractor: WhisperFeatureExtractor,
    tokenizer: PreTrainedTokenizerBase,
) -> WhisperSettings:
    """Older checkpoints have no generation config, so what it lacks comes from the config and the tokenizer."""
    named = {name: value for name, value in model.generation_config.to_dict().items() if value is not None}
    saved: dict[str, Any] = model.config.to_dict() | named
    special = tokenizer.get_added_vocab()
    is_multilingual = saved.get("is_multilingual", saved["vocab_size"] >= _SMALLEST_MULTILINGUAL_VOCABULARY)
    listed = saved.get("lang_to_id") or {name: token for name, token in special.items() if name[2:-2] in LANGUAGES}
    languages = {name[2:-2]: token for name, token in listed.items() if is_multilingual}
    tasks = {task: special.get(f"<|{task}|>") for task in ("transcribe", "translate")}
    is_forced = not (saved.get("language") or saved.get("task"))
    forced = [token for _, token in saved.get("forced_decoder_ids") or () if is_forced]
    task = saved.get("task") or ("translate" if tasks["translate"] in filter(None, forced) else "transcribe")
    return WhisperSettings(
        features=asdict(feature_settings(extractor)),
        start_token=saved["decoder_start_token_id"],
        end_token=tokenizer.eos_token_id,
        prompt_token=special.get("<|startofprev|>"),
        no_timestamps_token=saved.get("no_timestamps_token_id") or special.get("<|notimestamps|>"),
        task_token=tasks[task] if languages else None,
        language_tokens=languages,
        language_names=TO_LANGUAGE_CODE,
        language=saved.get("language") or next((code for code, token in languages.items() if token in forced), None),
        suppressed=saved.get("suppress_tokens") or [],
        suppressed_at_start=list(saved.get("begin_suppress_tokens") or []),
        most_tokens=saved["max_target_positions"],
        aligns=_alignment_heads(model) is not None,
    )


def _alignment_heads(model: WhisperForConditionalGeneration) -> list[list[int]] | None:
    """A distilled model may have inherited its teacher's, which then mean nothing."""
    heads, config = getattr(model.generation_config, "alignment_heads", None), model.config
    fit = heads and all(
        layer < config.decoder_layers and head < config.decoder_attention_heads for layer, head in heads
    )
    return heads if fit else None


def whisper_runners(model: WhisperForConditionalGeneration, precision: Precision) -> dict[str, Callable[[], Runner]]:
    config = model.config
    layers, heads, frames = config.decoder_layers, config.decoder_attention_heads, config.max_source_positions

    def encoder() -> Runner:
        features = np.zeros((1, config.num_mel_bins, 2 * frames), np.float32)
        return Engine(WhisperEncoding(model), precision, [features]).runner

    def step() -> Runner:
        size, one = config.d_model // heads, np.ones(1, np.int64)
        keys, values = np.zeros((heads, size, frames), np.float32), np.zeros((heads, frames, size), np.float32)
        example: list[np.ndarray] = [
            one,
            one,
            np.zeros((layers, 2, heads, 3, size), np.float32),
            *[keys, values] * layers,
        ]
        return Engine(WhisperStep(model, _alignment_heads(model)), precision, example).runner

    return {"encoder": encoder, "step": step}
