"""`warraq calibrate`."""

import json
from pathlib import Path
from typing import Annotated

from warraq_cli.options import Encoding, Language, Model, Overwrite, Running
from warraq_cli.outputs import check_model_folder
from warraq_cli.parsing import Argument, Option
from warraq_cli.terminal import emit


def calibrate(
    data: Annotated[list[Path], Argument(exists=True, help="Punctuated text that the model was not trained on.")],
    *,
    output: Annotated[Path, Option("--output", "-o", help="The folder for the calibrated model.")],
    model: Model = None,
    lookaheads: Annotated[list[int] | None, Option("--lookahead", min=0, help="Repeat it for several.")] = None,
    language: Language = None,
    max_words: Annotated[int | None, Option(min=1, help="Read only the first so many.")] = None,
    overwrite: Overwrite = False,
    encoding: Encoding = None,
    running: Running,
) -> None:
    """Set a punctuator's thresholds from its own streaming decisions. Any causal language model becomes a scorer.

    Example: warraq calibrate held-out.txt --model meta-llama/Llama-3.2-1B --lookahead 2 --output llama-scorer
    """
    check_model_folder(output, overwrite, "punctuation", data)  # a punctuator may be calibrated in place
    from warraq.corpora.labelled_words import read_by_language
    from warraq.punctuation import calibration

    texts = read_by_language(data, encoding, language)
    pipeline = running.pipeline("punctuation-restoration", model)
    scores = calibration.calibrate(pipeline, texts, lookaheads, max_words)
    config = pipeline.model.config
    config.card = (config.card or {}) | {"results": {f"validation, lookahead {k}": each for k, each in scores.items()}}
    pipeline.save_pretrained(output)
    found = {k: {"f1": round(each["f1"], 2), "calibration": config.calibration[str(k)]} for k, each in scores.items()}
    emit([json.dumps(found) + "\n"])
