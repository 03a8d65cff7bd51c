"""Trains a diacritizer on vowelled text, or on recordings with vowelled transcripts."""

from contextlib import suppress
from dataclasses import fields
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import nn

from warraq.corpora.rows import Rows
from warraq.diacritization.arguments import DiacritizationTrainingArguments
from warraq.diacritization.context import FrozenContextEncoder
from warraq.diacritization.context_examples import ContextExamples
from warraq.diacritization.examples import TextExamples, WholeRows, hide_punctuation, reveal_hints
from warraq.diacritization.front_end import SpeechFrontEnd
from warraq.diacritization.loss import acoustic_loss, focal_loss, r_drop_loss
from warraq.training.examples import Examples, column
from warraq.training.padding import pad_batch
from warraq.training.trainer import WarraqTrainer
from warraq_core.diacritization import script
from warraq_core.errors import InputError


class DiacritizationTrainer(WarraqTrainer):
    """Rows have a vowelled `text`, and may have `audio`. The loss is R-Drop over a smoothed focal loss.

    A model with a lattice adds its acoustic head's CTC loss.
    """

    arguments_class = DiacritizationTrainingArguments

    def prepare_model(self, model: Any) -> Any:
        if self.args.freeze_text_encoder:
            model.text_encoder.requires_grad_(False)
            model.classifier.requires_grad_(False)
        heads = [head for head in (model.speech_prefix, model.acoustic_head) if head is not None]
        if self.peft_config is not None:
            self.peft_config.target_modules = self.peft_config.target_modules or r"text_encoder\..*(query|value|expand)"
            saved = [name for name, module in model.named_children() if module in heads]
            self.peft_config.modules_to_save = self.peft_config.modules_to_save or ["classifier", *saved]
        return super().prepare_model(model)

    def prepare_examples(self, rows: Rows) -> Examples:
        if self._uses_sound(rows):
            from warraq.diacritization.speech_examples import Perturbation, SpeechExamples

            args = self.args
            perturbation = Perturbation(**{field.name: getattr(args, field.name) for field in fields(Perturbation)})
            return SpeechExamples(rows, self._front_end, perturbation, args.cached_copies, args.min_marks_per_letter)
        if self.args.freeze_text_encoder:
            raise InputError("with the text encoder frozen, training needs recordings and a model that listens")
        return self._text_examples(rows, self.args.min_marks_per_letter)

    def prepare_evaluation(self, rows: Rows, every_row: bool) -> Examples:
        if self._uses_sound(rows):
            from warraq.diacritization.speech_examples import NoUsableClipError, Perturbation, SpeechExamples

            # Recordings that are all too long for a loss are still scored through the pipeline.
            with suppress(NoUsableClipError):
                return SpeechExamples(rows, self._front_end, Perturbation(), every_row=every_row)
        return WholeRows(column(rows, "text")) if every_row else self._text_examples(rows, 0)

    def _text_examples(self, rows: Rows, min_marks_per_letter: float) -> Examples:
        model, examples = (
            self.bare_model,
            TextExamples(column(rows, "text"), self.args.window_tokens, min_marks_per_letter),
        )
        if not model.config.reads_context:
            return examples
        encoder = FrozenContextEncoder(model.config.text_config, model.hub_options)
        return ContextExamples(examples, encoder.to(self.args.device))

    def _uses_sound(self, rows: Rows) -> bool:
        return len(rows) > 0 and rows[0].get("audio") is not None and self.bare_model.config.listens

    @cached_property
    def _front_end(self) -> SpeechFrontEnd:
        return SpeechFrontEnd(self.bare_model, self.args.device)

    def collate(self, examples: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        generator = np.random.default_rng(np.random.randint(2**31))  # Trainer seeds and restores the global state
        batch = pad_batch(examples)
        drawn = {
            "input_ids": hide_punctuation(batch["input_ids"].numpy(), self.args.unpunctuated_share, generator),
            "hint_ids": reveal_hints(batch["labels"].numpy(), self.args.hint_share, generator),
            "prefix_gate": generator.random(len(examples)) >= self.args.speech_dropout,
        }
        return batch | {name: torch.from_numpy(values) for name, values in drawn.items()}

    def collate_evaluation(self, examples: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        return pad_batch(examples)

    def count_targets(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        return (batch["labels"] != script.IGNORED).sum()

    def summed_loss(self, model: nn.Module, batch: dict[str, torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor | None]:
        args, training = self.args, self.bare_model.training
        inputs = {name: values for name, values in batch.items() if name not in ("labels", "spoken_units")}
        if training and args.freeze_text_encoder and not self.bare_model.config.prefix_tokens:
            del inputs["input_ids"]
        two_passes = training and args.r_drop_weight > 0
        output = model(**inputs, repeats=1 + two_passes)

        loss, logits = torch.zeros((), device=args.device), output.logits
        if logits is not None and two_passes:
            settings = args.r_drop_weight, args.focal_gamma, args.label_smoothing
            loss = r_drop_loss(logits[::2], logits[1::2], batch["labels"], *settings)
        elif logits is not None:
            loss = focal_loss(logits, batch["labels"], args.focal_gamma, args.label_smoothing)
        if output.acoustic_logits is not None:
            loss = loss + acoustic_loss(output.acoustic_logits, batch["clip_frames"], batch["spoken_units"])
        return loss, logits

    def score(self, rows: Rows) -> dict[str, float]:
        from warraq.diacritization.evaluation import evaluate_diacritizer
        from warraq.diacritization.pipeline import DiacritizationPipeline

        diacritize = DiacritizationPipeline(self.bare_model, device=self.args.device, precision="full")
        return evaluate_diacritizer(diacritize, rows).scores
