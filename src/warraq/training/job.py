"""One training run from files to a finished folder: its settings, its safeguards and its resumption."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from warraq.corpora.speech import CorpusOptions
from warraq.hub.saving import staged_model
from warraq.training.inputs import model_fingerprint, speech_fingerprint, text_fingerprint
from warraq_core.documents.corpus_kinds import is_speech_corpus
from warraq_core.errors import InputError
from warraq_core.runtime.cache import fingerprint
from warraq_core.runtime.checkpoints import CHECKPOINTS, Checkpoints, job_record, mark_checkpoint, unfinished_job
from warraq_core.runtime.files import write_text
from warraq_core.runtime.model_files import CURVES
from warraq_core.runtime.names import is_local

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
        chosen.pop("output_dir", None)
        shared: dict[str, Any] = {
            "output_dir": str(self._checkpoints(self.output).free_folder()),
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

    def data_fingerprint(self, stage: str, extra_text: Iterable[Path] = ()) -> str:
        def of(sources: list[str]) -> str:
            corpora = (is_speech_corpus(each, self.corpus.audio_column, self.corpus.encoding) for each in sources)
            spoken = stage == "recognition" or (stage == "diacritization" and any(corpora))
            return speech_fingerprint(sources, self.corpus) if spoken else text_fingerprint(sources)

        return fingerprint(part.encode() for part in (of(self.data), of(self.validation), text_fingerprint(extra_text)))

    def claim_output(self, stage: str, options: dict[str, Any], overwrite: bool) -> None:
        """An unfinished run of this very job stays, to be resumed. That of another goes, but only with `overwrite`."""
        settings = sorted(item for item in self.settings.items() if item[0] not in _HARMLESS_SETTINGS)
        inputs = self.data_fingerprint(stage, options.get("extra_text") or ()), model_fingerprint(self.base)
        facts = (stage, inputs, self.language, settings, self.corpus, options)
        identity, unfinished = hashlib.sha256(ascii(facts).encode()).hexdigest(), unfinished_job(self.output)
        if unfinished == identity:
            return
        if unfinished and not overwrite:
            raise InputError(f"{self.output} holds an unfinished run with other data or settings; see --overwrite")
        if is_main_process():
            for output in self._outputs():
                self._checkpoints(output).remove()
            write_text(job_record(self.output), identity)

    def train(self, make_trainer: Callable[["TrainingJob"], Any]) -> Any:
        """Resumes if it can, and leaves a model and a plot of its curves."""
        from warraq.reports.plots import plot_curves

        trainer = make_trainer(self)
        trainer.add_callback(_CheckpointMarks)
        trainer.train(_last_whole_checkpoint(self._checkpoints(self.output).own()))
        with staged_model(self.output) if trainer.args.should_save else nullcontext(self.output) as folder:
            trainer.save_model(str(folder))
            if trainer.args.should_save:
                plot_curves(trainer.state.log_history, folder / CURVES)
        trainer.accelerator.wait_for_everyone()
        return trainer

    def can_resume(self) -> bool:
        has_checkpoints = any(self._checkpoints(output).own() for output in self._outputs())
        return has_checkpoints or any(self.output.glob("seed-*/config.json"))

    def release_output(self) -> None:
        """Removes the run's checkpoints, and keeps what `report_to` wrote beside them."""
        if is_main_process():
            if unfinished_job(self.output):
                job_record(self.output).unlink()
            for checkpoints in {self._checkpoints(self.output), Checkpoints(self.output / CHECKPOINTS)}:
                checkpoints.remove()

    def _outputs(self) -> list[Path]:
        """A job of several seeds has a run for each."""
        return [self.output, *(path for path in self.output.glob("seed-*") if re.fullmatch(r"seed-\d+", path.name))]

    def _checkpoints(self, output: Path) -> Checkpoints:
        if not self.settings.get("output_dir"):
            return Checkpoints(output / CHECKPOINTS)
        run = fingerprint([os.fsencode(output.resolve())])[:8]  # several jobs may share a scratch folder
        return Checkpoints(Path(self.settings["output_dir"], f"{CHECKPOINTS}-of-{run}"))


class _CheckpointMarks(TrainerCallback):
    """Marks a checkpoint before it is written, so that a torn one is known to be ours too."""

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **parts: Any) -> None:
        if control.should_save:
            self.on_save(args, state, control)

    on_epoch_end = on_step_end

    def on_save(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **parts: Any) -> None:
        if args.should_save:
            mark_checkpoint(Path(args.output_dir or "", f"checkpoint-{state.global_step}"))


def is_main_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def _last_whole_checkpoint(checkpoints: Iterable[Path]) -> str | None:
    """The newest checkpoint that was written to its end. Trainer writes the state file last."""
    whole = {}
    for state in (checkpoint / "trainer_state.json" for checkpoint in checkpoints):
        try:
            whole[json.loads(state.read_bytes())["global_step"]] = str(state.parent)
        except (FileNotFoundError, json.JSONDecodeError):
            continue
    return whole[max(whole)] if whole else None


def _check_kind(name: str, value: object, default: object) -> None:
    if isinstance(default, int | float) and not isinstance(value, int | float):
        raise InputError(
            f"{name} must be {'true or false' if isinstance(default, bool) else 'a number'}, not {value!r}"
        )
