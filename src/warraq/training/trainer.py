"""The `Trainer` that the three stages extend: peft, exact batch splitting, resuming, saving and pushing."""

import copy
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import torch
from peft import PeftConfig, PeftModel, get_peft_model
from torch import nn
from transformers import PrinterCallback, ProgressCallback, TrainingArguments
from transformers.trainer_utils import PREFIX_CHECKPOINT_DIR, HubStrategy

from warraq.hub.push import push_saved
from warraq.hub.saving import staged_model
from warraq.training.arguments import WarraqTrainingArguments
from warraq.training.callbacks import ProgressLog, TimedCheckpoints, TimeLimit
from warraq.training.evaluating import EvaluatingTrainer
from warraq.training.processes import finishing_together
from warraq.training.sampling import SeededLengthSampler


class WarraqTrainer(EvaluatingTrainer):
    """A subclass prepares rows, sums a batch's loss and counts what it is summed over, and scores a data set."""

    arguments_class: ClassVar[type[WarraqTrainingArguments]]
    train_dataset: Any
    hub_model_id: Any
    loss_is_scaled_for_ga = True

    def __init__(
        self,
        model: Any = None,
        args: TrainingArguments | None = None,
        data_collator: Callable[..., Any] | None = None,
        train_dataset: Any = None,
        eval_dataset: Any = None,
        processing_class: Any = None,
        model_init: Callable[[], Any] | None = None,
        peft_config: PeftConfig | None = None,
        **kwargs: Any,
    ) -> None:
        self.peft_config: Any = peft_config
        self.args = self.arguments_class() if args is None else self.arguments_class.from_arguments(args)
        super().__init__(
            model=None if model is None else self.prepare_model(model),
            args=self.args,
            data_collator=data_collator,
            eval_dataset=eval_dataset,
            processing_class=processing_class,
            model_init=None if model_init is None else lambda: self.prepare_model(model_init()),
            **kwargs,
        )
        for stock in (PrinterCallback, ProgressCallback):
            self.remove_callback(stock)
        self.add_callback(ProgressLog)
        self.add_callback(TimedCheckpoints(self.args.save_minutes))
        self.time_limit = TimeLimit(self.args.max_minutes) if self.args.max_minutes else None
        if self.time_limit:
            self.add_callback(self.time_limit)
        if train_dataset is not None:
            with finishing_together():
                self.train_dataset = self.prepare_examples(train_dataset)

    def prepare_model(self, model: Any) -> Any:
        if model.dtype == torch.float16:  # AdamW's epsilon is 0 in it
            model.float()
        return model if self.peft_config is None else get_peft_model(model, copy.deepcopy(self.peft_config))

    def count_targets(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        raise NotImplementedError

    def summed_loss(self, model: nn.Module, batch: dict[str, torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor | None]:
        """The loss, and the logits that `compute_metrics` and `predict` get."""
        raise NotImplementedError

    def finish_training(self) -> None:
        """What makes the trained weights ready to use. Trials of a search skip it."""

    def train(self, *args: Any, **kwargs: Any) -> Any:
        # At each checkpoint Trainer would upload the whole output folder, with its pickled arguments and their paths.
        self.args.hub_strategy = HubStrategy.END
        output = super().train(*args, **kwargs)
        if kwargs.get("trial") is None:
            # Mixed precision wraps `forward`, and a pipeline that is given the model must choose for itself.
            self.accelerator.unwrap_model(self.model, keep_fp32_wrapper=False).eval()
            if self.args.load_best_model_at_end and self.state.best_model_checkpoint:
                self.recall_best_scores()
            with finishing_together():
                self.finish_training()
        return output

    @property
    def bare_model(self) -> Any:
        return self.model.get_base_model() if isinstance(self.model, PeftModel) else self.model

    def get_batch_samples(self, epoch_iterator: Iterator[Any], num_batches: int, device: torch.device) -> Any:
        if self.compute_loss_func is not None:
            return super().get_batch_samples(epoch_iterator, num_batches, device)
        batches = [batch for _, batch in zip(range(num_batches), epoch_iterator, strict=False)]
        count = sum((self.count_targets(batch).to(device) for batch in batches), torch.zeros((), device=device))
        # Processes average their gradients, so each divides by the mean count.
        return batches, self.accelerator.reduce(count, "mean")

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        if self.compute_loss_func is not None:
            return super().compute_loss(model, inputs, return_outputs, num_items_in_batch)
        # In evaluation, Trainer's own count is that of all processes, or none.
        count = self.count_targets(inputs) if num_items_in_batch is None or return_outputs else num_items_in_batch
        summed, logits = self.summed_loss(model, inputs)
        loss = summed / count.clamp(min=1)
        return (loss, {"logits": logits}) if return_outputs else loss

    def _get_train_sampler(self, train_dataset: Any = None) -> Any:
        if self.args.train_sampling_strategy != "group_by_length":
            return super()._get_train_sampler(train_dataset)
        batch = self.args.train_batch_size * self.args.gradient_accumulation_steps * self.args.world_size
        return SeededLengthSampler(batch, list(map(int, self.train_dataset.lengths)), self.args.seed)

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> Any:
        is_new = self.lr_scheduler is None
        scheduler: Any = super().create_scheduler(num_training_steps, optimizer)
        if is_new and (limit := self.time_limit):

            def squeeze(schedule: Callable[[float], float]) -> Callable[[int], float]:
                return lambda step: schedule(max(step, min(limit.spent_share, 1) * num_training_steps))

            scheduler.lr_lambdas = [squeeze(schedule) for schedule in scheduler.lr_lambdas]
        return scheduler

    def floating_point_ops(self, inputs: Any) -> int:
        return 0  # Trainer's estimate counts every parameter again at each step, and fits only language models

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        """Saves a folder that `from_pretrained` and the pipeline load. A checkpoint keeps its adapter apart."""
        folder = Path(output_dir or self.args.output_dir)
        if not self.args.should_save:
            return
        if folder.name.startswith(f"{PREFIX_CHECKPOINT_DIR}-") and isinstance(self.model, PeftModel):
            self.model.save_pretrained(str(folder), save_embedding_layers=False)
            return
        with staged_model(folder) as staging:
            self._save_finished(staging)
        if self.args.push_to_hub and not _internal_call:
            self.push_to_hub()

    def _save_finished(self, folder: Path) -> None:
        model = copy.deepcopy(self.model).merge_and_unload() if isinstance(self.model, PeftModel) else self.model
        defaults = WarraqTrainingArguments.__dataclass_fields__
        own = [name for name in self.args.__dataclass_fields__ if name not in defaults]
        settings = {name: getattr(self.args, name) for name in ("learning_rate", "weight_decay", "seed", *own)}
        settings |= {"batch_size": self.args.train_batch_size, "steps": self.state.global_step}
        model.config.card = {**(getattr(model.config, "card", None) or {}), "settings": settings}
        model.config.card["results"] = {"validation": self.last_scores} if self.last_scores else {}
        self.save_parts(model, folder)

    def save_parts(self, model: Any, folder: Path) -> None:
        model.save_pretrained(folder)

    def init_hf_repo(self, token: str | None = None, private: bool | None = None) -> None:
        self.hub_model_id = self.args.hub_model_id or Path(self.args.output_dir).absolute().name
        self.push_in_progress = None

    def push_to_hub(self, commit_message: str | None = "End of training", **kwargs: Any) -> Any:  # type: ignore[override]
        if not self.args.should_save:
            return None
        self.init_hf_repo()
        options = {"token": self.args.hub_token, "private": self.args.hub_private_repo} | kwargs
        save = partial(self.save_model, _internal_call=True)
        return push_saved(save, self.hub_model_id, commit_message=commit_message, **options)
