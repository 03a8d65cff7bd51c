"""When each of Whisper's tokens was spoken, from where its attention looked."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_SMOOTHED_FRAMES = 7


def first_frames(attention: np.ndarray) -> np.ndarray:
    """For weights of shape (tokens, heads, frames), where each token's stretch of the best rising path starts."""
    scores = (attention - attention.mean(0)) / (attention.std(0) + 1e-12)
    padded = np.pad(scores, ((0, 0), (0, 0), (_SMOOTHED_FRAMES // 2,) * 2), "reflect")
    return _warp(np.sort(sliding_window_view(padded, _SMOOTHED_FRAMES, -1))[..., _SMOOTHED_FRAMES // 2].mean(1))


def _warp(scores: np.ndarray) -> np.ndarray:
    """Dynamic time warping, a whole row at a time."""
    frames = np.arange(scores.shape[1])
    arriving, rows = np.where(frames == 0, 0.0, -np.inf), []
    for row in scores.astype(np.float64):
        totals = row.cumsum()
        entering = arriving - (totals - row)
        best = totals + np.maximum.accumulate(entering)
        rows.append((entering, best))
        arriving = np.maximum(best, np.append(-np.inf, best[:-1]))
    starts, last = np.zeros(len(scores), dtype=np.int64), len(frames) - 1
    for token in range(len(scores) - 1, 0, -1):
        start = starts[token] = rows[token][0][: last + 1].argmax()
        above = rows[token - 1][1]
        last = start - int(start > 0 and above[start - 1] > above[start])
    return starts
