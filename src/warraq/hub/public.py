"""The form of a model that anyone may see: it keeps no sentence or name that few transcripts hold."""

import copy
import json
import logging
from pathlib import Path
from typing import Any, NamedTuple

from transformers import CONFIG_MAPPING

from warraq.hub.pretrained import WarraqConfig
from warraq_core.errors import InputError
from warraq_core.recognition.ngram import CharacterNgram
from warraq_core.runtime.model_files import CONFIG, NGRAM, SavedModel
from warraq_core.runtime.privacy import LEAST_HOLDERS

logger = logging.getLogger(__name__)


class PublicForm(NamedTuple):
    files: dict[str, bytes | None]
    """What goes in the place of a file, or None if nothing does."""
    limits: list[str]
    """How it differs from the model that was measured."""


def public_form(folder: Path) -> PublicForm:
    model, form = SavedModel.in_folder(folder), PublicForm({}, [])
    if model.stage:
        config = public_config(model.config)
        form.files[CONFIG] = config_bytes(config)
        if _text_changes(model.config):
            form.limits.append("The public config leaves out words that few transcripts may hold")
    if NGRAM in model.files:
        ngram = CharacterNgram.load(folder / NGRAM).public
        form.files[NGRAM] = ngram.to_bytes() if ngram else None
        form.limits.append(
            f"The public n-gram model leaves out what fewer than {LEAST_HOLDERS} transcripts hold"
            if ngram
            else "The n-gram model is left out, since it could give training text back, so decoding is greedy"
        )
    for limit in form.limits:
        logger.warning("%s. If the training text is public too, pass --with-rare-text (with_rare_text=True)", limit)
    if model.config.get("model_type") == "warraq_lookahead_scorer" and model.config.get("has_adapter"):
        logger.warning("A scorer's adapter learns to predict its text, and after many epochs may be able to recite it")
    return form


def public_config(saved: dict[str, Any]) -> dict[str, Any]:
    config = saved | _text_changes(saved)
    if "members" in config:
        config["members"] = list(map(public_config, config["members"]))
    # An interview's file is often named after its speaker. Of a local path, a card has only the last part.
    sources = (config.get("card") or {}).get("data", [])
    named = [source for source in sources if source.startswith("hf:") or "/" in source]
    if len(named) < len(sources):
        config["card"] = config["card"] | {"data": [*named, "Local files, not named here"]}
    return config


def _text_changes(saved: dict[str, Any]) -> dict[str, Any]:
    if saved["model_type"] not in CONFIG_MAPPING:
        raise InputError(f"this Warraq does not know a {saved['model_type']} model, so it cannot tell what is private")
    kind = CONFIG_MAPPING[saved["model_type"]]
    if not issubclass(kind, WarraqConfig):
        return {}
    changes = kind.from_dict(copy.deepcopy(saved)).public_changes()
    return {name: value for name, value in changes.items() if value != saved.get(name)}


def config_bytes(config: dict[str, Any]) -> bytes:
    return (json.dumps(config, indent=2, sort_keys=True) + "\n").encode()
