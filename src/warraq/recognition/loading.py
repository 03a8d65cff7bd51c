"""Loads a CTC or Whisper checkpoint, and the files of Warraq's that may lie beside it."""

import os
from pathlib import Path
from typing import Any

from transformers import MODEL_FOR_CTC_MAPPING, AutoConfig, AutoModelForCTC, AutoModelForSpeechSeq2Seq
from transformers.utils import cached_file

from warraq.hub.access import ACCESS_OPTIONS
from warraq.hub.quiet import without_load_report
from warraq_core.errors import InputError

_HUB_OPTIONS = (*ACCESS_OPTIONS, "revision", "subfolder")


class RecognizerLoader:
    @staticmethod
    def from_pretrained(name: str | os.PathLike[str], **kwargs: Any) -> Any:
        hub = {key: kwargs[key] for key in _HUB_OPTIONS if key in kwargs}
        kwargs = {"trust_remote_code": False} | kwargs | {"weights_only": True}
        config = kwargs.get("config") or AutoConfig.from_pretrained(name, trust_remote_code=False, **hub)
        is_ctc = type(config) in MODEL_FOR_CTC_MAPPING and any("CTC" in kind for kind in config.architectures or ())
        if not is_ctc and config.model_type != "whisper":
            raise InputError(f"{name} is neither Whisper nor a CTC recogniser; `warraq train recognizer` makes one")
        with without_load_report():
            model, report = (AutoModelForCTC if is_ctc else AutoModelForSpeechSeq2Seq).from_pretrained(
                name, output_loading_info=True, **kwargs
            )
        # The mask embedding is used in training only, and many checkpoints lack it.
        if missing := sorted(key for key in report["missing_keys"] if not key.endswith("masked_spec_embed")):
            raise InputError(f"{name} is incomplete: it has no weights for {missing[0]}")
        model.hub_options = hub
        return model


def side_file(model: Any, name: str) -> Path | None:
    if not model.name_or_path:
        return None
    options = {"_raise_exceptions_for_missing_entries": False, "_raise_exceptions_for_connection_errors": False}
    path = cached_file(model.name_or_path, name, **options, **getattr(model, "hub_options", {}))
    return None if path is None else Path(path)
