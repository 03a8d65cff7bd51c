"""Uploads a saved model in the place of an earlier one, and nothing that lies beside it."""

import json
import logging
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from transformers import PreTrainedConfig

from warraq.hub.cards import card_of, has_users_words
from warraq.hub.public import PublicForm, config_bytes, public_config, public_form
from warraq.hub.repository import Repository
from warraq_core.runtime.model_files import CARD, CONFIG, CURVES, LIST, SavedModel, check_pushable, digest, list_of

logger = logging.getLogger(__name__)


def push_saved(save: Callable[[str], Any], repo_id: str, **options: Any) -> Any:
    """Pushes what `save` writes into an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        save(folder)
        return push_folder(Path(folder), repo_id, **options)


def push_folder(folder: Path, repo_id: str, **options: Any) -> Any:
    """`options` are those of `Repository`."""
    check_pushable(folder)
    model = SavedModel.in_folder(folder)
    repository = Repository(repo_id, **options)
    form = public_form(folder) if repository.hides_rare_text else PublicForm({}, [])
    chosen: dict[str, Path | bytes | None] = {name: folder / name for name in model.files - {CURVES, LIST}}
    files = {name: content for name, content in (chosen | form.files).items() if content is not None}
    with tempfile.TemporaryDirectory() as downloads:
        earlier = repository.model(Path(downloads))
        card = _generated_card(model, form)
        if card and has_users_words(earlier):
            logger.warning("The README.md of %s is not as Warraq wrote it, so it is kept", repository.name)
            card = None
            files.pop(CARD, None)
        elif card:
            files[CARD] = card
        kept = earlier.outliving(model) | (earlier.written_by_warraq & {CARD})
        files[LIST] = list_of({*files, *kept}, digest(card) if card else None)
        stale = earlier.written_by_warraq - kept - files.keys()
    return repository.commit(files, stale)


def push_config(config: PreTrainedConfig, repo_id: str, **options: Any) -> Any:
    repository, fields = Repository(repo_id, **options), json.loads(config.to_json_string())
    return repository.commit({CONFIG: config_bytes(public_config(fields) if repository.hides_rare_text else fields)})


def _generated_card(model: SavedModel, form: PublicForm) -> bytes | None:
    """None where the card to send is the folder's: one that the user has edited, or another library's."""
    if model.stage is None or (CARD in model.files and has_users_words(model)):
        return None
    if model.has(CARD) and CARD not in model.files:
        logger.warning("README.md is not the model's card, so it stays here, and a card is sent in its place")
    published = SavedModel(model.has, lambda name: form.files.get(name) or model.read(name))
    return card_of(published, [f"{limit}. The results are of the whole model." for limit in form.limits])
