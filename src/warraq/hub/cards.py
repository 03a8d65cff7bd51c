"""The model card that is saved with every model."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from warraq_core.errors import InputError
from warraq_core.languages.codes import language_tag
from warraq_core.runtime.model_files import CARD, SavedModel, digest
from warraq_core.runtime.names import is_local

_TEMPLATE = Path(__file__).parent / "templates" / "card.md"
_TASKS: dict[str | None, str] = {
    "recognition": "transcription",
    "punctuation": "punctuation-restoration",
    "diacritization": "diacritization",
}
_HUB_TASKS = {"transcription": "automatic-speech-recognition"}


def write_card(folder: Path, task: str, facts: dict[str, Any] | None) -> None:
    (folder / CARD).write_bytes(_card(task, facts))


def card_of(model: SavedModel, limits: Sequence[str] = ()) -> bytes:
    """The card that Warraq writes for a saved model, with any further limits."""
    facts = model.config.get("card") or {}
    return _card(_TASKS[model.stage], facts | {"limits": [*facts.get("limits", []), *limits]})


def has_users_words(model: SavedModel) -> bool:
    """Whether README.md is the user's own, or a card that the user has edited."""
    if not model.has(CARD):
        return False
    if CARD not in model.written_by_warraq:
        return True
    if model.listing:
        return digest(model.read(CARD)) != model.listing.get("card_sha256")
    # A saved config has its keys sorted, so the same card may come out in another order.
    return _words(model.read(CARD)) != _words(card_of(model))


def _words(card: bytes) -> list[bytes]:
    return sorted(card.split())


def _card(task: str, facts: dict[str, Any] | None) -> bytes:
    """`facts` is a config's `card`; its `results` map a data set's name to its figures."""
    facts = facts or {}
    hub_task = _HUB_TASKS.get(task, "token-classification")
    name = facts.get("name", f"warraq-{task}")
    results = [
        EvalResult(
            task_type=hub_task,
            dataset_type=source,
            dataset_name=source,
            metric_type=metric,
            metric_value=round(value, 2),
        )
        for source, figures in facts.get("results", {}).items()
        for metric, value in figures.items()
    ]
    base_model = facts.get("base_model")
    data = ModelCardData(
        **_language_fields(facts.get("language")),
        license=facts.get("license", "unknown"),
        base_model=None if not base_model or is_local(base_model) else base_model,
        library_name="transformers",
        pipeline_tag=hub_task,
        tags=["warraq", task],
        model_name=name,
        eval_results=results or None,
    )
    card = ModelCard.from_template(
        data, str(_TEMPLATE), name=name, task=task, facts=facts, results=results, text=_as_text
    )
    return str(card).encode()


def _language_fields(given: str | list[str] | None) -> dict[str, Any]:
    """The Hub refuses a `language` that is not a bare ISO 639 code, and has another field for `sv-SE` and the like."""
    tags = dict.fromkeys(map(_tag, [given] if isinstance(given, str) else given or ()))
    codes = dict.fromkeys(tag.partition("-")[0] for tag in tags)
    bare = [code for code in codes if re.fullmatch("[a-z]{2,3}|multilingual", code)]
    return {"language": bare or None, "language_bcp47": [tag for tag in tags if "-" in tag] or None}


def _tag(language: str) -> str:
    try:
        return language_tag(language)
    except InputError:
        return language  # a name, which must not cost a trained model its saving


def _as_text(value: Any) -> str:
    """Escapes what Markdown would act on, since names of files and settings come from users."""
    return re.sub(r"([\\`*\[\]<>|&])", r"\\\1", " ".join(str(value).split()))
