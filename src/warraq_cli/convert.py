"""`warraq convert`."""

from pathlib import Path
from typing import Annotated

from warraq_cli.options import Overwrite
from warraq_cli.outputs import check_model_folder
from warraq_cli.parsing import Argument, Option
from warraq_cli.terminal import say


def convert(
    checkpoint: Annotated[Path, Argument(exists=True, dir_okay=False, help="An encoder-only CATT .pt file.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the model.")],
    overwrite: Overwrite = False,
) -> None:
    """Turn the released CATT checkpoint into a diacritizer to use or to train.

    Example: warraq convert best_eo_mlm_ns_epoch_193.pt --output catt
    """
    check_model_folder(output, overwrite, "diacritization", [checkpoint])
    from warraq.diacritization.conversion import convert_catt

    convert_catt(checkpoint).save_pretrained(output)
    say(f"saved {output}")
