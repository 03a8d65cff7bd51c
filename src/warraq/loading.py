"""A task's pipeline by its model's name. `transformers.pipeline` would bury the cause of a failure in tracebacks."""

import os
from collections.abc import Sequence
from typing import Any

import torch

from warraq.diacritization.ensemble import DiacritizationEnsemble
from warraq.diacritization.pipeline import DiacritizationPipeline
from warraq.export.engine import BUILDING
from warraq.hub.pipeline import WarraqPipeline
from warraq.registration import PIPELINES
from warraq_core.errors import InputError
from warraq_core.runtime.hardware import within_quota
from warraq_core.runtime.runner import Precision


def load_pipeline(task: str, names: Sequence[str], precision: Precision, device: str | None) -> WarraqPipeline[Any]:
    """Several names make an ensemble of diacritizers, and none stands for the default."""
    device = device or (f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if torch.cuda.is_available() else "cpu")
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"there is no device {device!r} here") from error
    torch.set_num_threads(within_quota(torch.get_num_threads()))
    with BUILDING:
        if len(names) > 1:
            return DiacritizationPipeline(DiacritizationEnsemble.from_models(names), precision=precision, device=device)
        kind = next(kind for kind in PIPELINES if kind.task_name == task)
        return kind.load(next(iter(names), None), precision=precision, device=device)
