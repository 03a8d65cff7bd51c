"""Uploads a saved model, and nothing that lies beside it."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi

from warraq_core.errors import InputError
from warraq_core.runtime.names import STUB_MODULE

# A trained folder may also hold checkpoints, a study, or the user's own files.
MODEL_FILES = (
    "README.md",
    "config.json",
    "generation_config.json",
    "*processor_config.json",
    "tokenizer*.json",
    "vocab.json",
    "added_tokens.json",
    "special_tokens_map.json",
    "normalizer.json",
    "merges.txt",
    "model*.safetensors",
    "model.safetensors.index.json",
    f"{STUB_MODULE}.py",
    "language_model.safetensors",
    "stages.json",
    "adapter/adapter_config.json",
    "adapter/adapter_model.safetensors",
)


def push_saved(save: Callable[[str], Any], repo_id: str, **options: Any) -> Any:
    """Pushes what `save` writes into an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        save(folder)
        return push_folder(Path(folder), repo_id, **options)


def push_folder(
    folder: Path, repo_id: str, private: bool | None = None, token: str | bool | None = None, **commit: Any
) -> Any:
    """`commit` takes `commit_message`, `revision`, `create_pr` and the like."""
    if not (folder / "config.json").is_file():
        raise InputError(f"{folder} is not a saved model: it has no config.json")
    for name in ("config.json", "stages.json"):
        if (folder / name).is_file():
            _refuse_local_parts(json.loads((folder / name).read_bytes()))
    api = HfApi(token=token)
    repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
    if commit.get("revision") and not commit.get("create_pr"):
        api.create_branch(repo_id, branch=commit["revision"], exist_ok=True)
    return api.upload_folder(repo_id=repo_id, folder_path=folder, allow_patterns=list(MODEL_FILES), **commit)


def _refuse_local_parts(config: dict[str, Any]) -> None:
    for key in ("speech_model", "language_model", "encoder_model", "punctuator", "diacritizer"):
        if isinstance(config.get(key), str) and Path(config[key]).is_absolute():
            raise InputError(f"the model's {key} is the local folder {config[key]}: push that, and name it by its id")
    for member in config.get("members", []):
        _refuse_local_parts(member)
