"""The base of the three pipelines, which batch their own work instead of going through a `DataLoader`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar, Self

import torch
from transformers import Pipeline

from warraq.export.precision import Precision
from warraq.hub.push import push_saved
from warraq_core.errors import InputError
from warraq_core.runtime.batching import groups
from warraq_core.runtime.names import existing


class WarraqPipeline(Pipeline):
    """`precision="full"` turns off int8 on a CPU and half precision on a GPU."""

    task_name: ClassVar[str]
    default_model: ClassVar[str]
    loader: ClassVar[Any]
    """A class whose `from_pretrained` loads any model for the task."""
    option_names: ClassVar[tuple[str, ...]]
    inputs_at_once: ClassVar[int]
    _load_processor = _load_image_processor = _load_video_processor = False  # type: ignore[assignment]
    _load_feature_extractor = _load_tokenizer = False  # type: ignore[assignment]
    model: Any

    def __init__(self, model: Any, precision: Precision = "fast", **kwargs: Any) -> None:
        kwargs.setdefault("task", self.task_name)
        kwargs.pop("local_files_only", None)
        self.precision = precision
        # Weights are stored in half precision, which is slow and coarse to compute in on a CPU.
        super().__init__(model.float().eval(), **kwargs)

    @classmethod
    def load(cls, name: str | os.PathLike[str] | None = None, **options: Any) -> Self:
        """Like `transformers.pipeline`, which would bury the cause of a failure in tracebacks."""
        return cls(cls.loader.from_pretrained(existing(name or cls.default_model), trust_remote_code=False), **options)

    def run(self, inputs: list[Any], **options: Any) -> list[dict[str, Any]]:
        raise NotImplementedError

    def is_single(self, inputs: Any) -> bool:
        many = isinstance(inputs, Iterable | torch.utils.data.Dataset)
        return not many or isinstance(inputs, str | bytes | Mapping)

    def __call__(self, inputs: Any, *, batch_size: int | None = None, num_workers: Any = None, **options: Any) -> Any:  # type: ignore[override]
        """One result for one input, a list for a list, and a lazy iterator for a generator or a data set."""
        options = self._forward_params | self._sanitize_parameters(**options)[1]
        if self.is_single(inputs):
            return self.run([inputs], **options)[0]
        results = self._run_in_groups(inputs, batch_size or self._batch_size or self.inputs_at_once, options)
        return list(results) if isinstance(inputs, list | tuple) else results

    def _run_in_groups(self, inputs: Any, size: int, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
        items = inputs if isinstance(inputs, Iterable) else (inputs[index] for index in range(len(inputs)))
        for group in groups(items, size):
            yield from self.run(group, **options)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown := sorted(options.keys() - self.option_names):
            raise InputError(f"{self.task_name} has no option {unknown[0]!r}; it has {', '.join(self.option_names)}")
        return {}, options, {}

    def preprocess(self, input_: Any, **options: Any) -> Any:
        return input_

    def _forward(self, input_tensors: Any, **options: Any) -> Any:
        return self.run([input_tensors], **options)[0]

    def postprocess(self, model_outputs: Any, **options: Any) -> Any:
        return model_outputs

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        # The stock method adds `custom_pipelines`, which would demand `trust_remote_code` of everyone.
        self.model.save_pretrained(save_directory, **kwargs)

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        return push_saved(self.save_pretrained, repo_id, **options)
