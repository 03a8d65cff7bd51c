"""Trains a CTC recogniser, and then builds its n-gram model."""

import logging
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from warraq.corpora.rows import Rows
from warraq.export.engine import Engine
from warraq.recognition.arguments import RecognitionTrainingArguments
from warraq.recognition.check import check_corpus
from warraq.recognition.ctc_export import encoder_engine
from warraq.recognition.examples import RecognitionExamples
from warraq.recognition.loss import clip_losses
from warraq.recognition.metric import recognition_errors
from warraq.recognition.model import FrozenEncoderForCTC
from warraq.recognition.saving import save_recognizer
from warraq.recognition.text import DELIMITER, encode, normalize
from warraq.training.examples import column
from warraq.training.padding import IGNORED, pad_batch
from warraq.training.trainer import WarraqTrainer
from warraq_core.documents.words import joined
from warraq_core.errors import InputError
from warraq_core.recognition.decoding import Alphabet, decode
from warraq_core.recognition.ngram import CharacterNgram

logger = logging.getLogger(__name__)

_TUNING_CLIPS = 200
# Likely letters, written without listening, score about this.
_FAILED_CER = 75
# A stronger model needs a larger bonus for each token, or it would drop letters.
_NGRAM_SETTINGS = [(weight, round(weight * ratio, 2)) for weight in (0.2, 0.4, 0.6, 0.9) for ratio in (1.0, 2.0, 3.0)]


class _ChannelStatistics(TrainerCallback):
    """Tells a new head how loud each of its frozen encoder's channels is."""

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **parts: Any
    ) -> None:
        model = parts["model"]
        if isinstance(model, FrozenEncoderForCTC) and not model.state_mean.any():
            model.learn_channel_statistics(parts["train_dataloader"].dataset.sample_of_states())


