"""Training arguments that the three stages share."""

from dataclasses import dataclass, fields
from typing import Self

import torch
from transformers import TrainingArguments

from warraq.export.precision import has_native_bf16
from warraq_core.errors import InputError
from warraq_core.runtime.progress import on_terminal


@dataclass
class WarraqTrainingArguments(TrainingArguments):
    """`TrainingArguments`, with defaults that follow the hardware.

    Args:
        max_minutes: Stop after this long. The learning rate schedule is squeezed to end with it.
        save_minutes: In a single process, also save a checkpoint this often.
    """

    max_minutes: float | None = None
    save_minutes: float | None = 5
    bf16: bool | None = None  # type: ignore[assignment]
    remove_unused_columns: bool = False
    train_sampling_strategy: str = "group_by_length"
    save_total_limit: int | None = 2
    ddp_find_unused_parameters: bool | None = True

    @classmethod
    def from_arguments(cls, args: TrainingArguments) -> Self:
        """Plain `TrainingArguments` keep every value that they have, and gain the defaults of the rest."""
        if isinstance(args, cls):
            return args
        shared = [field.name for field in fields(args) if field.init and field.name in cls.__dataclass_fields__]
        return cls(**{name: getattr(args, name) for name in shared})

    def __post_init__(self) -> None:
        self.remove_unused_columns = False  # the trainers read raw rows, whose columns the models do not name
        # Without `use_cpu`, CPU processes under torchrun would each train a model of their own.
        self.use_cpu = self.use_cpu or not torch.accelerator.is_available()
        if self.bf16 is None:
            self.bf16 = not self.fp16 and has_native_bf16(self.use_cpu)
        if self.disable_tqdm is None:
            self.disable_tqdm = not on_terminal()
        self.dataloader_pin_memory = self.dataloader_pin_memory and not self.use_cpu
        super().__post_init__()
        if self.max_minutes is not None and self.world_size > 1:
            raise InputError("max_minutes needs a single process: clocks differ, so set max_steps instead")
