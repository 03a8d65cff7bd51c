"""The `transcription` pipeline: recognition, then punctuation and diacritization where they apply."""

import json
import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from transformers import AutoConfig, AutoFeatureExtractor, AutoTokenizer

from warraq.diacritization.pipeline import DiacritizationPipeline
from warraq.hub.pipeline import WarraqPipeline
from warraq.hub.saving import staged_model
from warraq.punctuation.pipeline import PunctuationPipeline
from warraq.recognition.ctc import CtcRecognizer
from warraq.recognition.loading import RecognizerLoader, side_file
from warraq.recognition.saving import save_recognizer
from warraq_core.audio.decoding import stream_audio
from warraq_core.audio.pauses import Piece, is_silent, split_at_pauses
from warraq_core.audio.progress import audio_progress
from warraq_core.documents.words import TimedWord, joined
from warraq_core.errors import InputError
from warraq_core.recognition import ngram
from warraq_core.runtime.names import portable_name
from warraq_core.transcription import finishing

_STAGES_FILE = "stages.json"
_GPU_PIECES_AT_ONCE = 32
Stage = str | os.PathLike[str] | bool | WarraqPipeline | None


@dataclass
class _Transcript:
    language: str | None
    words: list[TimedWord] = field(default_factory=list)
    seconds: float = 0.0


class TranscriptionPipeline(WarraqPipeline):
    """Takes a recording, and gives its `text`, its timed words as `chunks`, its `language` and its `duration`.

    `punctuator` and `diacritizer` are each a folder, a Hub id or a pipeline. False turns a stage off.

    Options:
        language: A language code. Whisper detects it if it is not given.
        greedy: Decode without the model's n-gram model.
    """

    task_name = "transcription"
    default_model = "openai/whisper-small"
    loader = RecognizerLoader
    option_names = ("language", "greedy")
    inputs_at_once = 8

    def __init__(self, model: Any, punctuator: Stage = None, diacritizer: Stage = None, **kwargs: Any) -> None:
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
        self.recognizer = self._make_recognizer()

    def _make_recognizer(self) -> Any:
        parts = (self.model, self.feature_extractor, self.tokenizer, self.precision)
        if self.model.config.model_type == "whisper":
            from warraq.recognition.whisper import WhisperRecognizer

            return WhisperRecognizer(*parts)
        path = side_file(self.model, ngram.FILE_NAME)
        return CtcRecognizer(*parts, ngram.CharacterNgram.load(path) if path else None)

    def is_single(self, inputs: Any) -> bool:
        is_pair = isinstance(inputs, tuple) and len(inputs) == 2 and isinstance(inputs[1], int | np.integer)
        return is_pair or hasattr(inputs, "__array__") or super().is_single(inputs)

    def run(self, inputs: list[Any], language: str | None = None, greedy: bool = False) -> list[dict[str, Any]]:  # type: ignore[override]
        sources = [item["audio"] if isinstance(item, dict) and "audio" in item else item for item in inputs]
        known = (getattr(self.model.config, "card", None) or {}).get("language") or []
        transcripts = [_Transcript(language or (known[0] if len(known) == 1 else None)) for _ in sources]
        waiting: list[tuple[_Transcript, Piece]] = []
        at_once = 1 if self.device.type == "cpu" else _GPU_PIECES_AT_ONCE
        for transcript, source in zip(transcripts, sources, strict=True):
            blocks = audio_progress(stream_audio(source), source, "Transcribing")
            for piece in split_at_pauses(blocks, self.recognizer.piece_seconds):
                transcript.seconds += piece.seconds
                waiting += [] if is_silent(piece.samples) else [(transcript, piece)]
                if len(waiting) >= at_once:
                    self._recognize(waiting, greedy)
        self._recognize(waiting, greedy)
        return [self._finish(transcript, source) for transcript, source in zip(transcripts, sources, strict=True)]

    def _recognize(self, waiting: list[tuple[_Transcript, Piece]], greedy: bool) -> None:
        pieces, languages = [piece.samples for _, piece in waiting], [each.language for each, _ in waiting]
        for (transcript, piece), (words, language) in zip(
            waiting, self.recognizer.recognize(pieces, languages, greedy), strict=True
        ):
            transcript.language = language
            transcript.words += [replace(w, start=w.start + piece.start, end=w.end + piece.start) for w in words]
        waiting.clear()

    def _finish(self, transcript: _Transcript, source: Any) -> dict[str, Any]:
        words, language = transcript.words, transcript.language
        if words and not finishing.is_punctuated(words) and self._punctuates(language, words):
            words = finishing.punctuated(words, self.punctuator)
        if self.stages.get("diacritizer") is not False and finishing.is_bare_arabic(words, language):
            words = finishing.diacritized(words, self.diacritizer, source)
        chunks = [word.as_chunk() for word in words]
        return {"text": joined(words), "chunks": chunks, "language": language, "duration": round(transcript.seconds, 3)}

    def _punctuates(self, language: str | None, words: list[TimedWord]) -> bool:
        """One that the user named is used unless it is for another language; the default must know this one."""
        stage = self.stages.get("punctuator", True)
        if stage is True:
            config = AutoConfig.from_pretrained(PunctuationPipeline.default_model)
            return bool(config.knows(language, [word.text for word in words]))
        languages = [] if stage is False else self.punctuator.model.config.languages
        return stage is not False and (
            not language or not languages or self.punctuator.model.config.knows(language, [])
        )

    @cached_property
    def punctuator(self) -> Any:
        return self._load_stage("punctuator", PunctuationPipeline)

    @cached_property
    def diacritizer(self) -> Any:
        return self._load_stage("diacritizer", DiacritizationPipeline)

    def _load_stage(self, name: str, kind: type[WarraqPipeline]) -> WarraqPipeline:
        stage = self.stages.get(name, True)
        if isinstance(stage, WarraqPipeline):
            return stage
        return kind.load(None if stage is True else stage, device=self.device, precision=self.precision)

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Saves the recogniser, and the names of the other two stages."""
        names = {name: _stage_name(name, stage) for name, stage in self.stages.items()}
        with staged_model(Path(save_directory)) as folder:
            self.feature_extractor.save_pretrained(folder)  # type: ignore[union-attr]
            save_recognizer(folder, self.model, self.tokenizer, getattr(self.recognizer, "ngram", None))
            (folder / _STAGES_FILE).write_text(json.dumps(names), encoding="utf-8")


def _stage_name(name: str, stage: Any) -> str | bool:
    if isinstance(stage, WarraqPipeline):
        if not stage.model.name_or_path:
            raise InputError(f"the {name} has no name to save; save it, and give the pipeline its folder")
        return stage.model.name_or_path == stage.default_model or portable_name(stage.model.name_or_path)
    return stage if isinstance(stage, bool) else portable_name(stage)
