"""The base of the three pipelines, which batch their own work instead of going through a `DataLoader`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar, Generic, Self, TypeVar, get_args

import torch
from transformers import Pipeline, PreTrainedModel

from warraq.export.blueprint import Blueprint
from warraq.export.engine import BUILDING
from warraq.export.watch import ModelWatch
from warraq.hub.push import push_saved
from warraq_core.errors import InputError
from warraq_core.runtime.batching import groups
from warraq_core.runtime.names import existing
from warraq_core.runtime.runner import Precision

Stage = TypeVar("Stage")


class WarraqPipeline(Pipeline, Generic[Stage]):
    """Wraps a stage of the core. `precision="full"` turns off int8 on a CPU and half precision on a GPU."""

    task_name: ClassVar[str]
    default_model: ClassVar[str]
    loader: ClassVar[Any]
    """A class whose `from_pretrained` loads any model for the task."""
    option_names: ClassVar[tuple[str, ...]]
    inputs_at_once: ClassVar[int]
    _load_processor = _load_image_processor = _load_video_processor = False  # type: ignore[assignment]
    _load_feature_extractor = _load_tokenizer = False  # type: ignore[assignment]
    model: Any

    def __init__(self, model: PreTrainedModel, precision: Precision = "fast", **kwargs: Any) -> None:
        if precision not in get_args(Precision):
            raise InputError(f"precision is 'fast' or 'full', not {precision!r}")
        kwargs.setdefault("task", self.task_name)
        kwargs.pop("local_files_only", None)
        self.precision = precision
        self._assembled: tuple[Stage, ModelWatch] | None = None
        device = kwargs.get("device")
        super().__init__(model.eval(), **kwargs)
        # In a process group, transformers leaves the model wherever it is.
        if device not in (None, -1) and torch.distributed.is_available() and torch.distributed.is_initialized():
            # As elsewhere, a number stands for the CPU on a machine with no accelerator.
            self.device = torch.device(
                "cpu" if isinstance(device, int) and not torch.accelerator.is_available() else device
            )
            self.model.to(self.device)

    @classmethod
    def load(cls, name: str | os.PathLike[str] | None = None, hub: Mapping[str, Any] = {}, **options: Any) -> Self:
        """`hub` has `token`, `cache_dir` and the like."""
        return cls(
            cls.loader.from_pretrained(existing(name or cls.default_model), trust_remote_code=False, **hub), **options
        )

    def parts(self) -> Blueprint:
        raise NotImplementedError

    def assemble(self) -> Stage:
        raise NotImplementedError

    @property
    def stage(self) -> Stage:
        """Assembled anew if the model has changed since the last call."""
        assembled = self._assembled
        if assembled is None or assembled[1].sees_change():
            with BUILDING:
                if self._assembled is assembled or self._assembled is None:
                    self.model.eval()
                    self._assembled = self.assemble(), ModelWatch(self.model)
                assembled = self._assembled
        return assembled[0]

    def with_defaults(self, options: dict[str, Any]) -> dict[str, Any]:
        return self._forward_params | self._sanitize_parameters(**options)[1]

    def run(self, inputs: list[Any], **options: Any) -> list[dict[str, Any]]:
        raise NotImplementedError

    def is_single(self, inputs: Any) -> bool:
        many = isinstance(inputs, Iterable | torch.utils.data.Dataset)
        return not many or isinstance(inputs, str | bytes | Mapping)

    def __call__(self, inputs: Any, *, batch_size: int | None = None, num_workers: Any = None, **options: Any) -> Any:  # type: ignore[override]
        """One result for one input, a list for a list, and a lazy iterator for a generator or a data set."""
        options = self.with_defaults(options)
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
