"""A model repository on the Hub: who can see it, and what it holds."""

import logging
from functools import cache
from pathlib import Path

from huggingface_hub import HfApi
from huggingface_hub.errors import RepositoryNotFoundError

from warraq_core.errors import InputError
from warraq_core.runtime.model_files import SavedModel

logger = logging.getLogger(__name__)


class Repository:
    """It is made if it is not there, and so is the branch. Who can see an existing one is never changed."""

    def __init__(
        self, repo_id: str, private: bool | None, token: str | bool | None, revision: str | None, create_pr: bool
    ) -> None:
        self.api, self.revision = HfApi(token=token), revision
        self.name = self.api.create_repo(repo_id, private=private, exist_ok=True).repo_id
        is_private = self.api.model_info(self.name).private
        _refuse_public(self.name, is_private, private)
        if is_private and private is False:
            logger.warning("%s was private already, and stays so; its settings on the Hub can change that", self.name)
        self.for_public = private is False or not is_private
        if revision and not create_pr and not revision.startswith("refs/"):
            self.api.create_branch(self.name, branch=revision, exist_ok=True)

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
