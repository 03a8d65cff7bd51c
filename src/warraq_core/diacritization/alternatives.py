"""The other ways in which each word might be read."""

import heapq
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from warraq_core.diacritization import choice, script
from warraq_core.diacritization.reading import Reading

_LEAST_LIKELY = 1e-4


def likeliest_readings(reading: Reading, probabilities: np.ndarray, count: int) -> list[list[tuple[np.ndarray, float]]]:
    """For each word, the classes of its letters and their probability, best first."""
    chances = np.where(choice.allowed_marks(reading), probabilities + 1e-12, 0)
    rows = (chances / chances.sum(1, keepdims=True)).tolist()
    words: list[list[tuple[np.ndarray, float]]] = []
    beam: list[tuple[float, tuple[int, ...]]] = [(1.0, ())]
    for row, is_letter in zip(rows, script.is_letter(reading.ids), strict=True):
        if is_letter:
            likely = [(mark, chance) for mark, chance in enumerate(row) if chance >= _LEAST_LIKELY]
            beam = heapq.nlargest(count, ((so_far * p, (*marks, mark)) for so_far, marks in beam for mark, p in likely))
        else:
            words.append([(np.array(marks), chance) for chance, marks in beam])
            beam = [(1.0, ())]
    return words


def written_readings(
    reading: Reading,
    probabilities: np.ndarray,
    chosen: np.ndarray,
    write: Callable[[np.ndarray], list[str]],
    count: int,
) -> list[list[dict[str, Any]]]:
    """Up to `count` for each word, the chosen one first. Those that `write` spells alike are one."""
    ranked = likeliest_readings(reading, probabilities, 2 * count)
    starts = np.flatnonzero(script.first_letters(reading.ids))
    totals: list[Counter[str]] = [Counter() for _ in ranked]
    for rank in range(max(map(len, ranked), default=0)):
        marks, having = chosen.copy(), [number for number, each in enumerate(ranked) if rank < len(each)]
        for number in having:
            classes = ranked[number][rank][0]
            marks[starts[number] : starts[number] + len(classes)] = classes
        texts = write(marks)
        for number in having:
            totals[number][texts[number]] += ranked[number][rank][1]  # type: ignore[assignment]
    words = []
    for first, total in zip(write(chosen), totals, strict=True):
        others = [text for text, chance in total.most_common() if text != first and chance >= _LEAST_LIKELY]
        words.append([{"text": text, "confidence": round(total[text], 4)} for text in [first, *others][:count]])
    return words
