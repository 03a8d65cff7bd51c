"""DER, WER and SER in percent, with and without case endings and the letters that the reference leaves bare.

`one_convention=True` brings both sides to one spelling first.
"""

from typing import Any

import evaluate

from warraq.diacritization.metric import diacritization_errors
from warraq.metrics.base import text_metric_info


class WarraqDiacritization(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return text_metric_info(__doc__)

    def _compute(self, **inputs: Any) -> dict[str, float]:
        return diacritization_errors(**inputs)
