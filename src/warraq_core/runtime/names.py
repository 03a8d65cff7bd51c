"""A model's name, which is a folder or a Hub id."""

import os
import re
from pathlib import Path

from warraq_core.errors import InputError
from warraq_core.runtime.files import BUNDLED

STUB_MODULE = "modeling_warraq"
DEFAULT_RECOGNIZER = "openai/whisper-large-v3-turbo"
DEFAULT_PUNCTUATOR, DEFAULT_DIACRITIZER = str(BUNDLED / "punctuator"), str(BUNDLED / "diacritizer")
LARGE_DIACRITIZER = str(BUNDLED / "large-diacritizer")
BUNDLED_DIACRITIZERS = {"compact": DEFAULT_DIACRITIZER, "large": LARGE_DIACRITIZER}


def diacritizer_name(name: str | os.PathLike[str]) -> str:
    """A bundled model goes by a short name, unless the user has saved a model under it."""
    return str(name) if Path(name, "config.json").is_file() else BUNDLED_DIACRITIZERS.get(str(name), str(name))


def is_local(name: str) -> bool:
    return Path(name).is_absolute() or Path(name).exists()


def existing(name: str | os.PathLike[str]) -> str:
    """The name, if it is a model's folder or could be a Hub id."""
    path = Path(name)
    if path.exists() and not (path / "config.json").is_file():
        raise InputError(f"{name} is not a saved model: it has no config.json")
    if not path.exists() and not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", str(name), re.ASCII):
        raise InputError(f"{name}: no such model folder")
    return str(name)


def portable_name(name: str | os.PathLike[str]) -> str:
    """A Hub id as it is, or a folder's name that holds wherever the program is run from."""
    return str(Path(name).resolve()) if Path(name).exists() else str(name)
