"""Sets a punctuator's thresholds on validation text, from its own streaming decisions."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from warraq.punctuation.evaluation import PunctuationEvaluation, Texts, evaluate_punctuator
from warraq.punctuation.pipeline import PunctuationPipeline
from warraq_core.languages.marks import NOTHING
from warraq_core.punctuation.lookahead import choose
from warraq_core.punctuation.words import Word

_SCORER_WORDS, _TAGGER_WORDS, _LIVE_WINDOW_WORDS = 3000, 20_000, 3000
_WORDS_FOR_OWN_BIASES = 5000
_ROUNDS = 3
_ALPHAS, _TAUS = np.arange(0.1, 0.95, 0.05), np.arange(-3, 3.01, 0.1)
_BIASES = np.arange(-1.5, 2.01, 0.1)


def calibrate(
    punctuate: PunctuationPipeline, texts: Texts, lookaheads: Sequence[int] | None = None, max_words: int | None = None
) -> dict[int, dict[str, float]]:
    """Stores the settings in the model's config, and returns the scores that they gave for each lookahead.

    For a tagger that reads both ways, `max_lookahead` stands for whole texts.
    """
    config = punctuate.model.config
    if not config.is_tagger:
        lookaheads = lookaheads or [config.lookahead]
        return {k: _calibrate_scorer(punctuate, texts, k, max_words or _SCORER_WORDS) for k in lookaheads}
    both_ways = config.settings().reads_both_ways
    usual = [config.max_lookahead, config.lookahead] if both_ways else range(config.max_lookahead + 1)
    return {k: _calibrate_tagger(punctuate, texts, k, max_words) for k in lookaheads or usual}


class _Recording(NamedTuple):
    evaluation: PunctuationEvaluation
    decided: list[Word]
    scores: np.ndarray
    """Those behind each decision."""
    expected: np.ndarray


def _recorded(punctuate: PunctuationPipeline, texts: Texts, lookahead: int | None, words: int) -> _Recording:
    scores: dict[int, tuple[Word, np.ndarray]] = {}
    decider = punctuate.stage.decider
    decider.on_decision = lambda word, values: scores.update({id(word): (word, values)})
    try:
        evaluation = evaluate_punctuator(punctuate, texts, lookahead=lookahead, max_words=words)
    finally:
        decider.on_decision = None
    pairs = [pair for pair in zip(evaluation.predicted, evaluation.expected, strict=True) if id(pair[0]) in scores]
    decided, expected = [ours for ours, _ in pairs], np.array([theirs.mark for _, theirs in pairs])
    return _Recording(evaluation, decided, np.stack([scores[id(word)][1] for word in decided]), expected)


def _f1(predicted: np.ndarray, expected: np.ndarray) -> float:
    right = ((predicted == expected) & (expected != NOTHING)).sum()
    return float(2 * right / max(1, (predicted != NOTHING).sum() + (expected != NOTHING).sum()))


def _calibrate_scorer(punctuate: PunctuationPipeline, texts: Texts, lookahead: int, words: int) -> dict[str, float]:
    """Each decision changes the prefix of the next, so the best values on one run's scores are run again."""
    config = punctuate.model.config
    tried: dict[tuple[float, float], dict[str, float]] = {}
    values = config.settings().alpha_and_tau(lookahead)
    while values not in tried and len(tried) < _ROUNDS:
        config.calibration[str(lookahead)] = {"alpha": values[0], "tau": values[1]}
        evaluation, _, scores, expected = _recorded(punctuate, texts, lookahead, words)
        tried[values] = evaluation.scores
        grid = product((_ALPHAS if lookahead else np.ones(1)).round(2).tolist(), _TAUS.round(2).tolist())
        values = max(grid, key=lambda pair: _f1(choose(scores[:, 0], scores[:, 1], *pair), expected))
    alpha, tau = max(tried, key=lambda pair: tried[pair]["f1"])
    config.calibration[str(lookahead)] = {"alpha": alpha, "tau": tau}
    return tried[alpha, tau]


def _calibrate_tagger(
    punctuate: PunctuationPipeline, texts: Texts, lookahead: int, max_words: int | None
) -> dict[str, float]:
    config = punctuate.model.config
    both_ways = config.settings().reads_both_ways
    is_whole = both_ways and lookahead == config.max_lookahead
    words = max_words or (_LIVE_WINDOW_WORDS if both_ways and not is_whole else _TAGGER_WORDS)
    evaluation, decided, logits, expected = _recorded(punctuate, texts, None if is_whole else lookahead, words)
    languages = np.array([word.language or "" for word in decided])
    if is_whole:
        config.language_biases = {}
    for language, own in getattr(config, "language_biases", {}).items():
        logits[languages == language] += own
    biases = _best_biases(logits, expected)
    config.calibration[str(lookahead)] = biases.round(2).tolist()
    logits = logits + biases
    for language, count in Counter(languages.tolist()).items() if is_whole else ():
        if _WORDS_FOR_OWN_BIASES <= count < len(languages):
            own = _best_biases(logits[languages == language], expected[languages == language])
            config.language_biases[language] = own.round(2).tolist()
            logits[languages == language] += own
    for word, label in zip(decided, logits.argmax(1).tolist(), strict=True):
        word.mark = label
    return evaluation.scores


def _best_biases(logits: np.ndarray, expected: np.ndarray) -> np.ndarray:
    biases = np.zeros(logits.shape[1])
    # All marks together first, so that a rare mark moves on its own only for a clear gain.
    for moved in (slice(1, None), *range(1, len(biases))):
        trials = np.tile(biases, (len(_BIASES), 1))
        trials[:, moved] += _BIASES[:, None] if isinstance(moved, slice) else _BIASES
        scores = np.array([_f1((logits + trial).argmax(1), expected) for trial in trials])
        biases = trials[(scores - 0.004 * _BIASES**2).argmax()]
    return biases
