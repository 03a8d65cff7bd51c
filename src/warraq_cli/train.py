"""`warraq train`."""

import json
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from warraq_cli.jobs import DiacritizerOptions, JobOptions, PunctuatorOptions, RecognizerOptions, recipe_of
from warraq_cli.options import InputOptions, Overwrite, Public, WithRareText
from warraq_cli.outputs import check_apart_from_runs, check_model_folder
from warraq_cli.parsing import Option, group
from warraq_cli.terminal import emit, say


@dataclass(frozen=True)
class Saving:
    overwrite: Overwrite = False
    push_to_hub: Annotated[str | None, Option(metavar="REPO", help="Push the finished model there.")] = None
    public: Public = False
    with_rare_text: WithRareText = False


def recognizer(
    *,
    job: JobOptions,
    stage: RecognizerOptions,
    dry_run: Annotated[bool, Option("--dry-run", help="Check the corpus, and stop.")] = False,
    saving: Saving,
    reading: InputOptions,
) -> None:
    """Train a recogniser on recordings with transcripts.

    Example: warraq train recognizer my-recordings/ --output my-model
    """
    if not dry_run:
        return _train("recognition", job, stage, saving, reading)
    checked = job.job(reading)
    plan = recipe_of("recognition").RecognitionPlan(
        checked, stage.method, stage.keep_arabic_marks, stage.min_letter_count
    )
    return emit([f"{plan}\n"])


def punctuator(job: JobOptions, stage: PunctuatorOptions, saving: Saving, reading: InputOptions) -> None:
    """Train a punctuator on punctuated text, and calibrate it.

    Example: warraq train punctuator transcripts.txt --output my-punctuator
    """
    _train("punctuation", job, stage, saving, reading)


def diacritizer(job: JobOptions, stage: DiacritizerOptions, saving: Saving, reading: InputOptions) -> None:
    """Train a diacritizer on vowelled text, or on recordings with vowelled transcripts.

    Example: warraq train diacritizer Train/ --base catt --preset thaka --output my-diacritizer
    """
    _train("diacritization", job, stage, saving, reading)


def _train(name: str, options: JobOptions, stage: Any, saving: Saving, reading: InputOptions) -> None:
    from warraq_core.runtime.checkpoints import unfinished_job

    may_be_full = saving.overwrite or (options.output.is_dir() and bool(unfinished_job(options.output)))
    check_model_folder(options.output, may_be_full, name, options.inputs(stage))
    check_apart_from_runs(options.output, options.inputs(stage))
    job = options.job(reading)
    from warraq.hub.push import push_folder
    from warraq.hub.repository import check_destination
    from warraq.training.job import is_main_process

    if saving.push_to_hub:
        check_destination(saving.push_to_hub, private=not saving.public)
    job.claim_output(name, asdict(stage), saving.overwrite)
    try:
        scores = recipe_of(name).train(job, **asdict(stage))
    except Exception:
        if not job.can_resume():
            job.release_output()  # nothing to resume, so a corrected command must not be refused
        raise
    job.release_output()
    if is_main_process():
        say(f"saved {job.output}")
        emit([json.dumps({name: round(value, 2) for name, value in scores.items()}) + "\n"] if scores else [])
        if saving.push_to_hub:
            access: dict[str, Any] = {"private": not saving.public, "with_rare_text": saving.with_rare_text}
            say(f"pushed {push_folder(job.output, saving.push_to_hub, **access)}")


commands = group(
    "train",
    "Train a model. Run the same command again to resume.\n\nExample: warraq train recognizer clips/ --output model",
    recognizer,
    punctuator,
    diacritizer,
)
