"""From a job's files to a trained and calibrated punctuator."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from transformers import MODEL_FOR_MASKED_LM_MAPPING, AutoConfig

from warraq.corpora.labelled_words import read_punctuated
from warraq.corpora.text import text_files
from warraq.punctuation.arguments import PunctuationTrainingArguments
from warraq.punctuation.config import PunctuatorConfig
from warraq.punctuation.model import LookaheadScorer, PunctuationTagger, Punctuator
from warraq.punctuation.trainer import PunctuationTrainer
from warraq.training.job import TrainingJob
from warraq_core.errors import InputError
from warraq_core.runtime.names import existing

SEARCH_SPACE = {"weight_decay": (0.001, 0.2), "warmup_steps": (0.0, 0.2)}
_KINDS: dict[str, Any] = {"tagger": PunctuationTagger, "scorer": LookaheadScorer}
_VALIDATION_SHARE, _MOST_VALIDATION_WORDS = 0.1, 20_000


def make_trainer(
    job: TrainingJob, kind: str = "tagger", marks: Sequence[str] | None = None, searching: bool = False
) -> PunctuationTrainer:
    """The base is a language model, or a punctuator to train further. Only a search measures along the way."""
    base = existing(job.base or PunctuatorConfig.language_model)
    start = AutoConfig.from_pretrained(base, trust_remote_code=False)
    # At the rate that suits a causal model, a BERT can collapse into writing no marks at all.
    defaults = {"learning_rate": 3e-4} if type(start) in MODEL_FOR_MASKED_LM_MAPPING else {}
    args = job.arguments(PunctuationTrainingArguments, defaults, best_by="f1" if searching else None)
    continues = isinstance(start, PunctuatorConfig)
    config = (start if continues else _KINDS[kind].config_class(language_model=base)).to_dict()
    if continues and marks and list(marks) != start.marks:
        raise InputError(f"{base} writes {' '.join(start.marks)}; for other marks, start from a language model")
    if not continues:
        config["languages"] = []
        config["spellings"] = config["spellings"] if (job.language or "en") == "en" else {}
    config |= job.config_changes(PunctuationTrainingArguments, config) | ({"marks": list(marks)} if marks else {})
    config["languages"] = [job.language.partition("-")[0].lower()] if job.language else config["languages"]
    config["card"] = job.card(config["language_model"], next(iter(config["languages"]), None), config["card"])

    def model_init() -> Any:
        if continues:
            return Punctuator.from_pretrained(base, config=type(start)(**config))
        return _KINDS[kind].create(_KINDS[kind].config_class(**config))

    lines = read_punctuated(map(Path, job.data), job.corpus.encoding)
    held = read_punctuated(map(Path, job.validation), job.corpus.encoding)
    lines, held = (lines, held) if job.validation else _split_off_end(lines)
    rows, validation = ([{"text": line} for line in part] for part in (lines, held))
    # One interview names a person on many lines, so a whole file counts as one transcript.
    files = (" ".join(read_punctuated([path], job.corpus.encoding)) for path in text_files(map(Path, job.data)))
    return PunctuationTrainer(
        args=args, model_init=model_init, train_dataset=rows, eval_dataset=validation, transcripts=files
    )


def train(job: TrainingJob, **options: Any) -> dict[str, float]:
    return job.train(partial(make_trainer, **options)).last_scores


def _split_off_end(lines: list[str]) -> tuple[list[str], list[str]]:
    """A run of words, since a stream is judged in its context."""
    words = " ".join(lines).split()
    held = min(_MOST_VALIDATION_WORDS, int(_VALIDATION_SHARE * len(words)))
    if not held:
        raise InputError("there is too little text to split a validation set off; give one with --validation")
    return [" ".join(words[:-held])], [" ".join(words[-held:])]
