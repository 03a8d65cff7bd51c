"""The `diacritization` pipeline."""

import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel

from warraq.diacritization.ensemble import DiacritizationEnsemble
from warraq.diacritization.export import diacritizer_parts
from warraq.diacritization.model import CattWhisperForDiacritization
from warraq.export.blueprint import Blueprint
from warraq.hub.pipeline import WarraqPipeline
from warraq_core.audio.decoding import Audio
from warraq_core.diacritization.diacritizer import DiacritizationOptions, Diacritizer
from warraq_core.diacritization.lexicon import parse_lexicon
from warraq_core.documents.text import read_lines
from warraq_core.errors import InputError
from warraq_core.runtime.names import DEFAULT_DIACRITIZER, diacritizer_name


class DiacritizerLoader:
    @staticmethod
    def from_pretrained(name: str | os.PathLike[str], **kwargs: Any) -> Any:
        # Weights are stored in half precision to save room, and cannot be trained further in it.
        kwargs["dtype"] = torch.float32 if kwargs.get("dtype") in (None, "auto") else kwargs["dtype"]
        return AutoModel.from_pretrained(diacritizer_name(name), **kwargs)


class DiacritizationPipeline(WarraqPipeline[Diacritizer]):
    """Takes a text, or a dict with `text` and `audio`, and gives the `text` with its marks.

    With audio the result also has `used_audio`, `fit` and `words`. The options are those of `DiacritizationOptions`,
    with a file or a list of vowelled names as the `lexicon`.
    """

    task_name = "diacritization"
    default_model = DEFAULT_DIACRITIZER
    loader = DiacritizerLoader
    option_names = tuple(field.name for field in fields(DiacritizationOptions))
    inputs_at_once = 512

    def __init__(self, model: CattWhisperForDiacritization | DiacritizationEnsemble, **kwargs: Any) -> None:
        if not isinstance(model, CattWhisperForDiacritization | DiacritizationEnsemble):
            raise InputError(f"a {type(model).__name__} is not a diacritizer")
        super().__init__(model, **kwargs)

    def parts(self) -> Blueprint:
        return diacritizer_parts(self.model, self.precision)

    def assemble(self) -> Diacritizer:
        return Diacritizer(self.parts())

    @property
    def listens(self) -> bool:
        return self.stage.listens

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if (lexicon := options.get("lexicon")) is not None:
            entries = read_lines(Path(lexicon)) if isinstance(lexicon, str | os.PathLike) else lexicon
            options["lexicon"] = parse_lexicon(entries)
        sanitized = super()._sanitize_parameters(**options)
        DiacritizationOptions(**options)  # refuses bad values now, and not at the first call
        return sanitized

    def run(self, inputs: list[Any], **options: Any) -> list[dict[str, Any]]:
        return self.stage.diacritize(list(map(_text_and_audio, inputs)), DiacritizationOptions(**options))


def _text_and_audio(item: object) -> tuple[str, Audio | None]:
    text, audio = (item.get("text"), item.get("audio")) if isinstance(item, Mapping) else (item, None)
    if not isinstance(text, str):
        raise InputError(f"diacritization takes a string, or a dict with 'text' and 'audio', not {item!r:.60}")
    return text, audio
