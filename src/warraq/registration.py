"""Tells transformers of Warraq's models and pipeline tasks."""

import logging
from typing import Any

from transformers import AutoConfig, AutoModel, AutoModelForCTC, AutoProcessor
from transformers.pipelines import PIPELINE_REGISTRY

from warraq.diacritization.config import CattEncoderConfig, CattWhisperConfig, WordLstmConfig
from warraq.diacritization.ensemble import DiacritizationEnsemble
from warraq.diacritization.model import CattWhisperForDiacritization
from warraq.diacritization.pipeline import DiacritizationPipeline
from warraq.diacritization.processor import CattWhisperProcessor
from warraq.hub.pipeline import WarraqPipeline
from warraq.punctuation.causal import LookaheadScorer, PunctuationTagger
from warraq.punctuation.pipeline import PunctuationPipeline
from warraq.punctuation.window_tagger import WindowTagger
from warraq.recognition.model import FrozenEncoderForCTC
from warraq.transcription.pipeline import TranscriptionPipeline

_MODELS: Any = (
    CattWhisperForDiacritization,
    DiacritizationEnsemble,
    LookaheadScorer,
    PunctuationTagger,
    WindowTagger,
    FrozenEncoderForCTC,
)
PIPELINES: tuple[type[WarraqPipeline[Any]], ...] = (DiacritizationPipeline, PunctuationPipeline, TranscriptionPipeline)


def register() -> None:
    configs: Any = (CattEncoderConfig, WordLstmConfig, *(model.config_class for model in _MODELS))
    for config in configs:
        AutoConfig.register(config.model_type, config, exist_ok=True)
    for model in _MODELS:
        AutoModel.register(model.config_class, model, exist_ok=True)
    AutoModelForCTC.register(FrozenEncoderForCTC.config_class, FrozenEncoderForCTC, exist_ok=True)
    AutoProcessor.register(CattWhisperConfig, CattWhisperProcessor, exist_ok=True)
    for kind in PIPELINES:
        default = {"model": (kind.default_model, None)}
        PIPELINE_REGISTRY.register_pipeline(kind.task_name, kind, pt_model=kind.loader, default=default)
    logging.getLogger("transformers.pipelines").addFilter(_is_not_about_our_default)


def _is_not_about_our_default(record: logging.LogRecord) -> bool:
    """Transformers warns against every default model, but ours are the intended way in."""
    warnings = tuple(
        f"No model was supplied, defaulted to {kind.default_model} and revision None" for kind in PIPELINES
    )
    return not record.getMessage().startswith(warnings)
