"""A model repository on the Hub: who can see it, and what it holds."""

import logging
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.errors import RepositoryNotFoundError

from warraq_core.errors import InputError
from warraq_core.runtime.model_files import SavedModel

logger = logging.getLogger(__name__)


class Repository:
    """It is made if it is not there, and so is the branch. Who can see an existing one is never changed.

    A public one gets no text that few transcripts hold, unless `with_rare_text` says that it may.
    `commit` takes `commit_message`, `revision`, `create_pr` and the like.
    """

    def __init__(
        self,
        repo_id: str,
        private: bool | None = None,
        token: str | bool | None = None,
        with_rare_text: bool = False,
        **commit: Any,
    ) -> None:
        self.api, self.revision = HfApi(token=token), commit.get("revision")
        self.options: dict[str, Any] = commit | {"commit_message": commit.get("commit_message") or "Upload the model"}
        self.name = self.api.create_repo(repo_id, private=private, exist_ok=True).repo_id
        is_private = self.api.model_info(self.name).private
        _refuse_public(self.name, is_private, private)
        if is_private and private is False:
            logger.warning("%s was private already, and stays so; its settings on the Hub can change that", self.name)
        self.hides_rare_text = (private is False or not is_private) and not with_rare_text
        if self.revision and not commit.get("create_pr") and not self.revision.startswith("refs/"):
            self.api.create_branch(self.name, branch=self.revision, exist_ok=True)

    def commit(self, files: Mapping[str, Path | bytes], stale: Iterable[str] = ()) -> Any:
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationAdd(name, content) for name, content in sorted(files.items())),
            *(CommitOperationDelete(name, is_folder=False) for name in sorted(stale)),
        ]
        return self.api.create_commit(self.name, operations, **self.options)

    def model(self, downloads: Path) -> SavedModel:
        info = self.api.model_info(self.name, revision=self.revision)

        @cache
        def read(name: str) -> bytes:
            return Path(self.api.hf_hub_download(self.name, name, revision=info.sha, cache_dir=downloads)).read_bytes()

        return SavedModel({file.rfilename for file in info.siblings or ()}.__contains__, read)


def check_destination(repo_id: str, private: bool) -> None:
    """Refuses now what a push would refuse after hours of training. Makes nothing."""
    api = HfApi()
    name = repo_id if "/" in repo_id else api.get_full_repo_name(repo_id)
    try:
        _refuse_public(name, api.model_info(name).private, private)
    except RepositoryNotFoundError:
        return


def _refuse_public(name: str, is_private: bool | None, wanted_private: bool | None) -> None:
    if wanted_private and is_private is False:
        raise InputError(f"{name} exists and is public; pass --public (private=False) to publish there")
