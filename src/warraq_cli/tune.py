"""`warraq tune`."""

import json
import re
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from warraq_cli.failures import Refusal
from warraq_cli.jobs import DiacritizerOptions, JobOptions, PunctuatorOptions, RecognizerOptions, recipe_of
from warraq_cli.options import InputOptions
from warraq_cli.outputs import check_own_folder
from warraq_cli.parsing import Option, group
from warraq_cli.terminal import emit, say


@dataclass(frozen=True)
class Search:
    trials: Annotated[int, Option(min=1, help="How many the whole study is to have.")] = 30
    storage: Annotated[str | None, Option(help="An Optuna storage URL. SQLite in --output by default.")] = None
    study: Annotated[str | None, Option(help="The study's name. The stage's by default.")] = None
    ranges: Annotated[
        list[str] | None, Option("--range", metavar="NAME=LOW:HIGH", help="Search these instead of the usual ones.")
    ] = None


def recognizer(job: JobOptions, stage: RecognizerOptions, search: Search, reading: InputOptions) -> None:
    """Search for the lowest CER.

    Example: warraq tune recognizer my-recordings/ --output study --epochs 8
    """
    _tune("recognition", job, stage, search, reading)


def punctuator(job: JobOptions, stage: PunctuatorOptions, search: Search, reading: InputOptions) -> None:
    """Search for the highest F1.

    Example: warraq tune punctuator transcripts.txt --output study --range learning_rate=1e-4:3e-3
    """
    _tune("punctuation", job, stage, search, reading, searching=True)


def diacritizer(job: JobOptions, stage: DiacritizerOptions, search: Search, reading: InputOptions) -> None:
    """Search for the lowest WER.

    Example: warraq tune diacritizer Train/ --base catt --preset thaka --output study
    """
    _tune("diacritization", job, stage, search, reading)


def _tune(name: str, given: JobOptions, stage: Any, search: Search, reading: InputOptions, **more: bool) -> None:
    check_own_folder(given.output, given.inputs(stage))
    space, options = dict(map(_range, search.ranges or ())), asdict(stage) | more
    job = given.job(reading)
    from warraq.training.tuning import tune

    recipe = recipe_of(name)
    trainer = recipe.make_trainer(job, **options)
    rate = trainer.args.learning_rate
    usual = {"learning_rate": (rate / 6, rate * 6), **recipe.SEARCH_SPACE}
    space = space or {key: limits for key, limits in usual.items() if key not in job.settings}
    data = job.data_fingerprint(name, options.get("extra_text") or ())
    study = tune(trainer, space, search.trials, job.output, search.storage, search.study or name, data)
    if not study.best_trials:
        return say("the other workers have not finished a trial yet")
    say(f"to train with the best: {' '.join(f'--set {key}={value:.3g}' for key, value in study.best_params.items())}")
    return emit([json.dumps({trainer.args.metric_for_best_model: study.best_value, **study.best_params}) + "\n"])


def _range(typed: str) -> tuple[str, tuple[float, float]]:
    number = r"(\d+(?:\.\d+)?(?:e-?\d+)?)"
    match = re.fullmatch(rf"(\w+)={number}:{number}", typed)
    if match is None or float(match[2]) > float(match[3]):
        raise Refusal(f"--range takes NAME=LOW:HIGH, not {typed!r}")
    return match[1], (json.loads(match[2]), json.loads(match[3]))


commands = group(
    "tune",
    "Search for training settings with Optuna. The same command resumes the study, or joins it as another worker."
    "\n\nExample: warraq tune diacritizer Train/ --output study --trials 30",
    recognizer,
    punctuator,
    diacritizer,
)