class RecognitionTrainer(WarraqTrainer):
    """Rows have `audio` and `text`, and `processing_class` is the processor from `create_recognizer`.

    `extra_text` adds sentences to the n-gram model, whose weights are set on `eval_dataset`.
    """

    arguments_class = RecognitionTrainingArguments
    processing_class: Any

    def __init__(self, *args: Any, extra_text: Iterable[str] = (), **kwargs: Any) -> None:
        self.extra_text = extra_text
        self.ngram: CharacterNgram | None = None
        self._blank_batches = 0
        super().__init__(*args, **kwargs)
        self.add_callback(_ChannelStatistics)

    def prepare_model(self, model: Any) -> Any:
        if self.peft_config is not None:
            if isinstance(model, FrozenEncoderForCTC):
                raise InputError("LoRA adapts the encoder, which this model keeps frozen; create it with method 'lora'")
            targets = r".*encoder\.layers.*\.(linear_[qkv]|linear_out|intermediate_dense|output_dense)"
            self.peft_config.target_modules = self.peft_config.target_modules or targets
            new_parts = ["lm_head", *(["adapter"] if model.config.add_adapter else [])]
            self.peft_config.modules_to_save = self.peft_config.modules_to_save or new_parts
        return super().prepare_model(model)

    @cached_property
    def _frozen_encoder(self) -> Engine | None:
        model = self.bare_model
        return encoder_engine(model, self.args.device) if isinstance(model, FrozenEncoderForCTC) else None

    def prepare_examples(self, rows: Rows) -> RecognitionExamples:
        stride = round(1000 / int(self.bare_model._get_feat_extract_output_lengths(torch.tensor(1000))))
        check = check_corpus(rows, self.args.keep_arabic_marks, stride)
        for name, reason in check.left_out:
            logger.warning("Left out %s: %s", name, reason)
        texts = {clip.row: clip.text for clip in check.clips}
        return self._examples(rows, texts, [clip.frames for clip in check.clips])

    def prepare_evaluation(self, rows: Rows, every_row: bool) -> RecognitionExamples:
        if not every_row:
            return self.prepare_examples(rows)
        written = list(column(rows, "text")) if "text" in rows[0] else [None] * len(rows)
        texts = [normalize(text or "", self.args.keep_arabic_marks) for text in written]
        return self._examples(rows, dict(enumerate(texts if any(texts) else [None] * len(rows))), [1] * len(rows))

    def _examples(self, rows: Rows, texts: Mapping[int, str | None], lengths: list[int]) -> RecognitionExamples:
        if self.processing_class is None:
            raise InputError("RecognitionTrainer needs the model's processor as processing_class")
        return RecognitionExamples(rows, texts, lengths, self.processing_class, self._frozen_encoder)

    def collate(self, examples: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        return pad_batch(examples)

    def count_targets(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        return torch.tensor(len(batch["labels"]))

    def summed_loss(self, model: nn.Module, batch: dict[str, torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
        logits, blank = self._logits(model, batch), self.bare_model.config.pad_token_id
        frames = self.bare_model._get_feat_extract_output_lengths(batch["attention_mask"].sum(1)).long()
        if self.bare_model.training:
            spoken = torch.arange(logits.shape[1], device=logits.device) < frames[:, None]
            self._watch_blanks(bool((logits.argmax(-1) == blank)[spoken].all()))
        return clip_losses(logits, frames, batch["labels"], blank).sum(), logits

    def prediction_step(self, model: Any, inputs: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        """The frames beyond a clip's end are -100, as Trainer makes those beyond a batch's end."""
        loss, logits, labels = super().prediction_step(model, inputs, *args, **kwargs)
        if logits is not None:
            frames = self.bare_model._get_feat_extract_output_lengths(inputs["attention_mask"].sum(1))
            beyond = torch.arange(logits.shape[1], device=frames.device) >= frames[:, None]
            logits = logits.masked_fill(beyond[..., None].to(logits.device), IGNORED)
        return loss, logits, labels

    def _watch_blanks(self, only_blanks: bool) -> None:
        self._blank_batches = self._blank_batches + 1 if only_blanks else 0
        if self._blank_batches == self.args.blank_patience:
            logger.warning(
                "The model has predicted only blanks for %d batches. Check that the transcripts match the clips, "
                "or change the learning rate",
                self._blank_batches,
            )

    def _logits(self, model: Any, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        return model(**{name: values for name, values in batch.items() if name != "labels"}).logits

    def score(self, rows: Rows) -> dict[str, float]:
        return self._errors(self._probabilities(rows), None)

    @torch.no_grad()
    def _probabilities(self, rows: Rows) -> list[tuple[np.ndarray, str]]:
        """Each usable clip's probabilities, and its transcript."""
        examples, outputs = self.evaluation_examples(rows), []
        for index, text in enumerate(examples.texts):
            batch = {name: values.to(self.args.device) for name, values in pad_batch([examples[index]]).items()}
            outputs.append((self._logits(self.model, batch)[0].float().softmax(-1).numpy(force=True), text))
        return outputs

    def _errors(self, outputs: list[tuple[np.ndarray, str]], ngram: CharacterNgram | None) -> dict[str, float]:
        alphabet = Alphabet.of(self.processing_class.tokenizer, self.bare_model.config.vocab_size)
        predictions = [joined(decode(probabilities, alphabet, 1, ngram)) for probabilities, _ in outputs]
        return recognition_errors(predictions, [text for _, text in outputs], self.args.keep_arabic_marks)

    def finish_training(self) -> None:
        self.bare_model.config.detects_speech = self.train_dataset.sounds_like_speech()
        if self.last_scores.get("cer", 0) >= _FAILED_CER:
            # An n-gram model would lower the figure by writing likely text, whatever the sound.
            logger.warning(
                "Training failed: the model gets %.0f%% of the validation clips' letters wrong. Check that the "
                "transcripts match the clips, or train for longer",
                self.last_scores["cer"],
            )
            return
        if not self.args.ngram_order or self.eval_dataset is None:
            return
        vocabulary = self.processing_class.tokenizer.get_vocab()
        extra = (encode(normalize(text, self.args.keep_arabic_marks), vocabulary) for text in self.extra_text)
        sentences = chain(self.train_dataset.labels, filter(None, extra))
        ngram = CharacterNgram.count(sentences, len(vocabulary), vocabulary[DELIMITER], self.args.ngram_order)
        outputs = self._probabilities(self.validation_rows)
        sample = outputs[:: 1 + len(outputs) // _TUNING_CLIPS]
        greedy = _blend(self._errors(sample, None))
        self.ngram = ngram if self._tune(ngram, sample) < greedy else None
        if self.ngram and ngram.public and self._tune(ngram.public, sample) >= greedy:
            ngram.public = None
        self.last_scores = self._errors(outputs, self.ngram)
        if self.ngram is None:
            logger.info("The n-gram model does not help on the validation clips, so decoding stays greedy")

    def _tune(self, ngram: CharacterNgram, outputs: list[tuple[np.ndarray, str]]) -> float:
        """Leaves the model with its best settings, and returns their errors."""
        errors = {}
        for ngram.weight, ngram.bonus in _NGRAM_SETTINGS:
            errors[ngram.weight, ngram.bonus] = _blend(self._errors(outputs, ngram))
        ngram.weight, ngram.bonus = min(errors, key=errors.__getitem__)
        return min(errors.values())

    def save_parts(self, model: Any, folder: Path) -> None:
        save_recognizer(folder, model, self.processing_class, self.ngram)


def _blend(errors: dict[str, float]) -> float:
    return errors["cer"] + errors["wer"] / 4
