"""Runs a torch module the fast way for its device: int8 in ONNX Runtime on a CPU, half precision on a GPU."""

import inspect
import logging
import warnings
from collections.abc import Iterable
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import nn

from warraq.errors import InputError
from warraq.runtime import int8, relative_keys
from warraq.runtime.files import cache_folder, staged_file

logger = logging.getLogger(__name__)

Precision = Literal["fast", "full"]


class Engine:
    """Calls `module` on arrays, and returns its outputs as a list of arrays.

    The first call on a CPU exports the module, with that call's inputs as the example unless `example` is given.
    Any size may differ in later calls. The export is cached under a hash of the weights and the code.
    """

    def __init__(self, module: nn.Module, precision: Precision = "fast", example: tuple[np.ndarray, ...] = ()) -> None:
        if precision not in ("fast", "full"):
            raise InputError(f"precision is 'fast' or 'full', not {precision!r}")
        self.module, self.precision, self.example = module.eval(), precision, example
        self.device = next(module.parameters()).device
        self._session: Any = None

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        if self.precision == "fast" and self.device.type == "cpu":
            if self._session is None:
                self._session = _open(self._exported(self.example or inputs))
                self._used = {int(entry.name.removeprefix("input")) for entry in self._session.get_inputs()}
            return self._session.run(None, {f"input{index}": inputs[index] for index in self._used})
        with torch.inference_mode(), half_precision(self.device, self.precision):
            outputs = self.module(*(torch.from_numpy(array).to(self.device) for array in inputs))
        return [output.float().numpy(force=True) for output in (outputs if isinstance(outputs, tuple) else [outputs])]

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
        return fingerprint(
            [
                repr((self.module, settings, scalings, self.precision, self.device.type, int8.WEIGHT_LEVELS)).encode(),
                *(version(library).encode() for library in ("torch", "transformers")),
                *(Path(source).read_bytes() for source in (*sorted(sources), *_EXPORT_SOURCES)),
                *(tensor.flatten().view(torch.uint8).numpy(force=True) for tensor in self.module.state_dict().values()),
            ]
        )

    def _exported(self, example: tuple[np.ndarray, ...]) -> Path:
        from filelock import FileLock

        path = cache_folder("engines") / f"{self.fingerprint}.onnx"
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                logger.info("Preparing the model for this CPU; later runs reuse the result")
                with staged_file(path) as staged:
                    _export(int8.int8_copy(self.module), example, staged)
        return path


_EXPORT_SOURCES = (__file__, int8.__file__, relative_keys.__file__)
_PROVENANCE = {"_name_or_path", "card", "auto_map", "architectures", "dtype"}


def half_precision(device: torch.device, precision: Precision) -> torch.autocast:
    enabled = precision == "fast" and device.type == "cuda"
    use_bf16 = not enabled or torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast("cuda" if enabled else "cpu", torch.bfloat16 if use_bf16 else torch.float16, enabled=enabled)


def fingerprint(parts: Iterable[Any]) -> str:
    import xxhash

    digest = xxhash.xxh3_128()
    for part in parts:
        digest.update(xxhash.xxh3_128_digest(part))
    return digest.hexdigest()


def _export(module: nn.Module, example: tuple[np.ndarray, ...], path: Path) -> None:
    names = [f"input{index}" for index in range(len(example))]
    axes = {
        name: {axis: f"{name}_{axis}" for axis in range(array.ndim)} for name, array in zip(names, example, strict=True)
    }
    # The tracer warns of each shape check that it passes over. The newer exporter cannot keep an LSTM's length open.
    with warnings.catch_warnings(action="ignore"), torch.inference_mode(False), torch.no_grad():
        tensors = tuple(torch.from_numpy(array) for array in example)
        torch.onnx.export(module, tensors, path, input_names=names, dynamic_axes=axes, opset_version=20, dynamo=False)


def _open(path: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.log_severity_level = 3
    # Plans are kept for each new input shape, and threads left spinning would slow the next stage.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
