"""Training arguments of the punctuators."""

from dataclasses import dataclass, field

from warraq.punctuation.config import CASE_WEIGHT
from warraq.training.arguments import WarraqTrainingArguments


@dataclass
class PunctuationTrainingArguments(WarraqTrainingArguments):
    """
    Args:
        lora_rank: Of the adapter that is made when no `peft_config` is given.
        lora_layers: How many of the top layers get it, or None for all. Those below cost no backward pass.
        case_weight: The weight of the tagger's casing loss beside its punctuation loss.
        hint_share: The share of the tagger's windows in which some marks are already typed.
        language_balance: A window tagger draws each language in proportion to its size to this power.
        language_weights: By language code, a factor on that share.
        calibration_words: How much of the validation text the closing calibration reads. 0 skips it.
    """

    learning_rate: float = 5e-4
    warmup_steps: float = 0.03
    num_train_epochs: float = 1
    per_device_train_batch_size: int = 4
    weight_decay: float = 0.01
    adam_beta2: float = 0.98
    lora_rank: int = 16
    lora_layers: int | None = None
    case_weight: float = CASE_WEIGHT
    hint_share: float = 0.06
    language_balance: float = 0.6
    language_weights: dict[str, float] = field(default_factory=dict)
    calibration_words: int | None = None
