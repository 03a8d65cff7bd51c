"""From a job's files to a trained and calibrated punctuator."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from transformers import MODEL_FOR_MASKED_LM_MAPPING, AutoConfig

from warraq.corpora.labelled_words import read_by_language, read_punctuated
from warraq.corpora.text import text_files
from warraq.punctuation.arguments import PunctuationTrainingArguments
from warraq.punctuation.config import (
    LookaheadScorerConfig,
    PunctuationTaggerConfig,
    PunctuatorConfig,
    WindowTaggerConfig,
)
from warraq.punctuation.model import Punctuator, punctuator_class
from warraq.punctuation.trainer import PunctuationTrainer
from warraq.training.job import TrainingJob
from warraq_core.errors import InputError
from warraq_core.languages.codes import language_code
from warraq_core.runtime.names import existing

SEARCH_SPACE = {"weight_decay": (0.001, 0.2), "warmup_steps": (0.0, 0.2)}
# At the rate that suits a causal model, an encoder can collapse into writing no marks at all.
_CAUSAL_DEFAULTS = {"learning_rate": 1e-3}
_WINDOW_DEFAULTS = {"lora_rank": 32, "per_device_train_batch_size": 16}
_FURTHER_WINDOW_DEFAULTS = {"learning_rate": 3e-4, "per_device_train_batch_size": 8}
_VALIDATION_SHARE, _MOST_VALIDATION_WORDS = 0.1, 20_000

Lines = dict[str | None, list[str]]


def make_trainer(
    job: TrainingJob, kind: str = "tagger", marks: Sequence[str] | None = None, searching: bool = False
) -> PunctuationTrainer:
    """The base is a language model, or a punctuator to train further. Only a search measures along the way."""
    base = existing(job.base or _default_base(job, kind, marks))
    start = AutoConfig.from_pretrained(base, trust_remote_code=False)
    continues = isinstance(start, PunctuatorConfig)
    if continues and marks and list(marks) != start.marks:
        raise InputError(f"{base} writes {' '.join(start.marks)}; for other marks, start from a language model")
    first = start if continues else _new_config(base, start, kind, job.language)
    is_window = isinstance(first, WindowTaggerConfig)
    defaults: Any = (_FURTHER_WINDOW_DEFAULTS if continues else _WINDOW_DEFAULTS) if is_window else _CAUSAL_DEFAULTS
    args = job.arguments(PunctuationTrainingArguments, defaults, best_by="f1" if searching else None)

    lines = read_by_language(map(Path, job.data), job.corpus.encoding, job.language)
    held = read_by_language(map(Path, job.validation), job.corpus.encoding, job.language)
    if list(held) == [None] and len(lines) == 1:
        held = dict.fromkeys(lines, held[None])
    lines, held = (lines, held) if job.validation else _split_off_ends(lines)
    named = [language for language in lines if language]

    config = first.to_dict()
    config |= job.config_changes(PunctuationTrainingArguments, config) | ({"marks": list(marks)} if marks else {})
    config["languages"] = named if named and not is_window else config["languages"]
    config["card"] = job.card(config["language_model"], None, config["card"])
    config["card"]["language"] = sorted({*config["languages"], *(config["card"]["language"] or named)}) or None

    def model_init() -> Punctuator:
        if continues:
            return Punctuator.from_pretrained(base, config=type(first)(**config))
        return punctuator_class(first).create(type(first)(**config))

    rows, validation = (
        [{"text": line, "language": language} for language, each in part.items() for line in each]
        for part in (lines, held)
    )
    # One interview names a person on many lines, so a whole file counts as one transcript.
    files = (" ".join(read_punctuated([path], job.corpus.encoding)) for path in text_files(map(Path, job.data)))
    return PunctuationTrainer(
        args=args, model_init=model_init, train_dataset=rows, eval_dataset=validation, transcripts=files
    )


def train(job: TrainingJob, **options: Any) -> dict[str, float]:
    return job.train(partial(make_trainer, **options)).last_scores


def _default_base(job: TrainingJob, kind: str, marks: Sequence[str] | None) -> str:
    return (LookaheadScorerConfig if kind == "scorer" else WindowTaggerConfig).language_model


def _new_config(base: str, start: Any, kind: str, language: str | None) -> PunctuatorConfig:
    if kind == "tagger" and type(start) in MODEL_FOR_MASKED_LM_MAPPING:
        return WindowTaggerConfig(language_model=base)
    config = (LookaheadScorerConfig if kind == "scorer" else PunctuationTaggerConfig)(language_model=base, languages=[])
    config.spellings = config.spellings if language_code(language or "en") == "en" else {}
    return config


def _split_off_ends(lines: Lines) -> tuple[Lines, Lines]:
    """A run of words from each language, since a word is judged in its context."""
    kept: Lines = {}
    held: Lines = {}
    for language, each in lines.items():
        words = sum(len(line.split()) for line in each)
        count = min(_MOST_VALIDATION_WORDS // len(lines), int(_VALIDATION_SHARE * words))
        start, *end = "\n".join(each).rsplit(maxsplit=count)
        kept[language] = [start]
        held |= {language: [" ".join(end)]} if end else {}
    if not held:
        raise InputError("there is too little text to split a validation set off; give one with --validation")
    return kept, held
