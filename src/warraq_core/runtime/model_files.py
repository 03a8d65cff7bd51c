"""Which files are a model's: one exact list governs saving, replacing and pushing."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, Self

from warraq_core.errors import InputError
from warraq_core.runtime.names import STUB_MODULE

LIST, CONFIG, CARD, CURVES = "warraq_files.json", "config.json", "README.md", "training_curves.png"
NGRAM, STAGES = "language_model.safetensors", "stages.json"
_WEIGHTS, _INDEX, _STUB, _TOKENIZER = (
    "model.safetensors",
    "model.safetensors.index.json",
    f"{STUB_MODULE}.py",
    "tokenizer_config.json",
)
_ADAPTER = ("adapter/adapter_config.json", "adapter/adapter_model.safetensors")
_CTC_PROCESSOR = (_TOKENIZER, "vocab.json", "added_tokens.json", "preprocessor_config.json", "processor_config.json")
_WHISPER_PARTS = (_TOKENIZER, "tokenizer.json", "preprocessor_config.json", "generation_config.json")
_STOCK_PARTS = (*_CTC_PROCESSOR, *_WHISPER_PARTS, "merges.txt", "normalizer.json", "special_tokens_map.json")
_NAMED_PARTS = ("speech_model", "language_model", "encoder_model", "punctuator", "diacritizer")
STAGE_FILES = {
    "diacritization": (CONFIG, _STUB, _WEIGHTS, "processor_config.json"),
    "punctuation": (CONFIG, _STUB, _WEIGHTS, _TOKENIZER, "tokenizer.json", "chat_template.jinja", *_ADAPTER),
    "recognition": (CONFIG, _STUB, _WEIGHTS, *_CTC_PROCESSOR, NGRAM, STAGES),
}
"""What a model of each stage writes or reads in its folder."""


class SavedModel:
    """What a folder, or a repository on the Hub, holds of a model. Names are relative, with forward slashes."""

    def __init__(self, has: Callable[[str], bool], read: Callable[[str], bytes]) -> None:
        self.has, self.read = has, read

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        return cls(lambda name: (folder / name).is_file(), lambda name: (folder / name).read_bytes())

    def json(self, name: str) -> dict[str, Any]:
        """Empty unless the file holds an object, since it may be anyone's."""
        try:
            content = json.loads(self.read(name)) if self.has(name) else {}
        except ValueError:
            return {}
        return content if isinstance(content, dict) else {}

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.json(CONFIG)

    @cached_property
    def listing(self) -> dict[str, Any]:
        return self.json(LIST)

    @property
    def stage(self) -> str | None:
        """None for a model that Warraq did not save."""
        if "format_version" not in self.config or "model_type" not in self.config:
            return None
        if "language_model" in self.config:
            return "punctuation"
        return "diacritization" if self.config.keys() & {"speech_model", "members"} else "recognition"

    @cached_property
    def files(self) -> set[str]:
        """The model's files that are there, whoever saved it."""
        names = {LIST, *self.listing["files"]} if "files" in self.listing else self._unlisted_files()
        if self.stage == "recognition" and _TOKENIZER not in names:
            names |= {*_CTC_PROCESSOR}  # the processor was saved by its own method, which keeps no list
        if not self.has(_WEIGHTS) and (_WEIGHTS in names or _INDEX in names):
            names |= {_INDEX, *self.json(_INDEX).get("weight_map", {}).values()}
        return {name for name in names if _stays_inside(name) and self.has(name)}

    @property
    def written_by_warraq(self) -> set[str]:
        return self.files if self.stage or "files" in self.listing else set()

    def _unlisted_files(self) -> set[str]:
        """A folder without a list holds what its kind of model is loaded from."""
        if self.stage is None:
            names = {CONFIG, _WEIGHTS, NGRAM, STAGES, *_STOCK_PARTS}
        elif self.config["model_type"] == "whisper":
            names = {CONFIG, _WEIGHTS, STAGES, *_WHISPER_PARTS}
        else:
            names = {CURVES, *STAGE_FILES[self.stage]}
        if not self.config.get("has_adapter"):
            names -= {*_ADAPTER}
        if self.config.get("model_type") == "warraq_lookahead_scorer":
            names -= {_WEIGHTS}
        is_card = self.has(CARD) and self.read(CARD).removeprefix(b"\xef\xbb\xbf").startswith(b"---")
        return names | ({CARD} if is_card else set())

    def outliving(self, new: "SavedModel") -> set[str]:
        """The files that stay when `new` takes this model's place. A bare recogniser comes without its processor."""
        kept = {CURVES} if self.stage == new.stage else set()
        if self.stage == new.stage == "recognition" and _TOKENIZER not in new.files:
            same_alphabet = self.config.get("vocab_size") == new.config.get("vocab_size")
            kept |= {*_CTC_PROCESSOR, *((NGRAM, STAGES) if same_alphabet else ())}
        return kept & self.written_by_warraq


def list_of(names: Iterable[str], card_digest: str | None) -> bytes:
    """The list's own content. The digest is of the card as Warraq wrote it, and so tells an edited one."""
    return (json.dumps({"card_sha256": card_digest, "files": sorted({*names} - {LIST})}, indent=2) + "\n").encode()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def refuse_others_files(folder: Path, names: Collection[str]) -> None:
    """Raises if writing `names` would replace anything that Warraq did not write."""
    own = SavedModel.in_folder(folder).written_by_warraq
    for name in sorted(names):
        path, parents = folder / name, [folder / parent for parent in PurePosixPath(name).parents[:-1]]
        blocked = [parent for parent in parents if parent.is_symlink() or parent.is_file()]
        blocked += [path] if name not in own and (path.exists() or path.is_symlink()) else []
        if blocked:
            raise InputError(
                f"the model needs the place of {blocked[0]}, which Warraq did not write; move it, or save elsewhere"
            )


def check_pushable(folder: Path) -> None:
    model = SavedModel.in_folder(folder)
    if not model.config:
        raise InputError(f"{folder} is not a saved model: it has no config.json")
    for config in (model.config, *model.config.get("members", []), model.json(STAGES) if STAGES in model.files else {}):
        for key in _NAMED_PARTS:
            if isinstance(name := config.get(key), str) and Path(name).is_absolute():
                raise InputError(f"the model's {key} is the local folder {name}: push that, and name it by its id")


def _stays_inside(name: str) -> bool:
    """A list may come from a stranger's model."""
    return not name.startswith("/") and ".." not in name.split("/") and not {"\\", ":"} & {*name}
