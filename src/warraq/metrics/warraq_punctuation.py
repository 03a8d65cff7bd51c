"""Precision, recall and F1 of punctuation marks, and the accuracy of the casing, in percent."""

from typing import Any

import evaluate

from warraq.metrics.base import text_metric_info
from warraq.punctuation.metric import punctuation_scores


class WarraqPunctuation(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return text_metric_info(__doc__)

    def _compute(self, **inputs: Any) -> dict[str, float]:
        return punctuation_scores(**inputs)
