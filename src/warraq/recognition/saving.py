"""Writes a recogniser's folder."""

from pathlib import Path
from typing import Any

from transformers import PreTrainedConfig

from warraq.hub.cards import write_card
from warraq.hub.pretrained import FORMAT_VERSION
from warraq_core.recognition.ngram import CharacterNgram


def detects_speech(config: PreTrainedConfig) -> bool:
    """A model that was trained here may be for song or whistling, so the detector must have passed its clips."""
    return getattr(config, "detects_speech", config.model_type == "whisper" or not hasattr(config, "format_version"))


def save_recognizer(folder: Path, model: Any, processor: Any, ngram: CharacterNgram | None) -> None:
    """A stock model stays a stock model: Warraq adds only files and config keys that others pass over."""
    model.config.update({"detects_speech": detects_speech(model.config), "format_version": FORMAT_VERSION})
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    if ngram is not None:
        ngram.save(folder)
    write_card(folder, "transcription", getattr(model.config, "card", None))
