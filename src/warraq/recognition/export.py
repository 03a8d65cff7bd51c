"""A recogniser as parts for the core."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from warraq.export.blueprint import Blueprint
from warraq.export.features import ExtractorRunner, mel_filters
from warraq.recognition.ctc_export import ctc_parts
from warraq.recognition.loading import side_file
from warraq.recognition.model import FrozenEncoderForCTC
from warraq.recognition.saving import detects_speech
from warraq.recognition.whisper_export import whisper_runners, whisper_settings
from warraq_core.recognition import ngram
from warraq_core.recognition.ctc import CtcSettings
from warraq_core.recognition.decoding import writes_phonemes
from warraq_core.recognition.whisper_decoding import WhisperSettings
from warraq_core.runtime.exports import Base
from warraq_core.runtime.runner import Precision
from warraq_core.transcription.transcriber import TranscriberSettings


def recognizer_parts(
    model: Any, extractor: Any, tokenizer: Any, precision: Precision, stages: dict[str, str | bool]
) -> Blueprint:
    files: dict[str, Callable[[], bytes]] = {"mel_filters.npy": partial(mel_filters, extractor)}
    has_base = isinstance(model, FrozenEncoderForCTC)
    bases: list[Base] = [(model.config.encoder_model, model.config.encoder_revision)] if has_base else []
    settings: WhisperSettings | CtcSettings
    if model.config.model_type == "whisper":
        settings, runners = whisper_settings(model, extractor, tokenizer), whisper_runners(model, precision)
        files["tokenizer.json"] = lambda: tokenizer.backend_tokenizer.to_str().encode()
    else:
        path = side_file(model, ngram.FILE_NAME)
        settings, runners, own = ctc_parts(
            model, extractor, tokenizer, precision, str(path.absolute()) if path else None
        )
        files |= own
        if writes_phonemes(tokenizer):  # which are not prose
            stages = {"punctuator": False, "diacritizer": False, **stages}
        bases += [(str(path.absolute().parent), None)] if path else []
    runners["features"] = partial(ExtractorRunner, extractor)
    languages = (getattr(model.config, "card", None) or {}).get("language") or []
    chain = TranscriberSettings(
        "whisper" if isinstance(settings, WhisperSettings) else "ctc",
        asdict(settings),
        languages[0] if len(languages) == 1 else None,
        stages,
        detects_speech(model.config),
    )
    return Blueprint(chain, runners, files, bases)
