"""From a job's recordings to a trained recogniser."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig

from warraq.corpora.speech import read_speech_corpus
from warraq.corpora.splitting import split_off_validation
from warraq.corpora.text import read_text_rows
from warraq.export.precision import has_native_bf16
from warraq.recognition.arguments import METHOD_ARGUMENTS, RecognitionTrainingArguments
from warraq.recognition.check import check_corpus
from warraq.recognition.config import BASE_MODEL, FrozenEncoderConfig
from warraq.recognition.creation import Method, create_recognizer, method_for_hardware
from warraq.recognition.model import base_config
from warraq.recognition.text import count_letters, rare_letters
from warraq.recognition.trainer import RecognitionTrainer
from warraq.training.job import TrainingJob
from warraq_core.runtime.names import existing

logger = logging.getLogger(__name__)

SEARCH_SPACE = {"weight_decay": (0.001, 0.3), "warmup_steps": (0.05, 0.15), "adam_beta2": (0.95, 0.98)}
_FRAMES_A_SECOND = 50


class RecognitionPlan:
    """All that is decided before any weights are loaded."""

    def __init__(
        self, job: TrainingJob, method: Method | None, keep_arabic_marks: bool, min_letter_count: int | None
    ) -> None:
        self.method, self.base = method or method_for_hardware(), existing(job.base or BASE_MODEL)
        defaults = METHOD_ARGUMENTS[self.method] | {"keep_arabic_marks": keep_arabic_marks}
        if self.method != "head" and torch.cuda.is_available():
            defaults["fp16"] = not has_native_bf16(on_cpu=False)
        self.args = job.arguments(RecognitionTrainingArguments, defaults, best_by="cer")
        self.encoder = base_config(self.base)
        fields = (FrozenEncoderConfig() if self.method == "head" else self.encoder).to_dict()
        self.changes = job.config_changes(RecognitionTrainingArguments, [*fields, "stride"])

        rows = read_speech_corpus(job.data, replace(job.corpus, for_training=True))
        self.check = check_corpus(rows, self.args.keep_arabic_marks, self.changes.pop("stride", None), min_letter_count)
        clips = self.check.clips
        if job.validation:
            self.validation = read_speech_corpus(job.validation, job.corpus)
        else:
            kept, held = split_off_validation([clip.text for clip in clips], [clip.speaker for clip in clips])
            neither = [clips[index].row for index in sorted(set(range(len(clips))) - {*kept, *held})]
            reason = "its speaker is held out for validation, and its sentence is trained on"
            self.check = self.check.without({row: rows[row]["file_name"] for row in neither}, reason)
            self.validation, clips = rows.select([clips[index].row for index in held]), [clips[index] for index in kept]
        self.rows = rows.select([clip.row for clip in clips])
        counts = count_letters(clip.text for clip in clips)
        self.letters = sorted(counts.keys() - rare_letters(counts, min_letter_count))

    def __str__(self) -> str:
        split = f"Split: {len(self.rows)} clips to train on, {len(self.validation)} to validate on"
        return f"{self.check}\n{split}\nMethod: {self.method}\nExpected time: about {self._expected_minutes():.0f} min"

    def _expected_minutes(self) -> float:
        """From the arithmetic that the run needs, and the speed of a matrix product here."""
        args, encoder = self.args, self.encoder
        frames = self.check.seconds * _FRAMES_A_SECOND
        batch = args.train_batch_size * args.gradient_accumulation_steps * args.world_size
        epochs = args.max_steps * batch / len(self.rows) if args.max_steps > 0 else args.num_train_epochs
        layer_weights = 7 * encoder.hidden_size**2 + 4 * encoder.hidden_size * encoder.intermediate_size
        one_pass = 2 * layer_weights * encoder.num_hidden_layers * frames
        # Operations, weighted by how far below a plain product each kind of work was seen to run.
        once, each_epoch = (0.2 * one_pass, 6e6 * frames) if self.method == "head" else (0, 6 * one_pass)
        speed = 60 * _operations_a_second(args.device) * args.world_size
        return max(1, once / speed + min(epochs * each_epoch / speed, args.max_minutes or float("inf")))


def _operations_a_second(device: torch.device) -> float:
    size, kind = (1024, torch.float32) if device.type == "cpu" else (4096, torch.float16)
    matrix, fastest = torch.ones(size, size, dtype=kind, device=device), float("inf")
    for _ in range(4):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        fastest = min(fastest, time.perf_counter() - started)
    return 2 * size**3 / fastest


def make_trainer(
    job: TrainingJob,
    method: Method | None = None,
    extra_text: Sequence[Path] = (),
    keep_arabic_marks: bool = False,
    min_letter_count: int | None = None,
) -> RecognitionTrainer:
    sentences = read_text_rows(extra_text, job.corpus.encoding)["text"] if extra_text else ()
    plan = RecognitionPlan(job, method, keep_arabic_marks, min_letter_count)
    logger.info("%s", plan)
    changes = plan.changes | {"card": job.card(plan.base)}
    create = partial(create_recognizer, plan.letters, plan.method, plan.check.stride, plan.base, **changes)
    return RecognitionTrainer(
        args=plan.args,
        model_init=lambda: create()[0],
        processing_class=create()[1],
        train_dataset=plan.rows,
        eval_dataset=plan.validation,
        extra_text=sentences,
        peft_config=LoraConfig(r=32, lora_alpha=64) if plan.method == "lora" else None,
    )


def train(job: TrainingJob, **options: Any) -> dict[str, float]:
    return job.train(partial(make_trainer, **options)).last_scores
