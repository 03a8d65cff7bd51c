"""Training arguments of the recogniser, and what each way to train changes in them."""

from dataclasses import dataclass
from typing import Any

from warraq.training.arguments import WarraqTrainingArguments


@dataclass
class RecognitionTrainingArguments(WarraqTrainingArguments):
    """The defaults are the published recipe, with its advice on warm-up and beta2.

    Args:
        keep_arabic_marks: Learn and score Arabic vowel marks as characters.
        ngram_order: Of the character model that is built when training ends. 0 builds none.
        blank_patience: After this many batches in a row with nothing but blanks, training says so.
    """

    learning_rate: float = 5e-5
    warmup_steps: float = 0.1
    num_train_epochs: float = 10
    per_device_train_batch_size: int = 16
    gradient_accumulation_steps: int = 2
    adam_beta2: float = 0.98
    keep_arabic_marks: bool = False
    ngram_order: int = 8
    blank_patience: int = 600


METHOD_ARGUMENTS: dict[str, dict[str, Any]] = {
    "full": {"activation_checkpointing": True},
    "lora": {"activation_checkpointing": True, "learning_rate": 5e-4},
    "head": {
        "learning_rate": 2e-3,
        "warmup_steps": 0.05,
        "num_train_epochs": 32,
        "per_device_train_batch_size": 8,
        "gradient_accumulation_steps": 1,
        "weight_decay": 0.1,
    },
}
