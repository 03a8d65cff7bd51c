"""Makes a trained model the package's default, with its card from hub_cards/.

Usage: python scripts/bundle.py diacritizer|punctuator MODEL
"""

import shutil
import sys
from pathlib import Path

from huggingface_hub import ModelCard
from transformers import AutoModel

import warraq  # noqa: F401  (it registers the models)
from warraq_core.runtime.files import BUNDLED

MOST_BYTES = 20e6


def main(name: str, source: str) -> None:
    model, folder = AutoModel.from_pretrained(source), BUNDLED / name
    card = Path(__file__).parents[1] / "hub_cards" / f"{name}.md"
    facts = ModelCard.load(card).data
    model.config.card = {
        "name": f"warraq-{name}",
        "language": facts.language,
        "license": facts.license,
        "base_model": facts.base_model,
        "data": [f"The sources of Warraq's bundled {name}, under the terms listed in its hub_cards/{name}.md"],
    }
    shutil.rmtree(folder, ignore_errors=True)
    model.half().save_pretrained(folder)
    model.config.dtype = "float32"  # stored in half precision, and loaded in one that can be trained
    model.config.save_pretrained(folder)
    shutil.copyfile(card, folder / "README.md")
    if (size := sum(path.stat().st_size for path in folder.rglob("*"))) > MOST_BYTES:
        sys.exit(f"{folder} has {size / 1e6:.1f} MB, which is too much to bundle")


if __name__ == "__main__":
    main(*sys.argv[1:])
