"""`evaluate` and `predict` on raw rows."""

from typing import Any, ClassVar

import torch
from torch.utils.data import DataLoader
from transformers import Trainer

from warraq.corpora.rows import Rows
from warraq.training.examples import Examples
from warraq.training.processes import finishing_together


class EvaluatingTrainer(Trainer):
    """The stock loop gives the loss, the logits and `compute_metrics`. The stage's own scores join its metrics."""

    target_names: ClassVar[list[str]] = ["labels"]
    """The keys of a batch that `compute_metrics` gets as `label_ids`."""
    args: Any
    model: Any

    def __init__(self, **kwargs: Any) -> None:
        self.last_scores: dict[str, float] = {}
        self._prepared: dict[int, tuple[Any, Examples]] = {}
        self._evaluated_rows: Any = None
        self._own_collator = kwargs["data_collator"] is None
        kwargs["data_collator"] = kwargs["data_collator"] or self.collate
        super().__init__(**kwargs)
        self.label_names = self.args.label_names or self.target_names

    def prepare_examples(self, rows: Rows) -> Examples:
        raise NotImplementedError

    def prepare_evaluation(self, rows: Rows, every_row: bool) -> Examples:
        """Examples with nothing random in them. With `every_row`, one for each row, which may lack a reference."""
        return self.prepare_examples(rows)

    def collate(self, examples: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        raise NotImplementedError

    def collate_evaluation(self, examples: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        return self.collate(examples)

    def score(self, rows: Rows) -> dict[str, float]:
        """The stage's own metrics on raw rows, measured as users will run the model."""
        raise NotImplementedError

    @property
    def validation_rows(self) -> Any:
        """`eval_dataset`, or the first of several."""
        return next(iter(self.eval_dataset.values())) if isinstance(self.eval_dataset, dict) else self.eval_dataset

    def evaluation_examples(self, rows: Rows) -> Any:
        """The trainer's own validation sets are prepared once."""
        if id(rows) in self._prepared:
            return self._prepared[id(rows)][1]
        with finishing_together():
            examples = self.prepare_evaluation(rows, every_row=False)
        own = self.eval_dataset.values() if isinstance(self.eval_dataset, dict) else [self.eval_dataset]
        if any(rows is each for each in own):
            self._prepared[id(rows)] = rows, examples
        return examples

    def get_eval_dataloader(self, eval_dataset: Any = None) -> Any:
        own: Any = self.eval_dataset
        rows = own if eval_dataset is None else own[eval_dataset] if isinstance(eval_dataset, str) else eval_dataset
        if rows is None:
            raise ValueError("evaluation needs an eval_dataset")
        return self._in_order(rows, self.evaluation_examples(rows))

    def get_test_dataloader(self, test_dataset: Any) -> Any:
        with finishing_together():
            examples = self.prepare_evaluation(test_dataset, every_row=True)
        return self._in_order(test_dataset, examples)

    def _in_order(self, rows: Rows, examples: Examples) -> Any:
        # The stock loaders would group by length here too, and predictions would not follow the rows.
        self._evaluated_rows = rows if self.target_names[0] in examples[0] else None
        collate = self.collate_evaluation if self._own_collator else self.data_collator
        # A loader with no generator of its own draws from the global one, which would change training's dropout.
        options = {"num_workers": self.args.dataloader_num_workers, "generator": torch.Generator()}
        return self.accelerator.prepare(DataLoader(examples, self.args.eval_batch_size, collate_fn=collate, **options))

    def evaluation_loop(
        self,
        dataloader: Any,
        description: str,
        prediction_loss_only: bool | None = None,
        ignore_keys: list[str] | None = None,
        metric_key_prefix: str = "eval",
    ) -> Any:
        output: Any = super().evaluation_loop(
            dataloader, description, prediction_loss_only, ignore_keys, metric_key_prefix
        )
        if (rows := self._evaluated_rows) is not None:
            with finishing_together(), torch.no_grad():
                scores = self.score(rows)
            if self.eval_dataset is None or rows is self.validation_rows:
                self.last_scores = scores
            for name, value in scores.items():
                output.metrics.setdefault(f"{metric_key_prefix}_{name}", value)
        return output

    def recall_best_scores(self) -> None:
        """For weights that were loaded from the best checkpoint."""
        prefix = f"eval_{next(iter(self.eval_dataset))}" if isinstance(self.eval_dataset, dict) else "eval"
        for entry in self.state.log_history:
            if entry["step"] == self.state.best_global_step and f"{prefix}_loss" in entry:
                names = self.last_scores or self.score(self.validation_rows)  # a resumed run may have had no step left
                self.last_scores = {name: entry[f"{prefix}_{name}"] for name in names}
