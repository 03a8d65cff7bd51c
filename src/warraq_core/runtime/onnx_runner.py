"""An exported graph in ONNX Runtime."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from warraq_core.runtime.manifest import Entry

if TYPE_CHECKING:  # training needs no ONNX Runtime
    from onnxruntime import InferenceSession, SessionOptions

GRAPH, WEIGHTS = "graph.onnx", "weights.bin"
# On a CPU, the fused kernel takes five times as long as the addition and the norm that it replaces.
_SLOWER_FUSED = ["SkipLayerNormFusion"]


def runtime_version() -> str:
    import onnxruntime

    return onnxruntime.__version__


def input_name(number: int) -> str:
    return f"input{number}"


def optimize(exported: Path, folder: Path) -> None:
    """Saves the graph as ONNX Runtime rewrites it, with weights that can be mapped, so that it opens in an instant."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(folder / GRAPH)
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", WEIGHTS)
    options.add_session_config_entry("session.disable_prepacking", "1")
    open_session(exported, 1, options)


class OnnxRunner:
    """Runs what `optimize` left in a cache entry, which stays leased meanwhile."""

    def __init__(self, entry: Entry, threads: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # Plans are kept for each new input shape, and threads left spinning would slow the next stage.
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.entry = entry
        self._session = open_session(entry.folder / GRAPH, threads, options)
        self._used = {each.name for each in self._session.get_inputs()}

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        named = {input_name(number): array for number, array in enumerate(inputs)}
        return self._session.run(None, {name: named[name] for name in self._used})

    def resident(self, array: np.ndarray) -> np.ndarray:
        return array


def open_session(path: Path, threads: int, options: "SessionOptions | None" = None) -> "InferenceSession":
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = options or onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    return onnxruntime.InferenceSession(
        path, options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOWER_FUSED
    )
