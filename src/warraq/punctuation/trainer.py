"""Trains a punctuator's LoRA adapter on punctuated text, and calibrates it."""

import copy
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

import torch
from peft import LoraConfig
from torch import nn

from warraq.corpora.rows import Rows
from warraq.punctuation.arguments import PunctuationTrainingArguments
from warraq.punctuation.calibration import calibrate
from warraq.punctuation.collator import joined_by_language, plain_windows, row_window
from warraq.punctuation.evaluation import evaluate_punctuator
from warraq.punctuation.examples import ListedExamples, causal_windows
from warraq.punctuation.frozen_layers import FrozenInBf16
from warraq.punctuation.pipeline import PunctuationPipeline
from warraq.punctuation.public_words import public_words
from warraq.punctuation.text_facts import learned_fields
from warraq.punctuation.window_examples import WindowExamples
from warraq.punctuation.window_tagger import WindowTagger
from warraq.training.examples import Examples, column
from warraq.training.padding import pad_batch
from warraq.training.trainer import WarraqTrainer
from warraq_core.errors import InputError
from warraq_core.languages.identification import UNDETERMINED, sampled_words
from warraq_core.languages.marks import MarkSet
from warraq_core.punctuation.words import read_reference
from warraq_core.runtime.batching import groups
from warraq_core.runtime.runner import Precision

_LINES_AT_ONCE = 2000
# ISO 639's code for a language that has none.
_UNNAMED = "mis"


class PunctuationTrainer(WarraqTrainer):
    """Rows have a punctuated `text`, and maybe its `language`. Training ends with calibration on any `eval_dataset`.

    A word is fit to publish if many `transcripts` hold it. By default each row is one.
    """

    arguments_class = PunctuationTrainingArguments
    _learned_from_text: Mapping[str, Any] = MappingProxyType({})

    def __init__(self, *args: Any, transcripts: Iterable[str] | None = None, **kwargs: Any) -> None:
        self.transcripts = transcripts
        super().__init__(*args, **kwargs)
        self.add_callback(FrozenInBf16)

    def prepare_model(self, model: Any) -> Any:
        model.config.update(copy.deepcopy(dict(self._learned_from_text)))  # `model_init` makes a new config each run
        if not model.config.has_adapter:
            model.add_adapter(copy.deepcopy(self.peft_config) or self._default_adapter(model.backbone))
        return model.float() if model.dtype == torch.float16 else model  # AdamW's epsilon is 0 in fp16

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

    def prepare_examples(self, rows: Rows) -> Examples:
        config, texts = self.model.config, joined_by_language(rows)
        if not any(self._has_marks(text) for text in texts.values()):
            raise InputError(f"the training text has none of the marks {' '.join(config.marks)}; see --marks")
        is_window = isinstance(self.model, WindowTagger)
        if is_window and None in texts and (config.languages or len(texts) > 1):
            language = self._language_of(unnamed := texts.pop(None))
            texts[language] = f"{texts.get(language, '')}\n{unnamed}"
        learned = learned_fields(config, texts)
        learned["public_words"] = public_words(config.to_dict() | learned, self.transcripts or column(rows, "text"))
        self._learned_from_text = learned
        config.update(learned)
        if is_window:
            return WindowExamples(texts, self.model, self.args)
        windows: list[dict[str, Any]] = []
        for code, text in texts.items():
            for lines in groups(text.splitlines(), _LINES_AT_ONCE):
                words = read_reference("\n".join(lines), MarkSet(config.marks, code))
                windows += causal_windows(words, self.model, config.context_tokens, self.args.hint_share)
        return ListedExamples(windows)

    def _has_marks(self, text: str) -> bool:
        marks = MarkSet(self.model.config.marks)
        parts = (text[start : start + 10_000] for start in range(0, len(text), 10_000))
        return any(word.mark for part in parts for word in read_reference(part, marks))

    def _language_of(self, text: str) -> str:
        finder = self.model.config.settings().finder
        found = finder.find(sampled_words(text)) if finder else UNDETERMINED
        return _UNNAMED if found == UNDETERMINED else found

    def prepare_evaluation(self, rows: Rows, every_row: bool) -> Examples:
        if not every_row:
            size, texts = self.model.config.context_tokens, joined_by_language(rows).items()
            return ListedExamples(
                [each for code, text in texts for each in plain_windows(self.model, text, code, size)]
            )
        windows = [row_window(self.model, row) for row in rows]
        for window in () if any(map(self._has_marks, column(rows, "text"))) else windows:
            del window["labels"]
        return ListedExamples(windows)

    def collate(self, examples: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        return pad_batch(examples)

    def count_targets(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        return self.model.count_targets(batch)

    def summed_loss(self, model: nn.Module, batch: dict[str, torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
        logits = model(**{name: values for name, values in batch.items() if name != "labels"}).logits
        return self.model.summed_loss(logits.float(), batch, self.args.case_weight), logits

    def score(self, rows: Rows) -> dict[str, float]:
        return evaluate_punctuator(self._pipeline(), _texts(rows), max_words=self.args.calibration_words or None).scores

    def finish_training(self) -> None:
        if self.eval_dataset is not None and self.args.calibration_words != 0:
            config = self.model.config
            found = calibrate(self._pipeline("fast"), _texts(self.validation_rows), None, self.args.calibration_words)
            self.last_scores = found[config.max_lookahead if isinstance(self.model, WindowTagger) else config.lookahead]

    def _pipeline(self, precision: Precision = "full") -> PunctuationPipeline:
        return PunctuationPipeline(self.model, device=self.args.device, precision=precision)

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: Any = None) -> None:
        self.model.load_trained_parts(Path(resume_from_checkpoint))

    def _load_best_model(self) -> None:
        self._load_from_checkpoint(self.state.best_model_checkpoint or "")


def _texts(rows: Rows) -> dict[str | None, list[str]]:
    return {language: [text] for language, text in joined_by_language(rows).items()}
