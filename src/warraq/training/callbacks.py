"""A time limit for training, timed checkpoints, and logs that keep off standard output."""

import logging
import time
from typing import Any, cast

from transformers import ProgressCallback, TrainerCallback, TrainerControl, TrainerState, TrainingArguments

logger = logging.getLogger(__name__)

_SHOWN = {name: name for name in ("epoch", "loss", "train_loss", "learning_rate", "eval_loss")}
_SHOWN |= {f"eval_{name}": name for name in ("wer", "cer", "der", "f1")}


def _saved_with(state: TrainerState) -> dict[str, float]:
    return cast(dict[str, float], state.stateful_callbacks)  # upstream's hint says a list


class TimeLimit(TrainerCallback):
    """Ends training after `minutes`, counting the time that a resumed run had already spent."""

    def __init__(self, minutes: float) -> None:
        self.seconds = minutes * 60
        self.started: float | None = None

    @property
    def spent_share(self) -> float:
        return 0 if self.started is None else (time.monotonic() - self.started) / self.seconds

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        self.started = time.monotonic() - _saved_with(state).get("seconds_spent", 0)

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        _saved_with(state)["seconds_spent"] = self.spent_share * self.seconds
        if self.spent_share >= 1:
            control.should_training_stop = True
            control.should_evaluate = args.eval_strategy != "no"
            control.should_save = args.save_strategy != "no"


class TimedCheckpoints(TrainerCallback):
    """So that an interruption costs minutes, however slow the steps are."""

    def __init__(self, minutes: float | None) -> None:
        self.minutes = minutes

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        self.saved = time.monotonic()

    on_save = on_train_begin

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        if self.minutes and args.world_size == 1 and args.save_strategy != "no":
            control.should_save |= time.monotonic() - self.saved > 60 * self.minutes


class ProgressLog(ProgressCallback):
    """Trainer's progress bar on a terminal, with its log lines sent to the logger and not to standard output."""

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        from tqdm.auto import tqdm

        self.training_bar = tqdm(
            desc="Training",
            total=state.max_steps,
            dynamic_ncols=True,
            disable=args.disable_tqdm or not state.is_world_process_zero,
        )
        self.current_step = 0

    def on_prediction_step(self, args: TrainingArguments, *others: Any, **kwargs: Any) -> None:
        if not args.disable_tqdm:
            super().on_prediction_step(args, *others, **kwargs)

    def on_log(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, logs: Any = None, **kwargs: Any
    ) -> None:
        from tqdm.auto import tqdm

        if state.is_world_process_zero:
            shown = (f"{label} {logs[name]:.4g}" for name, label in _SHOWN.items() if name in logs)
            with tqdm.external_write_mode():
                logger.info("step %d: %s", state.global_step, ", ".join(shown))
