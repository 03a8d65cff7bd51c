"""The other ways in which each word might be read."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from warraq_core.diacritization.choice import Chooser

_LEAST_LIKELY = 1e-4


def written_readings(
    chooser: Chooser,
    probabilities: np.ndarray,
    chosen: np.ndarray,
    write: Callable[[np.ndarray], list[str]],
    count: int,
) -> list[list[dict[str, Any]]]:
    """Up to `count` for each word, the chosen one first. Those that `write` spells alike are one."""
    marks, chances = chooser.likeliest_readings(probabilities, 2 * count)
    words = []
    for first, texts, each in zip(write(chosen), zip(*map(write, marks), strict=True), chances.T.tolist(), strict=True):
        total: dict[str, float] = defaultdict(float)
        for text, chance in zip(texts, each, strict=True):
            total[text] += chance
        likely = (text for text in total if text != first and total[text] >= _LEAST_LIKELY)
        others = sorted(likely, key=total.__getitem__, reverse=True)
        words.append([{"text": text, "confidence": round(total[text], 4)} for text in [first, *others][:count]])
    return words
