"""WER and CER in percent, on text without case and punctuation."""

from typing import Any

import evaluate

from warraq.metrics.base import text_metric_info
from warraq.recognition.metric import recognition_errors


class WarraqRecognition(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return text_metric_info(__doc__)

    def _compute(self, **inputs: Any) -> dict[str, float]:
        return recognition_errors(**inputs)
