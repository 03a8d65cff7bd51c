"""The best readings of many words at once, where a letter's score depends on the mark before it."""

import numpy as np

from warraq_core.diacritization.script import NO_MARK


def best_readings(steps: np.ndarray, lengths: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each letter's class in its word's `count` best readings, and the score of each word's readings, best first.

    `steps` has the words' letters end to end, each with a score for every class before it and class of its own. A
    reading that does not exist scores minus infinity.
    """
    starts, classes = np.cumsum(lengths) - lengths, steps.shape[2]
    columns = [(words := np.flatnonzero(lengths > place), starts[words] + place) for place in range(lengths.max())]

    # With the best that the rest of a word can add, a beam of `count` loses none of the best.
    ahead, onward = np.empty((len(steps), classes)), np.zeros((len(lengths), classes))
    for words, letters in reversed(columns):
        ahead[letters] = rest = onward[words]
        onward[words] = (steps[letters] + rest[:, None]).max(2)

    scores, last = np.full((len(lengths), count), -np.inf), np.full((len(lengths), count), NO_MARK)
    scores[:, 0] = 0
    picks = np.empty((len(steps), count), dtype=np.intp)
    for words, letters in columns:
        extended = scores[words, :, None] + steps[letters[:, None], last[words]]
        outlooks = (extended + ahead[letters, None]).reshape(len(words), -1)
        picks[letters] = best = np.argsort(-outlooks, axis=1, kind="stable")[:, :count]
        scores[words] = extended.reshape(len(words), -1)[np.arange(len(words))[:, None], best]
        last[words] = best % classes
    if count > 1:
        ranks = np.tile(np.arange(count), (len(lengths), 1))
        for words, letters in reversed(columns):
            picks[letters] = best = picks[letters[:, None], ranks[words]]
            ranks[words] = best // classes
    return picks % classes, scores
