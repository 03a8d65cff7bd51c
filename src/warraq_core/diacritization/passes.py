"""The averaging of MC-dropout passes, which stops once more of them could not matter."""

from collections.abc import Callable

import numpy as np

_FIRST_PASSES = 3
_STANDARD_ERRORS = 3.0


def average_passes(
    sample: Callable[[int], np.ndarray], passes: int, deciding: np.ndarray, stop_early: bool
) -> np.ndarray:
    """The mean of up to `passes` draws. `sample(n)` gives n more, of shape (members, n, tokens, classes).

    It stops once the draws still to come could not plausibly change the winner at any token in `deciding`.
    """
    draws = sample(min(passes, _FIRST_PASSES) if stop_early else passes)
    while (made := draws.shape[1]) < passes and not _is_settled(draws[:, :, deciding], passes):
        draws = np.concatenate([draws, sample(min(made, passes - made))], axis=1)
    return draws.mean((0, 1))


def _is_settled(draws: np.ndarray, passes: int) -> bool:
    members, made = draws.shape[:2]
    winners = draws.mean((0, 1)).argmax(-1)
    leads = np.take_along_axis(draws, winners[None, None, :, None], -1) - draws
    # The members are fixed, so only the spread within each is noise, and none is left once all passes are made.
    variance = leads.var(1, ddof=1).mean(0) / (members * made) * (1 - made / passes)
    return bool((leads.mean((0, 1)) >= _STANDARD_ERRORS * np.sqrt(variance)).all())
