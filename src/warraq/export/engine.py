"""Runs a torch module the fast way for its device: int8 in ONNX Runtime on a CPU, half precision on a GPU."""

import inspect
import logging
import threading
from collections.abc import Sequence
from functools import cache, cached_property, partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import nn
from transformers import PreTrainedConfig

from warraq.export.torch_runner import TorchRunner
from warraq_core.runtime import onnx_runner
from warraq_core.runtime.cache import fingerprint
from warraq_core.runtime.hardware import hardware_name, within_quota
from warraq_core.runtime.manifest import Facts, find_or_make_entry
from warraq_core.runtime.runner import Precision, Runner

logger = logging.getLogger(__name__)

BUILDING = threading.RLock()
"""Loading a model and tracing one both change torch's global state for a while."""
# These say where a model came from and how it was stored, not what it computes.
_PROVENANCE = {"_name_or_path", "card", "auto_map", "architectures", "dtype"}


class Engine:
    """Calls `module` on arrays, and returns its outputs as a list of arrays.

    On a CPU the module is exported, and cached under a hash of the weights and the code. A size that is 1 in `example`
    is fixed, and the others stay open. With no example, the first call's inputs serve.
    """

    def __init__(
        self,
        module: nn.Module,
        precision: Precision = "fast",
        example: Sequence[np.ndarray] = (),
        quantize: bool = True,
    ) -> None:
        self.module, self.precision, self.example, self.quantize = module.eval(), precision, example, quantize
        self.device = next(module.parameters()).device
        self._runner: Runner | None = None

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        self.example = self.example or inputs
        return self.runner(*inputs)

    @property
    def runner(self) -> Runner:
        if self._runner is None:
            with BUILDING:
                self._runner = self._runner or self._open()
        return self._runner

    def _open(self) -> Runner:
        if self.precision == "full" or self.device.type != "cpu":
            return TorchRunner(self.module, self.precision)
        form = [(array.dtype, [min(size, 2) for size in array.shape]) for array in self.example]
        trace_key = fingerprint([repr((self._structure, form, hardware_name())).encode()])
        key = fingerprint(
            [
                f"{trace_key} {self.fingerprint} {onnx_runner.runtime_version()}".encode(),
                Path(onnx_runner.__file__).read_bytes(),
            ]
        )
        entry = find_or_make_entry(key, partial(self._export, trace_key))
        return onnx_runner.OnnxRunner(entry, within_quota(torch.get_num_threads()))

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that changes the outputs."""
        weights = (
            (tensor.float() if tensor.is_floating_point() else tensor).flatten().view(torch.uint8).numpy(force=True)
            for tensor in self.module.state_dict().values()
        )
        return fingerprint(chain([repr((self._structure, self.precision, self.device.type)).encode()], weights))

    @cached_property
    def _structure(self) -> str:
        """A hash of everything but the weights."""
        parts = list(self.module.modules())
        sources = {inspect.getfile(type(part)) for part in parts if type(part).__module__.startswith("warraq.")}
        configs = {id(part.config): part.config for part in parts if hasattr(part, "config")}
        settings = [_computing_fields(each) for each in configs.values() if isinstance(each, PreTrainedConfig)]
        scalings = [part.scaling for part in parts if hasattr(part, "scaling")]
        shapes = [(name, tensor.shape) for name, tensor in self.module.state_dict().items()]
        tied = len(list(self.module.parameters()))
        return fingerprint(
            [
                repr((self.module, settings, scalings, shapes, tied, self.quantize)).encode(),
                *(version(library).encode() for library in ("torch", "transformers")),
                *map(Path.read_bytes, (*map(Path, sorted(sources)), *sorted(Path(__file__).parent.glob("*.py")))),
            ]
        )

    def _export(self, trace_key: str, folder: Path) -> Facts:
        from warraq.export.graphs import write_graph  # the exporter takes a second to import

        _say_once()
        return write_graph(self.module, self.example, self.quantize, trace_key, folder)


def _computing_fields(config: PreTrainedConfig) -> list[tuple[str, object]]:
    return sorted(item for item in config.to_dict().items() if item[0] not in _PROVENANCE)


@cache
def _say_once() -> None:
    logger.info("Preparing the model for this CPU; later runs reuse the result")
