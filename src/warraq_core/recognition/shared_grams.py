"""The runs of characters that many transcripts hold. Runs of all lengths share one array: each has a leading 1."""

from collections.abc import Sequence

import numpy as np

from warraq_core.runtime.privacy import LEAST_HOLDERS

Table = tuple[np.ndarray, np.ndarray]

# A run's exact count, less those of its extensions, would tell where the runs that were left out branch off.
_COUNT_STEP = 1.25


def count_holders(transcripts: Sequence[np.ndarray], size: int, order: int) -> Table:
    """From each transcript's n-grams to the shared runs of up to `order` tokens, and how many transcripts hold each."""
    distinct = list({grams.tobytes(): grams for grams in transcripts}.values())
    longest = np.concatenate(distinct)
    owners = np.repeat(np.arange(len(distinct)), [len(grams) for grams in distinct])
    runs, holders = [], []
    for length in range(1, order + 1):
        grams = longest % size**length
        ranked = grams.argsort(kind="stable")
        is_new = (np.diff(grams[ranked], prepend=-1) != 0) | (np.diff(owners[ranked], prepend=-1) != 0)
        grams, counts = np.unique(grams[ranked][is_new], return_counts=True)
        runs.append(size**length + grams[counts >= LEAST_HOLDERS])
        holders.append(counts[counts >= LEAST_HOLDERS])
    steps = np.round(np.log(np.concatenate(holders) / LEAST_HOLDERS) / np.log(_COUNT_STEP))
    return np.concatenate(runs), np.round(LEAST_HOLDERS * _COUNT_STEP**steps).astype(np.int32)


def smoothing_tables(
    runs: np.ndarray, holders: np.ndarray, size: int, order: int
) -> tuple[list[Table], list[np.ndarray]]:
    """For each length, the runs with their Kneser-Ney counts, and for each run the count that its context left out."""
    levels = [slice(*runs.searchsorted((size**length, 2 * size**length))) for length in range(1, order + 1)]
    counts, unexplained = holders.astype(float), holders.astype(float)
    contexts = runs.searchsorted(runs // size)
    for length, level in enumerate(levels[1:], start=1):
        # As in Kneser-Ney, a longer run that is kept counts once towards its own ending.
        np.subtract.at(counts, runs.searchsorted(size**length + runs[level] % size**length), holders[level] - 1)
        np.subtract.at(unexplained, contexts[level], holders[level])
    left_out = np.where(runs >= size**2, unexplained[contexts].clip(min=0), 0)
    tables = [(runs[level] - size**length, counts[level].clip(min=1)) for length, level in enumerate(levels, start=1)]
    return tables, [left_out[level] for level in levels]
