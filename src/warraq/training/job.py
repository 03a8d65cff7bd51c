"""One training run from files to a finished folder: its settings, its safeguards and its resumption."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from warraq.corpora.speech import CorpusOptions
from warraq_core.errors import InputError
from warraq_core.runtime.files import write_text
from warraq_core.runtime.names import is_local

_CHECKPOINTS = "checkpoints"
# These may change between an interruption and its resumption.
_HARMLESS_SETTINGS = ("logging_steps", "save_steps", "save_minutes", "report_to", "disable_tqdm", "max_minutes")


@dataclass(frozen=True)
class TrainingJob:
    data: list[str]
    output: Path
    validation: list[str] = field(default_factory=list)
    base: str | None = None
    language: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    """Training arguments and config fields, by name."""
    corpus: CorpusOptions = field(default_factory=CorpusOptions)

    def arguments(self, kind: Any, defaults: dict[str, Any], best_by: str | None = None) -> Any:
        """With `best_by`, the run is measured ten times, and keeps its best checkpoint."""
        chosen = defaults | {name: value for name, value in self.settings.items() if name in kind.__dataclass_fields__}
        shared: dict[str, Any] = {
            "output_dir": str(self.output / _CHECKPOINTS),
            "logging_steps": 0.02,
            "save_steps": 0.1,
        }
        if best_by and chosen.get("eval_strategy") != "no":
            strategy = chosen.get("eval_strategy", "steps")
            shared |= {"eval_strategy": strategy, "save_strategy": strategy, "load_best_model_at_end": True}
            shared |= dict.fromkeys(
                ("eval_steps", "save_steps"), chosen.get("eval_steps", chosen.get("save_steps", 0.1))
            )
            shared |= {"metric_for_best_model": best_by, "greater_is_better": best_by == "f1"}
        for name, value in chosen.items():
            _check_kind(name, value, kind.__dataclass_fields__[name].default)
        try:
            return kind(**shared | chosen)
        except (TypeError, ValueError) as error:
            raise InputError(f"the settings do not work: {error}") from error

    def config_changes(self, arguments_kind: Any, fields: Collection[str]) -> dict[str, Any]:
        changes = {
            name: value for name, value in self.settings.items() if name not in arguments_kind.__dataclass_fields__
        }
        if unknown := [name for name in changes if name not in fields]:
            raise InputError(f"{unknown[0]!r} is neither a training argument nor a field of the model's config")
        return changes

    def card(self, base: str | None, language: str | None = None, inherited: Any = None) -> dict[str, Any]:
        """Only the last part of each path is named, since the card may be published."""
        data = [source if source.startswith("hf:") else Path(source).resolve().name for source in self.data]
        language = self.language or language
        facts = {"data": [*(inherited or {}).get("data", []), *data], "language": [language] if language else None}
        return facts | ({} if not base or is_local(base) else {"base_model": base})

    def claim_output(self, options: object, overwrite: bool) -> None:
        """Refuses a folder that holds anything but an unfinished run of this very job."""
        record = self.output / _CHECKPOINTS / "job.txt"
        settings = sorted(item for item in self.settings.items() if item[0] not in _HARMLESS_SETTINGS)
        sources = [_contents(source) for source in (*self.data, "", *self.validation)]
        identity = hashlib.sha256(ascii((sources, self.base, settings, self.corpus, options)).encode()).hexdigest()
        if record.exists() and record.read_text() == identity:
            return
        if any(Path(source).resolve() == self.output.resolve() for source in self.data) or self.output.is_file():
            raise InputError(f"{self.output} holds data; give --output a folder of its own")
        if not overwrite and record.exists():
            raise InputError(f"{self.output} holds an unfinished run with other data or settings; see --overwrite")
        if not overwrite and any(path.name != _CHECKPOINTS for path in self.output.glob("*")):
            raise InputError(f"{self.output} is not empty; choose another folder, or pass --overwrite")
        if is_main_process():
            for checkpoint in self.output.glob(f"**/{_CHECKPOINTS}/checkpoint-*") if record.exists() else ():
                shutil.rmtree(checkpoint)
            write_text(record, identity)

    def train(self, make_trainer: Callable[["TrainingJob"], Any]) -> Any:
        """Resumes if it can, and leaves a model and a plot of its curves."""
        from warraq.reports.plots import plot_curves

        trainer = make_trainer(self)
        trainer.train(_last_whole_checkpoint(trainer.args.output_dir))
        trainer.save_model(str(self.output))
        if trainer.args.should_save:
            plot_curves(trainer.state.log_history, self.output / "training_curves.png")
        trainer.accelerator.wait_for_everyone()
        return trainer

    def release_output(self) -> None:
        """Removes the checkpoints, and keeps what `report_to` wrote beside them."""
        folder = self.output / _CHECKPOINTS
        if is_main_process() and folder.exists():
            for checkpoint in folder.glob("checkpoint-*"):
                shutil.rmtree(checkpoint)
            (folder / "job.txt").unlink(missing_ok=True)
            if not any(folder.iterdir()):
                folder.rmdir()


def is_main_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def _last_whole_checkpoint(folder: str | os.PathLike[str]) -> str | None:
    """The newest checkpoint that was written to its end. Trainer writes the state file last."""
    whole = {}
    for state in Path(folder).glob("checkpoint-*/trainer_state.json"):
        try:
            whole[json.loads(state.read_bytes())["global_step"]] = str(state.parent)
        except json.JSONDecodeError:
            continue
    return whole[max(whole)] if whole else None


def _contents(source: str) -> object:
    path = Path(source)
    if not source or not path.exists():
        return source
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [
        (file.name, file.stat().st_size) for file in files if file.is_file() and _CHECKPOINTS not in file.parts[-3:]
    ]


def _check_kind(name: str, value: object, default: object) -> None:
    if isinstance(default, int | float) and not isinstance(value, int | float):
        raise InputError(
            f"{name} must be {'true or false' if isinstance(default, bool) else 'a number'}, not {value!r}"
        )
