"""Trains a diacritizer on vowelled text, or on recordings with vowelled transcripts."""

from typing import Any

import numpy as np
import torch

from warraq.diacritization.arguments import DiacritizationTrainingArguments
from warraq.diacritization.examples import TextExamples, hide_punctuation, reveal_hints
from warraq.diacritization.loss import acoustic_loss, focal_loss, r_drop_loss
from warraq.training.trainer import Examples, WarraqTrainer, column
from warraq_core.diacritization import script
from warraq_core.diacritization.sounds import before_written_pause, spoken_units
from warraq_core.errors import InputError
from warraq_core.runtime.batching import length_mask, pad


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

    def prepare_examples(self, rows: Any) -> Examples:
        if len(rows) and "audio" in rows[0] and self.bare_model.config.listens:
            from warraq.diacritization.speech_examples import SpeechExamples

            return SpeechExamples(rows, self.bare_model.config, self.args)
        if self.args.freeze_text_encoder:
            raise InputError("with the text encoder frozen, training needs recordings and a model that listens")
        return TextExamples(column(rows, "text"), self.args.window_tokens, self.args.min_marks_per_letter)

    def collate(self, examples: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        generator = np.random.default_rng(np.random.randint(2**31))  # Trainer seeds and restores the global state
        labels = pad([example["labels"] for example in examples], script.IGNORED)
        ids = pad([example["ids"] for example in examples])
        batch = {
            "input_ids": hide_punctuation(ids, self.args.unpunctuated_share, generator),
            "hint_ids": reveal_hints(labels, self.args.hint_share, generator),
            "labels": labels,
        }
        if "speech" in examples[0]:
            batch["speech_states"] = pad([example["speech"] for example in examples])
            batch["speech_mask"] = length_mask([len(example["speech"]) for example in examples])
            batch["prefix_gate"] = generator.random(len(examples)) >= self.args.speech_dropout
            ways = [units for example in examples for units in _ways_to_say(example["ids"], example["marks"])]
            batch["spoken_units"] = pad(ways).reshape(len(examples), 2, -1)
        return {name: torch.from_numpy(values) for name, values in batch.items()}

    def count_targets(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        return (batch["labels"] != script.IGNORED).sum()

    def summed_loss(self, model: Any, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        args = self.args
        inputs = {name: values for name, values in batch.items() if name not in ("labels", "spoken_units")}
        if args.freeze_text_encoder and not self.bare_model.config.prefix_tokens:
            del inputs["input_ids"]
        elif args.r_drop_weight:
            # One doubled batch gives both passes their own dropout masks.
            inputs = {name: torch.cat([values, values]) for name, values in inputs.items()}
        output = model(**inputs)

        loss = torch.zeros((), device=args.device)
        if output.logits is not None and args.r_drop_weight:
            first, second = output.logits.chunk(2)
            loss = r_drop_loss(
                first, second, batch["labels"], args.r_drop_weight, args.focal_gamma, args.label_smoothing
            )
        elif output.logits is not None:
            loss = focal_loss(output.logits, batch["labels"], args.focal_gamma, args.label_smoothing)
        if output.acoustic_logits is not None:
            units = batch["spoken_units"]
            loss = loss + acoustic_loss(output.acoustic_logits[: len(units)], batch["speech_mask"].sum(1), units)
        return loss

    def score(self, rows: Any) -> dict[str, float]:
        from warraq.diacritization.evaluation import evaluate_diacritizer
        from warraq.diacritization.pipeline import DiacritizationPipeline

        diacritize = DiacritizationPipeline(self.bare_model, device=self.args.device, precision="full")
        return evaluate_diacritizer(diacritize, rows).scores


def _ways_to_say(ids: np.ndarray, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As written, and with the endings dropped where the text shows a pause."""
    stopped = np.where(before_written_pause(ids), script.pausal(ids, marks), marks)
    return spoken_units(ids, marks), spoken_units(ids, stopped)
