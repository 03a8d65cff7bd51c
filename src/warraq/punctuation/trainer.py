"""Trains a punctuator's LoRA adapter on punctuated text, and calibrates it."""

import copy
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
import torch
from peft import LoraConfig
from torch.nn import functional

from warraq.punctuation.arguments import PunctuationTrainingArguments
from warraq.punctuation.examples import IGNORED, PunctuationExamples
from warraq.punctuation.public_words import public_words
from warraq.training.examples import Examples, column
from warraq.training.trainer import WarraqTrainer
from warraq_core.runtime.batching import length_mask, pad


class PunctuationTrainer(WarraqTrainer):
    """Rows have a punctuated `text`. Training ends with calibration on `eval_dataset`, if there is one.

    A word is fit to publish if many `transcripts` hold it. By default each row is one.
    """

    arguments_class = PunctuationTrainingArguments
    target_names: ClassVar = ["marks"]
    _learned_from_text: Mapping[str, Any] = MappingProxyType({})

    def __init__(self, *args: Any, transcripts: Iterable[str] | None = None, **kwargs: Any) -> None:
        self.transcripts = transcripts
        super().__init__(*args, **kwargs)

    def prepare_model(self, model: Any) -> Any:
        model.config.update(self._learned_from_text)  # `model_init` makes a new config for each run
        if not model.config.has_adapter:
            model.add_adapter(copy.deepcopy(self.peft_config) or self._default_adapter(model.backbone))
        return model

    def _default_adapter(self, backbone: Any) -> LoraConfig:
        from transformers.pytorch_utils import Conv1D

        first = max(0, backbone.config.num_hidden_layers - (self.args.lora_layers or backbone.config.num_hidden_layers))
        targets = [
            name
            for name, module in backbone.named_modules()
            if isinstance(module, torch.nn.Linear | Conv1D)
            and any(part.isdigit() and int(part) >= first for part in name.split("."))
        ]
        return LoraConfig(r=self.args.lora_rank, lora_alpha=2 * self.args.lora_rank, target_modules=targets)

    def prepare_examples(self, rows: Any) -> Examples:
        config = self.model.config
        examples = PunctuationExamples(column(rows, "text"), config, self.model.tokenizer, self.args.hint_share)
        learned: dict[str, Any] = {"scripts": examples.scripts(), "common_words": examples.common_words()}
        if config.is_tagger:
            learned["spellings"] = config.spellings | examples.mixed_case_spellings()
        learned["public_words"] = public_words(config.to_dict() | learned, self.transcripts or column(rows, "text"))
        self._learned_from_text = learned
        config.update(learned)
        return examples

    def prepare_evaluation(self, rows: Any, every_row: bool) -> Examples:
        return PunctuationExamples(column(rows, "text"), self.model.config, self.model.tokenizer, hint_share=0)

    def collate(self, examples: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        fills = {"input_ids": 0, "word_ends": 0, "marks": IGNORED, "cases": IGNORED}
        batch = {name: pad([example[name] for example in examples], fill) for name, fill in fills.items()}
        batch["present"] = length_mask([len(example["input_ids"]) for example in examples])
        return {name: torch.from_numpy(values.astype(np.int64)) for name, values in batch.items()}

    def count_targets(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        return (batch["marks"] != IGNORED).sum()

    def summed_loss(self, model: Any, batch: dict[str, torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
        if self.model.config.is_tagger:
            logits = model(batch["input_ids"], batch["word_ends"])
            return self._tagging_loss(logits, batch), logits
        targets = batch["input_ids"].masked_fill(batch["present"] == 0, IGNORED)[:, 1:]
        logits = model(batch["input_ids"][:, :-1])
        return functional.cross_entropy(logits.flatten(0, 1).float(), targets.flatten(), reduction="sum"), logits

    def _tagging_loss(self, logits: torch.Tensor, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        config = self.model.config
        labels = 1 + len(config.marks)
        lookaheads = torch.arange(logits.shape[2], device=logits.device)
        words_left = (batch["marks"] != IGNORED).flip(1).cumsum(1).flip(1)
        # A word counts for a lookahead only if the window holds that many more; the default lookahead counts most.
        weights = (words_left[..., None] > lookaheads) * torch.where(lookaheads == config.lookahead, 0.5, 0.125)

        def summed(scores: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
            targets = targets[..., None].expand_as(weights)
            return (functional.cross_entropy(scores.float().movedim(-1, 1), targets, reduction="none") * weights).sum()

        casing = summed(logits[..., labels:], batch["cases"])
        return summed(logits[..., :labels], batch["marks"]) + self.args.case_weight * casing

    def score(self, rows: Any) -> dict[str, float]:
        from warraq.punctuation.evaluation import evaluate_punctuator

        return evaluate_punctuator(
            self._pipeline(), column(rows, "text"), max_words=self.args.calibration_words or None
        ).scores

    def finish_training(self) -> None:
        if self.eval_dataset is not None and self.args.calibration_words != 0:
            from warraq.punctuation.calibration import calibrate

            texts = list(column(self.validation_rows, "text"))
            found = calibrate(self._pipeline("fast"), texts, max_words=self.args.calibration_words)
            self.last_scores = found[self.model.config.lookahead]

    def _pipeline(self, precision: Any = "full") -> Any:
        from warraq.punctuation.pipeline import PunctuationPipeline

        return PunctuationPipeline(self.model, device=self.args.device, precision=precision)

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: Any = None) -> None:
        self.model.load_trained_parts(Path(resume_from_checkpoint))

    def _load_best_model(self) -> None:
        self._load_from_checkpoint(self.state.best_model_checkpoint or "")
