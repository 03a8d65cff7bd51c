"""Uploads a saved model in the place of an earlier one, and nothing that lies beside it."""

import json
import logging
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete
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


def push_folder(
    folder: Path,
    repo_id: str,
    private: bool | None = None,
    token: str | bool | None = None,
    with_rare_text: bool = False,
    **commit: Any,
) -> Any:
    """`commit` takes `commit_message`, `revision`, `create_pr` and the like.

    A public repository gets no text that few transcripts hold, unless `with_rare_text` says that it may.
    """
    check_pushable(folder)
    model = SavedModel.in_folder(folder)
    repository = Repository(repo_id, private, token, commit.get("revision"), commit.get("create_pr", False))
    form = public_form(folder) if repository.for_public and not with_rare_text else PublicForm({}, [])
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
    return _commit(repository, files, stale, **commit)


def push_config(
    config: PreTrainedConfig,
    repo_id: str,
    private: bool | None = None,
    token: str | bool | None = None,
    with_rare_text: bool = False,
    **commit: Any,
) -> Any:
    repository = Repository(repo_id, private, token, commit.get("revision"), commit.get("create_pr", False))
    fields = json.loads(config.to_json_string())
    fields = public_config(fields) if repository.for_public and not with_rare_text else fields
    return _commit(repository, {CONFIG: config_bytes(fields)}, set(), **commit)


def _generated_card(model: SavedModel, form: PublicForm) -> bytes | None:
    """None where the card to send is the folder's: one that the user has edited, or another library's."""
    if model.stage is None or (CARD in model.files and has_users_words(model)):
        return None
    if model.has(CARD) and CARD not in model.files:
        logger.warning("README.md is not the model's card, so it stays here, and a card is sent in its place")
    published = SavedModel(model.has, lambda name: form.files.get(name) or model.read(name))
    return card_of(published, [f"{limit}. The results are of the whole model." for limit in form.limits])


def _commit(
    repository: Repository,
    files: dict[str, Path | bytes],
    stale: set[str],
    commit_message: str | None = None,
    **commit: Any,
) -> Any:
    operations: list[CommitOperationAdd | CommitOperationDelete] = [
        *(CommitOperationAdd(name, content) for name, content in sorted(files.items())),
        *(CommitOperationDelete(name, is_folder=False) for name in sorted(stale)),
    ]
    message = commit_message or "Upload the model"
    return repository.api.create_commit(repository.name, operations, commit_message=message, **commit)
