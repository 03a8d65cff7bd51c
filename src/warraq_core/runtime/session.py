"""An exported module in ONNX Runtime. Nothing here needs torch."""

from pathlib import Path
from typing import Any

import numpy as np

_GRAPH, _WEIGHTS = "graph.onnx", "weights.bin"


def input_name(number: int) -> str:
    return f"input{number}"


def optimize(exported: Path, folder: Path) -> None:
    """Saves the graph as ONNX Runtime rewrites it, with weights that can be mapped, so that it opens in an instant."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(folder / _GRAPH)
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", _WEIGHTS)
    _open(exported, options, threads=1)


class Session:
    """Runs what `optimize` left in `folder`."""

    def __init__(self, folder: Path, threads: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # Plans are kept for each new input shape, and threads left spinning would slow the next stage.
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.folder, self.threads = folder, threads
        self._session = _open(folder / _GRAPH, options, threads)
        self._used = {entry.name for entry in self._session.get_inputs()}

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        named = {input_name(number): array for number, array in enumerate(inputs)}
        return self._session.run(None, {name: named[name] for name in self._used})


def _open(path: Path, options: Any, threads: int) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
