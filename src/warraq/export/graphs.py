"""From a module to an ONNX graph. The trace is cached without weights, so other weights need no new one."""

import errno
import logging
import os
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import onnx_ir as ir
import torch
from onnx_ir.passes import common as passes
from onnxscript import opset20 as op
from torch import nn

from warraq.export.int8 import TRANSLATIONS
from warraq.export.stand_ins import exportable_copy
from warraq_core.runtime import onnx_runner
from warraq_core.runtime.manifest import Facts, find_or_make_entry

logger = logging.getLogger(__name__)

_SLOW_WEIGHTS = 50_000_000


def write_graph(
    module: nn.Module, example: Sequence[np.ndarray], quantize: bool, trace_key: str, folder: Path
) -> Facts:
    """Fills `folder` for an `OnnxRunner`. Each size above 1 in `example` stays open, if the module allows it."""
    is_slow = sum(weight.numel() for weight in module.parameters()) > _SLOW_WEIGHTS

    def step(number: int, name: str) -> None:
        logger.log(logging.INFO if is_slow else logging.DEBUG, "  step %d of 3: %s", number, name)

    step(1, "converting the weights")
    module = exportable_copy(module, quantize)
    weights = _weights(module)
    # The weights are written twice, by libraries that do not say why a write failed.
    if shutil.disk_usage(folder).free < 2.1 * sum(tensor.nbytes for tensor in weights.values()):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder.parent))
    step(2, "tracing the network")
    trace = find_or_make_entry(trace_key, partial(_trace, module, example))
    step(3, "optimising the graph")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        _save_with_weights(ir.load(trace.folder / onnx_runner.GRAPH), weights, Path(scratch) / onnx_runner.GRAPH)
        del module, weights
        onnx_runner.optimize(Path(scratch) / onnx_runner.GRAPH, folder)
    return {}


def _weights(module: nn.Module) -> dict[str, torch.Tensor]:
    return dict([*module.named_parameters(remove_duplicate=False), *module.named_buffers(remove_duplicate=False)])


def _trace(module: nn.Module, example: Sequence[np.ndarray], folder: Path) -> Facts:
    tensors, shapes = tuple(torch.tensor(array) for array in example), torch.export.ShapesCollection()
    for tensor in tensors:
        shapes[tensor] = {axis: torch.export.Dim.AUTO for axis, size in enumerate(tensor.shape) if size > 1}
    with _without_exporter_notes(), torch.inference_mode(False), torch.no_grad():
        program = torch.onnx.export(
            torch.export.export(module, tensors, dynamic_shapes=shapes),
            opset_version=20,
            custom_translation_table={**TRANSLATIONS, torch.ops.aten.rsqrt.default: _inverse_root},
            optimize=False,  # it would fold the weights in, and ONNX Runtime does the same work faster
            verbose=False,
        )
    model = program.model  # type: ignore[union-attr]
    passes.RemoveUnusedNodesPass()(model)
    for number, value in enumerate(model.graph.inputs):
        value.name = onnx_runner.input_name(number)
    for name in [name for name in _weights(module) if name in model.graph.initializers]:
        model.graph.inputs.append(model.graph.initializers.pop(name))
        model.graph.inputs[-1].const_value = None
    passes.CommonSubexpressionEliminationPass()(model)
    passes.ClearMetadataAndDocStringPass()(model)
    ir.save(model, folder / onnx_runner.GRAPH)
    return {}


def _inverse_root(value: ir.Value) -> ir.Value:
    """As a division, which is the form in which ONNX Runtime knows an RMS norm and fuses it."""
    return op.Div(op.Constant(value_float=1.0), op.Sqrt(value))


@contextmanager
def _without_exporter_notes() -> Iterator[None]:
    """It logs each size that turns out to be fixed, and each optional library that is not installed."""
    loggers = {each: each.level for each in map(logging.getLogger, ("torch.onnx", "torch._export"))}
    for each in loggers:
        each.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            # Torch's exporter trips a deprecation in torch's own pytree module.
            warnings.filterwarnings("ignore", r".*isinstance\(treespec, LeafSpec\)")
            yield
    finally:
        for each, level in loggers.items():
            each.setLevel(level)


def _save_with_weights(model: ir.Model, weights: dict[str, torch.Tensor], path: Path) -> None:
    for value in [value for value in model.graph.inputs if value.name in weights]:
        model.graph.inputs.remove(value)
        value.const_value = ir.tensor(weights[value.name or ""].numpy(), name=value.name)
        model.graph.register_initializer(value)
    ir.save(model, path, external_data=onnx_runner.WEIGHTS)
