"""The options of a training job, which `train` and `tune` share."""

import json
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal

from warraq_cli.failures import Refusal
from warraq_cli.options import InputOptions, KeepArabicMarks, Language, check_models
from warraq_cli.outputs import Source
from warraq_cli.parsing import Argument, Option
from warraq_cli.terminal import check_sources


@dataclass(frozen=True)
class JobOptions:
    data: Annotated[list[str], Argument(help="Files, folders, or hf:name[:config[:split]].")]
    output: Annotated[Path, Option("--output", "-o", help="The folder for the result.")]
    validation: Annotated[list[str] | None, Option(help="Split off DATA if left out.")] = None
    base: Annotated[str | None, Option(callback=check_models, help="The folder or Hub id to start from.")] = None
    language: Language = None
    epochs: Annotated[float | None, Option(min=0, help="Passes over the data.")] = None
    max_minutes: Annotated[float | None, Option(min=0, help="Fit the training steps into this time.")] = None
    settings: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any training argument or config field.")
    ] = None

    def __post_init__(self) -> None:
        check_sources([*self.data, *(self.validation or ())])

    def inputs(self, stage: object) -> list[Source]:
        return [*self.data, *(self.validation or ()), self.base, *(getattr(stage, "extra_text", None) or ())]

    def job(self, reading: InputOptions) -> Any:
        named = {"num_train_epochs": self.epochs, "max_minutes": self.max_minutes}
        settings = {name: value for name, value in named.items() if value} | dict(map(_setting, self.settings or ()))
        from warraq.training.job import TrainingJob

        return TrainingJob(
            self.data, self.output, self.validation or [], self.base, self.language, settings, reading.corpus_options()
        )


def recipe_of(stage: str) -> Any:
    return import_module(f"warraq.{stage}.recipe")


def _setting(typed: str) -> tuple[str, Any]:
    name, equals, value = typed.partition("=")
    if not equals:
        raise Refusal(f"--set takes NAME=VALUE, not {typed!r}")
    if name.strip() == "push_to_hub":  # it would make a public repository unasked
        raise Refusal("to push the model, give --push-to-hub REPO")
    try:
        return name.strip(), json.loads({"True": "true", "False": "false", "None": "null"}.get(value, value))
    except json.JSONDecodeError:
        return name.strip(), value


@dataclass(frozen=True)
class RecognizerOptions:
    method: Annotated[
        Literal["full", "lora", "head"] | None, Option(help="head is for CPUs. Chosen from the hardware by default.")
    ] = None
    extra_text: Annotated[list[Path] | None, Option(exists=True, help="More text for the n-gram model.")] = None
    keep_arabic_marks: KeepArabicMarks = False
    min_letter_count: Annotated[int | None, Option(help="Leave out characters that are met less often.")] = None


@dataclass(frozen=True)
class PunctuatorOptions:
    kind: Annotated[Literal["tagger", "scorer"], Option(help="scorer is weighted lookahead scoring.")] = "tagger"
    marks: Annotated[str | None, Option(help='The marks to write, such as "،.؟".')] = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "marks", self.marks and "".join(self.marks.split()))


@dataclass(frozen=True)
class DiacritizerOptions:
    preset: Annotated[
        Literal["compact", "large", "adapt", "lattice", "thaka", "thaka-unfrozen"] | None,
        Option(help="By default compact for text, and adapt for speech or with --base."),
    ] = None
    lora_rank: Annotated[int | None, Option(min=1, help="Train a LoRA adapter, which is merged on saving.")] = None
