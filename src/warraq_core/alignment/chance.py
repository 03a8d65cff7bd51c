"""Whether the letters heard in a recording agree with a text better than those of any speech would."""

import numpy as np

_HEARD_RIGHT = 0.7
_MISSED_COST = 2.5
"""In nats, for a letter that was written and not heard, or heard and not written."""
_MARGIN = 4.0
"""In nats. Chosen on the speech validation sets, with texts of one to four words."""


def beats_chance(heard: np.ndarray, letters: np.ndarray, frequencies: np.ndarray, places: int) -> bool:
    """Unrelated text reaches odds of x at about one in x of the `places` where it could be laid beside the sound.

    `heard` has the emissions of each heard letter, and `frequencies` each unit's share of a language's letters, or 0.
    """
    return len(heard) > 0 and _best_agreement(heard, letters, frequencies) > np.log(places) + _MARGIN


def _best_agreement(heard: np.ndarray, letters: np.ndarray, frequencies: np.ndarray) -> float:
    """The log odds of the stretch of letters that agrees best with a stretch of sound, by Smith-Waterman."""
    heard = heard / (heard @ (frequencies > 0))[:, None]
    row, best = np.zeros(len(heard) + 1), 0.0
    ramp = _MISSED_COST * np.arange(len(row))
    for letter in letters:
        gains = np.log(_HEARD_RIGHT * heard[:, letter] / frequencies[letter] + 1 - _HEARD_RIGHT)
        reached = np.maximum(row - _MISSED_COST, 0)
        reached[1:] = np.maximum(reached[1:], row[:-1] + gains)
        row = np.maximum.accumulate(reached + ramp) - ramp
        best = max(best, float(row.max()))
    return best
