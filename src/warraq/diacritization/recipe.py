"""From a job's files and a preset to a trained diacritizer."""

import logging
from dataclasses import replace
from functools import partial
from typing import Any

from peft import LoraConfig
from transformers import AutoModel

from warraq.corpora.speech import read_speech_or_text
from warraq.corpora.splitting import split_off_validation
from warraq.diacritization.arguments import PRESETS, DiacritizationTrainingArguments, Preset
from warraq.diacritization.config import DECODING_SETTINGS, CattWhisperConfig, WordLstmConfig
from warraq.diacritization.ensemble import DiacritizationEnsemble
from warraq.diacritization.model import CattWhisperForDiacritization
from warraq.diacritization.pipeline import DiacritizationPipeline
from warraq.diacritization.trainer import DiacritizationTrainer
from warraq.training.job import TrainingJob, is_main_process
from warraq_core.diacritization.reading import strip_marks
from warraq_core.documents.corpus_kinds import is_speech_corpus
from warraq_core.errors import InputError
from warraq_core.runtime.names import diacritizer_name, existing, portable_name

logger = logging.getLogger(__name__)

SEARCH_SPACE = {"r_drop_weight": (0.0, 4.0), "focal_gamma": (0.0, 2.0), "label_smoothing": (0.0, 0.1)}
SEARCH_SPACE |= {"weight_decay": (0.001, 0.2), "speech_dropout": (0.0, 0.3)}


def make_trainer(job: TrainingJob, preset: str | None = None, lora_rank: int | None = None) -> DiacritizationTrainer:
    chosen = _preset(job, preset)
    base = job.base or (DiacritizationPipeline.default_model if chosen.needs_base else None)
    start = None if base is None else _load_start(base)
    args = job.arguments(DiacritizationTrainingArguments, _defaults(chosen, start), best_by="wer")
    if chosen.compact_rate and not job.base:
        logger.warning(
            "Starting from the bundled text encoder, at a learning rate of %g. "
            "The paper starts from pretrained CATT: see `warraq convert` and --base",
            args.learning_rate,
        )
    config = _config(job, chosen, start)
    rows, validation = read_speech_or_text(job.data, replace(job.corpus, for_training=True)), None
    if job.validation:
        validation = read_speech_or_text(job.validation, job.corpus)
    elif args.eval_strategy != "no":
        speakers = list(rows["speaker"]) if "speaker" in rows.column_names else []
        rows, validation = map(rows.select, split_off_validation(list(map(strip_marks, rows["text"])), speakers))
    return DiacritizationTrainer(
        args=args,
        model_init=lambda: CattWhisperForDiacritization.create(CattWhisperConfig(**config), start),
        train_dataset=rows,
        eval_dataset=validation,
        peft_config=LoraConfig(r=lora_rank, lora_alpha=2 * lora_rank) if lora_rank else None,
    )


def train(job: TrainingJob, preset: str | None = None, lora_rank: int | None = None) -> dict[str, float]:
    """A preset with several seeds gives a model for each, in subfolders, and their ensemble."""
    make = partial(make_trainer, preset=preset, lora_rank=lora_rank)
    seeds = [job.settings["seed"]] if "seed" in job.settings else _preset(job, preset).seeds
    if len(seeds) == 1:
        return job.train(make).last_scores
    runs = [replace(job, output=job.output / f"seed-{seed}", settings=job.settings | {"seed": seed}) for seed in seeds]
    for run in runs:
        if (run.output / "checkpoints").exists() or not _finished_since(run, job):
            run.train(make)
            run.release_output()
    if is_main_process():
        ensemble = DiacritizationEnsemble.from_models([run.output for run in runs])
        ensemble.config.card = ensemble.members[0].config.card | {"results": {}}
        ensemble.save_pretrained(job.output)
    return {}


def _finished_since(run: TrainingJob, job: TrainingJob) -> bool:
    model, claim = run.output / "config.json", job.output / "checkpoints" / "job.txt"
    return model.exists() and claim.exists() and model.stat().st_mtime >= claim.stat().st_mtime


def _preset(job: TrainingJob, name: str | None) -> Preset:
    is_spoken = is_speech_corpus(job.data[0], job.corpus.audio_column, job.corpus.encoding)
    name = name or ("adapt" if job.base or is_spoken else "compact")
    if name not in PRESETS:
        raise InputError(f"the presets are {', '.join(PRESETS)}, not {name!r}")
    return PRESETS[name]


def _defaults(preset: Preset, start: CattWhisperForDiacritization | None) -> dict[str, Any]:
    defaults = {"seed": preset.seeds[0], **preset.arguments}
    if preset.compact_rate and start is not None and isinstance(start.config.text_config, WordLstmConfig):
        defaults["learning_rate"] = preset.compact_rate
    return defaults


def _load_start(name: str) -> CattWhisperForDiacritization:
    model = AutoModel.from_pretrained(existing(diacritizer_name(name)), trust_remote_code=False)
    if not isinstance(model, CattWhisperForDiacritization):
        raise InputError(f"{name} is a {type(model).__name__}; training starts from a single diacritizer")
    return model


def _config(job: TrainingJob, preset: Preset, start: CattWhisperForDiacritization | None) -> dict[str, Any]:
    """`text_config.dropout` and the like reach into the text encoder's config."""
    config = (start.config if start else CattWhisperConfig(text_config=preset.text_config)).to_dict()
    config |= dict.fromkeys(DECODING_SETTINGS, True)  # a new model has them, whatever it starts from
    if start is not None and not preset.config.get("lattice_layers") and "speech_layers" in preset.config:
        config["lattice_layers"] = 0  # its head was trained on other layers of Whisper
    fields = [*config, *(f"text_config.{name}" for name in config["text_config"])]
    changes = job.config_changes(DiacritizationTrainingArguments, fields)
    if "speech_model" in changes:
        changes = {"speech_revision": None} | changes | {"speech_model": portable_name(changes["speech_model"])}
    if context := changes.get("text_config.context_model"):
        changes = (
            {"text_config.context_revision": None} | changes | {"text_config.context_model": portable_name(context)}
        )
    if "text_config.context_model" in preset.config and "context_model" not in config["text_config"]:
        raise InputError("only the compact text encoder can read a context encoder")
    for name, value in (preset.config | changes).items():
        (config["text_config"] if "." in name else config)[name.removeprefix("text_config.")] = value
    card = job.card(job.base, "ar", config["card"])
    return config | {"card": card, "_name_or_path": "", "dtype": None}
