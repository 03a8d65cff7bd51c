"""`warraq push`."""

from pathlib import Path
from typing import Annotated

from warraq_cli.options import Public, WithRareText
from warraq_cli.parsing import Argument, Option
from warraq_cli.terminal import emit


def push(
    folder: Annotated[Path, Argument(exists=True, file_okay=False, help="A saved model.")],
    repository: Annotated[str, Argument(help="Such as my-name/my-model.")],
    public: Public = False,
    with_rare_text: WithRareText = False,
    revision: Annotated[str | None, Option(help="The branch to push to.")] = None,
) -> None:
    """Upload a model to the Hugging Face Hub, without the checkpoints or data that lie beside it.

    Example: warraq push my-model my-name/wolof-recognizer
    """
    from warraq_core.runtime.model_files import check_pushable

    check_pushable(folder)
    from warraq.hub.push import push_folder

    commit = push_folder(folder, repository, private=not public, with_rare_text=with_rare_text, revision=revision)
    emit([f"{commit}\n"])
