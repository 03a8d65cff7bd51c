"""Speech to finished text. Importing this registers Warraq's Auto classes and its three pipeline tasks."""

from importlib import import_module
from pathlib import Path
from typing import Any

from warraq.diacritization.config import (
    CattEncoderConfig,
    CattWhisperConfig,
    DiacritizationEnsembleConfig,
    WordLstmConfig,
)
from warraq.diacritization.ensemble import DiacritizationEnsemble
from warraq.diacritization.model import CattWhisperForDiacritization
from warraq.diacritization.processor import CattWhisperProcessor, DiacritizationCollator
from warraq.punctuation.causal import LookaheadScorer, PunctuationTagger
from warraq.punctuation.collator import PunctuationCollator
from warraq.punctuation.config import LookaheadScorerConfig, PunctuationTaggerConfig, WindowTaggerConfig
from warraq.punctuation.window_tagger import WindowTagger
from warraq.recognition.config import FrozenEncoderConfig
from warraq.recognition.model import FrozenEncoderForCTC
from warraq.registration import register
from warraq_core.errors import InputError
from warraq_core.runtime.names import DEFAULT_DIACRITIZER, DEFAULT_PUNCTUATOR, LARGE_DIACRITIZER

_TRAINING = {
    f"{stage.capitalize()}{suffix}": f"warraq.{stage}.{module}"
    for stage in ("diacritization", "punctuation", "recognition")
    for suffix, module in (("Trainer", "trainer"), ("TrainingArguments", "arguments"))
}
_LAZY = _TRAINING | {"check_corpus": "warraq.recognition.check", "create_recognizer": "warraq.recognition.creation"}
_LAZY |= {"read_speech_corpus": "warraq.corpora.speech", "calibrate": "warraq.punctuation.calibration"}
_LAZY |= {"to_subtitles": "warraq_core.documents.transcripts"}
_LAZY |= {"RecognitionCollator": "warraq.recognition.examples"}

__all__ = [
    "DEFAULT_DIACRITIZER",
    "DEFAULT_PUNCTUATOR",
    "LARGE_DIACRITIZER",
    "CattEncoderConfig",
    "CattWhisperConfig",
    "CattWhisperForDiacritization",
    "CattWhisperProcessor",
    "DiacritizationCollator",
    "DiacritizationEnsemble",
    "DiacritizationEnsembleConfig",
    "FrozenEncoderConfig",
    "FrozenEncoderForCTC",
    "InputError",
    "LookaheadScorer",
    "LookaheadScorerConfig",
    "PunctuationCollator",
    "PunctuationTagger",
    "PunctuationTaggerConfig",
    "WindowTagger",
    "WindowTaggerConfig",
    "WordLstmConfig",
    "metric_path",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'warraq' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def metric_path(stage: str) -> str:
    """What `evaluate.load` takes for the metric of "diacritization", "punctuation" or "recognition"."""
    path = Path(__file__).parent / "metrics" / f"warraq_{stage}.py"
    if not path.is_file():
        raise InputError(f"the metrics are diacritization, punctuation and recognition, not {stage!r}")
    return str(path)


register()
