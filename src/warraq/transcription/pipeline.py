"""The `transcription` pipeline: recognition, then punctuation and diacritization where they apply."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from transformers import AutoFeatureExtractor, AutoTokenizer, PreTrainedModel

from warraq.diacritization.pipeline import DiacritizationPipeline
from warraq.export.blueprint import Blueprint
from warraq.export.engine import BUILDING
from warraq.hub.access import access_options
from warraq.hub.pipeline import WarraqPipeline
from warraq.hub.saving import staged_model
from warraq.punctuation.pipeline import PunctuationPipeline
from warraq.recognition.export import recognizer_parts
from warraq.recognition.loading import RecognizerLoader, side_file
from warraq.recognition.saving import save_recognizer
from warraq_core.errors import InputError
from warraq_core.recognition import ngram
from warraq_core.runtime.names import (
    BUNDLED_DIACRITIZERS,
    DEFAULT_PUNCTUATOR,
    DEFAULT_RECOGNIZER,
    LARGE_DIACRITIZER,
    diacritizer_name,
    portable_name,
)
from warraq_core.transcription.transcriber import Named, Transcriber

_STAGES_FILE = "stages.json"
_DEFAULT_STAGES = {"punctuator": DEFAULT_PUNCTUATOR, "diacritizer": LARGE_DIACRITIZER}
Stage = TypeVar("Stage")
Given = str | os.PathLike[str] | bool | WarraqPipeline[Any] | None


class TranscriptionPipeline(WarraqPipeline[Transcriber]):
    """Takes a recording, and gives its `text`, its timed words as `chunks`, its `language` and its `duration`.

    `punctuator` and `diacritizer` are each a folder, a Hub id or a pipeline. False turns a stage off. The
    diacritizer is "large" by default, and may be "compact".

    Options:
        language: A language code. Whisper detects it if it is not given.
        greedy: Decode without the model's n-gram model.
        vocabulary: Names and terms to listen for: a list, or a file with one a line.
        detect_speech: Whether only what sounds like speech is recognised. By default the model says.
    """

    task_name = "transcription"
    default_model = DEFAULT_RECOGNIZER
    loader = RecognizerLoader
    option_names = ("language", "greedy", "vocabulary", "detect_speech")
    inputs_at_once = 32

    def __init__(
        self, model: PreTrainedModel, punctuator: Given = None, diacritizer: Given = None, **kwargs: Any
    ) -> None:
        processor, hub = kwargs.pop("processor", None), getattr(model, "hub_options", {}) | {"trust_remote_code": False}
        for part, auto in (("tokenizer", AutoTokenizer), ("feature_extractor", AutoFeatureExtractor)):
            given = kwargs.get(part) or getattr(processor, part, None)
            if given is None and not model.name_or_path:
                raise InputError("a recogniser that was never saved needs its processor: pass processor=...")
            is_name = given is None or isinstance(given, str)
            kwargs[part] = auto.from_pretrained(given or model.name_or_path, **hub) if is_name else given
        super().__init__(model, **kwargs)
        saved = side_file(model, _STAGES_FILE)
        self.stages = json.loads(saved.read_bytes()) if saved else {}
        named = {"punctuator": punctuator, "diacritizer": diacritizer}
        self.stages |= {name: stage for name, stage in named.items() if stage is not None}
        self._later: dict[str, WarraqPipeline[Any]] = {}

    def parts(self) -> Blueprint:
        # A pipeline that was given as a stage is found by `_named`, so any name will do for it.
        names = {role: stage if isinstance(stage, bool) else str(stage) for role, stage in self.stages.items()}
        return recognizer_parts(self.model, self.feature_extractor, self.tokenizer, self.precision, names)

    def assemble(self) -> Transcriber:
        later = self._named("punctuator", PunctuationPipeline), self._named("diacritizer", DiacritizationPipeline)
        return Transcriber(self.parts(), *later)

    def _named(self, role: str, kind: type[WarraqPipeline[Stage]]) -> Named[Stage]:
        def open_stage(name: str | None) -> Stage:
            if isinstance(given := self.stages.get(role), WarraqPipeline):
                return given.stage
            with BUILDING:
                if role not in self._later:
                    name = name or _DEFAULT_STAGES[role]
                    hub = access_options(getattr(self.model, "hub_options", {}))
                    self._later[role] = kind.load(name, hub, device=self.device, precision=self.precision)
            return self._later[role].stage

        return None, open_stage

    def is_single(self, inputs: Any) -> bool:
        is_pair = isinstance(inputs, tuple) and len(inputs) == 2 and isinstance(inputs[1], int | np.integer)
        return is_pair or hasattr(inputs, "__array__") or super().is_single(inputs)

    def run(self, inputs: list[Any], **options: Any) -> list[dict[str, Any]]:
        recordings = [item["audio"] if isinstance(item, dict) and "audio" in item else item for item in inputs]
        return self.stage.transcribe(recordings, **options)

    def stream(self, blocks: Iterable[np.ndarray], **options: Any) -> Iterator[dict[str, Any]]:
        """Takes blocks of 16 kHz samples, and yields each word as a chunk once it is final."""
        return (word.as_chunk() for word in self.stage.stream(blocks, **self.with_defaults(options)))

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Saves the recogniser, and the names of the other two stages."""
        names = {name: _stage_name(name, stage) for name, stage in self.stages.items()}
        with staged_model(Path(save_directory)) as folder:
            self.feature_extractor.save_pretrained(folder)  # type: ignore[union-attr]
            path = side_file(self.model, ngram.FILE_NAME)
            save_recognizer(folder, self.model, self.tokenizer, ngram.CharacterNgram.load(path) if path else None)
            (folder / _STAGES_FILE).write_text(json.dumps(names), encoding="utf-8")


def _stage_name(role: str, stage: Given) -> str | bool:
    """A bundled model's folder differs between machines, so it is never what is saved."""
    if stage is None or isinstance(stage, bool):
        return stage is not False
    name = stage.model.name_or_path if isinstance(stage, WarraqPipeline) else diacritizer_name(stage)
    if not name:
        raise InputError(f"the {role} has no name to save; save it, and give the pipeline its folder")
    short_names = {folder: short for short, folder in BUNDLED_DIACRITIZERS.items()}
    return name == _DEFAULT_STAGES[role] or short_names.get(name) or portable_name(name)
