"""What every Warraq config and model shares: a format version, and a folder that loads anywhere."""

import os
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import nn
from transformers import PreTrainedConfig, PreTrainedModel, initialization

from warraq.hub.access import access_options
from warraq.hub.quiet import without_bars
from warraq_core.errors import InputError
from warraq_core.runtime.names import STUB_MODULE

FORMAT_VERSION = 1


class InstalledClass:
    """For classes that the remote-code stub imports from the installed package."""

    @classmethod
    def register_for_auto_class(cls, *args: Any, **kwargs: Any) -> None:
        # Transformers calls this after loading remote code, and would then copy our sources into every save.
        return


class WarraqConfig(InstalledClass, PreTrainedConfig):
    """
    Args:
        format_version: The layout of the saved folder.
        card: What the model card says: `language`, `license`, `base_model`, `data`, `settings` and `results`.
    """

    format_version: int = FORMAT_VERSION
    card: dict[str, Any] | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        if self.format_version > FORMAT_VERSION:
            raise InputError(f"this model is saved in format {self.format_version}, which needs a newer Warraq")

    def public_changes(self) -> dict[str, Any]:
        """The fields that a public repository gets instead: they keep no text that few transcripts hold."""
        return {}

    def save_pretrained(self, save_directory: str | os.PathLike[str], push_to_hub: bool = False, **kwargs: Any) -> None:
        if push_to_hub:
            raise InputError("save the config, then call its push_to_hub(repo_id)")
        super().save_pretrained(save_directory, **kwargs)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> Any:
        from warraq.hub.push import push_config

        return push_config(self, repo_id, **kwargs)


class WarraqModel(InstalledClass, PreTrainedModel):
    config: Any
    task: ClassVar[str]
    auto_classes: ClassVar[tuple[str, ...]] = ("AutoModel",)

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.hub_options: dict[str, Any] = {}
        """How the pretrained parts that the config names are fetched. It may hold a token, and is never saved."""

    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Any:
        with without_bars():  # these weights load in an instant
            loaded: Any = super().from_pretrained(*args, **kwargs)
        for part in (loaded[0] if kwargs.get("output_loading_info") else loaded).modules():
            if isinstance(part, WarraqModel):
                part.hub_options = access_options(kwargs)
        return loaded

    def preprocessor(self) -> Any:
        """The processor or tokenizer that is saved beside the model, if it has one of its own."""
        return None

    def save_pretrained(  # type: ignore[override]
        self, save_directory: str | os.PathLike[str], is_main_process: bool = True, **kwargs: Any
    ) -> None:
        from warraq.hub.cards import write_card
        from warraq.hub.saving import staged_model

        if not is_main_process:
            return
        if kwargs.pop("push_to_hub", False):
            raise InputError("save the model, then call its push_to_hub(repo_id)")
        preprocessor = self.preprocessor()
        classes: dict[str, type] = {"AutoConfig": type(self.config), **dict.fromkeys(self.auto_classes, type(self))}
        if isinstance(preprocessor, InstalledClass):
            classes["AutoProcessor"] = type(preprocessor)
        self.config.auto_map = {auto: f"{STUB_MODULE}.{target.__name__}" for auto, target in classes.items()}
        with staged_model(Path(save_directory)) as folder:
            self._save_weights(folder, **kwargs)
            if isinstance(preprocessor, InstalledClass):
                preprocessor.auto_map = {"AutoProcessor": self.config.auto_map["AutoProcessor"]}  # type: ignore[attr-defined]
            if preprocessor is not None:
                preprocessor.save_pretrained(folder)
            _write_stub(folder, sorted({target.__name__ for target in classes.values()}))
            write_card(folder, self.task, self.config.card)

    def _save_weights(self, folder: Path, **kwargs: Any) -> None:
        with without_bars():
            super().save_pretrained(folder, **kwargs)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        # Torch's own scales suit these small layers; the 0.02 of large transformers starts them far too quiet.
        if isinstance(module, nn.Linear | nn.Conv1d | nn.LSTM):
            fan_in: Any = module.hidden_size if isinstance(module, nn.LSTM) else module.weight[0].numel()
            for parameter in module.parameters(recurse=False):
                initialization.uniform_(parameter, -(fan_in**-0.5), fan_in**-0.5)
        else:
            super()._init_weights(module)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> Any:
        from warraq.hub.push import push_saved

        return push_saved(self.save_pretrained, repo_id, **kwargs)


def model_folder(name: str | os.PathLike[str], **hub: Any) -> Path:
    """The folder itself, or a local copy of a Warraq model on the Hub."""
    from huggingface_hub import snapshot_download

    return Path(name) if Path(name).is_dir() else Path(snapshot_download(str(name), **hub))


def _write_stub(folder: Path, names: list[str]) -> None:
    # Without the `try`, transformers would tell users to `pip install` a name that is not ours on PyPI.
    stub = (
        "try:\n"
        f"    from warraq import {', '.join(names)}\n"
        "except ModuleNotFoundError as error:\n"
        '    raise ImportError("This model needs Warraq: install it from its git URL, not from PyPI.") from error\n'
    )
    (folder / f"{STUB_MODULE}.py").write_text(stub, encoding="utf-8")
