"""Makes a trained model the package's default, with its card from hub_cards/.

Usage: python scripts/bundle.py diacritizer|large-diacritizer|punctuator MODEL [LISTENER]
A diacritizer gets the acoustic head of LISTENER, which does not depend on the text encoder.
"""

import shutil
import sys
from pathlib import Path

from huggingface_hub import ModelCard
from transformers import AutoModel

from warraq import CattWhisperForDiacritization
from warraq_core.runtime.files import BUNDLED

MOST_BYTES = 80e6


def with_acoustic_head(reader: CattWhisperForDiacritization, name: str) -> CattWhisperForDiacritization:
    listener = AutoModel.from_pretrained(name)
    listener.config.text_config = reader.config.text_config
    listener.text_encoder, listener.classifier = reader.text_encoder, reader.classifier
    return listener


def main(name: str, source: str, listener: str | None = None) -> None:
    model, folder = AutoModel.from_pretrained(source), BUNDLED / name
    model = with_acoustic_head(model, listener) if listener else model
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
    if (size := sum(path.stat().st_size for path in BUNDLED.rglob("*"))) > MOST_BYTES:
        sys.exit(f"{BUNDLED} has {size / 1e6:.1f} MB, which is too much to bundle")


if __name__ == "__main__":
    main(*sys.argv[1:])
