"""Sets a punctuator's thresholds on validation text, from its own streaming decisions."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from warraq.punctuation.evaluation import PunctuationEvaluation, evaluate_punctuator
from warraq_core.languages.marks import NOTHING
from warraq_core.punctuation.lookahead import choose

_SCORER_WORDS, _TAGGER_WORDS = 3000, 20_000
_ROUNDS = 3
_ALPHAS, _TAUS = np.arange(0.1, 0.95, 0.05), np.arange(-3, 3.01, 0.1)
_BIASES = np.arange(-1.5, 2.01, 0.1)


def calibrate(
    punctuate: Any, texts: Sequence[str], lookaheads: Sequence[int] | None = None, max_words: int | None = None
) -> dict[int, dict[str, float]]:
    """Stores the settings in the model's config, and returns the scores that they gave for each lookahead."""
    config = punctuate.model.config
    if config.is_tagger:
        lookaheads = lookaheads or range(config.max_lookahead + 1)
        return {k: _calibrate_tagger(punctuate, texts, k, max_words or _TAGGER_WORDS) for k in lookaheads}
    return {
        k: _calibrate_scorer(punctuate, texts, k, max_words or _SCORER_WORDS) for k in lookaheads or [config.lookahead]
    }


def _recorded(
    punctuate: Any, texts: Sequence[str], lookahead: int, words: int
) -> tuple[PunctuationEvaluation, Any, Any]:
    """An evaluation, with the scores behind each decision and each reference label."""
    scores: dict[int, tuple[Any, np.ndarray]] = {}
    punctuate.stage.decider.on_decision = lambda word, values: scores.update({id(word): (word, values)})
    try:
        evaluation = evaluate_punctuator(punctuate, texts, lookahead=lookahead, max_words=words)
    finally:
        punctuate.stage.decider.on_decision = None
    pairs = [pair for pair in zip(evaluation.predicted, evaluation.expected, strict=True) if id(pair[0]) in scores]
    return evaluation, np.stack([scores[id(ours)][1] for ours, _ in pairs]), np.array([each.mark for _, each in pairs])


def _f1(predicted: np.ndarray, expected: np.ndarray) -> float:
    right = ((predicted == expected) & (expected != NOTHING)).sum()
    return float(2 * right / max(1, (predicted != NOTHING).sum() + (expected != NOTHING).sum()))


def _calibrate_scorer(punctuate: Any, texts: Sequence[str], lookahead: int, words: int) -> dict[str, float]:
    """Each decision changes the prefix of the next, so the best values on one run's scores are run again."""
    config = punctuate.model.config
    tried: dict[tuple[float, float], dict[str, float]] = {}
    values = config.alpha_and_tau(lookahead)
    while values not in tried and len(tried) < _ROUNDS:
        config.calibration[str(lookahead)] = {"alpha": values[0], "tau": values[1]}
        evaluation, scores, expected = _recorded(punctuate, texts, lookahead, words)
        tried[values] = evaluation.scores
        grid = product((_ALPHAS if lookahead else np.ones(1)).round(2).tolist(), _TAUS.round(2).tolist())
        values = max(grid, key=lambda pair: _f1(choose(scores[:, 0], scores[:, 1], *pair), expected))
    alpha, tau = max(tried, key=lambda pair: tried[pair]["f1"])
    config.calibration[str(lookahead)] = {"alpha": alpha, "tau": tau}
    return tried[alpha, tau]


def _calibrate_tagger(punctuate: Any, texts: Sequence[str], lookahead: int, words: int) -> dict[str, float]:
    evaluation, logits, expected = _recorded(punctuate, texts, lookahead, words)
    biases = np.zeros(logits.shape[1])
    # All marks together first, so that a rare mark moves on its own only for a clear gain.
    for moved in (slice(1, None), *range(1, len(biases))):
        trials = np.tile(biases, (len(_BIASES), 1))
        trials[:, moved] += _BIASES[:, None] if isinstance(moved, slice) else _BIASES
        scores = np.array([_f1((logits + trial).argmax(1), expected) for trial in trials])
        biases = trials[(scores - 0.004 * _BIASES**2).argmax()]
    punctuate.model.config.calibration[str(lookahead)] = biases.round(2).tolist()
    for word, label in zip(
        (word for word in evaluation.predicted if word.core), (logits + biases).argmax(1), strict=False
    ):
        word.mark = int(label)
    return evaluation.scores
