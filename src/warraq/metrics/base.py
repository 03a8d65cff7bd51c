"""What the three `evaluate` modules share."""

import datasets
import evaluate


def text_metric_info(description: str) -> evaluate.MetricInfo:
    features = datasets.Features({"predictions": datasets.Value("string"), "references": datasets.Value("string")})
    return evaluate.MetricInfo(description=description, citation="", features=features)
