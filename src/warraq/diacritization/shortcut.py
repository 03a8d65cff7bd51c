"""A diacritizer's scores for text, from a `Shortcut` if there is one."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from warraq.export.shortcut import Shortcut
from warraq_core.diacritization.marking import Score
from warraq_core.diacritization.windows import score_lines


def quick_score(shortcut: Shortcut, load_pipeline: Callable[[], Any]) -> Score:
    if taken := shortcut.take():
        (session,), shape = taken
        return partial(score_lines, engine=session, silence=np.zeros(shape, dtype=np.float32))
    pipeline = load_pipeline()
    diacritizer = pipeline.diacritizer
    if diacritizer.members == [pipeline.model]:  # an ensemble's dropout passes need torch
        pipeline("كتب")  # opens the export
        shortcut.leave([diacritizer.scorers[0].engine], diacritizer.scorers[0].silence.shape)
    return partial(diacritizer.from_text, passes=None, stop_early=True)
