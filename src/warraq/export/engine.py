"""Runs a torch module the fast way for its device: int8 in ONNX Runtime on a CPU, half precision on a GPU."""

import errno
import inspect
import logging
import os
import shutil
import tempfile
import warnings
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from warraq.export import int8, relative_keys
from warraq.export.precision import Precision, half_precision
from warraq_core.errors import InputError
from warraq_core.runtime import session
from warraq_core.runtime.cache import cache_folder, fingerprint
from warraq_core.runtime.files import staged_file

logger = logging.getLogger(__name__)


class Engine:
    """Calls `module` on arrays, and returns its outputs as a list of arrays.

    The first call on a CPU exports the module, with that call's inputs as the example unless `example` is given.
    Any size may differ in later calls. The export is cached under a hash of the weights and the code.
    """

    def __init__(
        self,
        module: nn.Module,
        precision: Precision = "fast",
        example: tuple[np.ndarray, ...] = (),
        quantize: bool = True,
    ) -> None:
        if precision not in ("fast", "full"):
            raise InputError(f"precision is 'fast' or 'full', not {precision!r}")
        self.module, self.precision, self.example, self.quantize = module.eval(), precision, example, quantize
        self.device = next(module.parameters()).device
        self.session: session.Session | None = None

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        if self.precision == "fast" and self.device.type == "cpu":
            if self.session is None:
                self.session = session.Session(self._exported(self.example or inputs), torch.get_num_threads())
            return self.session(*inputs)
        with torch.inference_mode(), half_precision(self.device, self.precision):
            outputs = self.module(*(torch.as_tensor(array, device=self.device) for array in inputs))
        return [output.float().numpy(force=True) for output in (outputs if isinstance(outputs, tuple) else [outputs])]

    def resident(self, array: np.ndarray) -> Any:
        """An input for many calls, which is then copied to a GPU only once."""
        return array if self.device.type == "cpu" else torch.from_numpy(array).to(self.device)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that changes the outputs."""
        parts: list[Any] = list(self.module.modules())
        classes = {type(part) for part in parts}
        sources = {inspect.getfile(kind) for kind in classes if kind.__module__.startswith("warraq.")}
        configs = [part.config.to_dict() for part in parts if hasattr(part, "config")]
        # These say where a model came from, not what it computes.
        settings = [{key: config[key] for key in sorted(config.keys() - _PROVENANCE)} for config in configs]
        scalings = [part.scaling for part in parts if hasattr(part, "scaling")]
        integers = self.quantize, int8.UNSIGNED_WEIGHTS
        return fingerprint(
            [
                repr((self.module, settings, scalings, self.precision, self.device.type, integers)).encode(),
                *(version(library).encode() for library in ("torch", "transformers")),
                *(Path(source).read_bytes() for source in (*sorted(sources), *_EXPORT_SOURCES)),
                *(tensor.flatten().view(torch.uint8).numpy(force=True) for tensor in self.module.state_dict().values()),
            ]
        )

    def _exported(self, example: tuple[np.ndarray, ...]) -> Path:
        from filelock import FileLock

        folder = cache_folder("engines") / f"{self.fingerprint}-{version('onnxruntime')}"
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                _say_once()
                _prepare(int8.exportable_copy(self.module, self.quantize), example, folder)
        return folder


_EXPORT_SOURCES = (__file__, int8.__file__, relative_keys.__file__, session.__file__)
_PROVENANCE = {"_name_or_path", "card", "auto_map", "architectures", "dtype"}


@cache
def _say_once() -> None:
    logger.info("Preparing the model for this CPU; later runs reuse the result")


def _prepare(module: nn.Module, example: tuple[np.ndarray, ...], folder: Path) -> None:
    # The weights are written twice, by libraries that do not say why a write failed.
    if shutil.disk_usage(folder.parent).free < 2.1 * sum(tensor.nbytes for tensor in module.state_dict().values()):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder.parent))
    with staged_file(folder) as staged, tempfile.TemporaryDirectory(dir=staged.parent) as scratch:
        _export(module, example, Path(scratch) / "exported.onnx")
        staged.mkdir()
        session.optimize(Path(scratch) / "exported.onnx", staged)


def _export(module: nn.Module, example: tuple[np.ndarray, ...], path: Path) -> None:
    names = [session.input_name(number) for number in range(len(example))]
    axes = {
        name: {axis: f"{name}_{axis}" for axis in range(array.ndim)} for name, array in zip(names, example, strict=True)
    }
    # The tracer warns of each shape check that it passes over. The newer exporter cannot keep an LSTM's length open.
    with warnings.catch_warnings(action="ignore"), torch.inference_mode(False), torch.no_grad():
        tensors = tuple(torch.from_numpy(array) for array in example)
        # Given a `Path` and not a string, it refuses models of over 2 GB.
        torch.onnx.export(
            module, tensors, str(path), input_names=names, dynamic_axes=axes, opset_version=20, dynamo=False
        )
