"""What the punctuators share. Each is a frozen pretrained model that the config names, and what was trained on it."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self, cast

import torch
from safetensors.torch import load_file, save_file
from transformers import MODEL_MAPPING, AutoConfig, AutoTokenizer
from transformers.modeling_outputs import TokenClassifierOutput

from warraq.hub.access import access_options
from warraq.hub.pretrained import WarraqModel, model_folder
from warraq.hub.quiet import without_load_report
from warraq.hub.revisions import pinned_revision
from warraq.punctuation.config import CASE_WEIGHT, LookaheadScorerConfig, PunctuatorConfig
from warraq_core.errors import InputError
from warraq_core.runtime.names import portable_name

_ADAPTER = "adapter"
_HEAD_FILE = "model.safetensors"

Batch = Mapping[str, torch.Tensor]


class Punctuator(WarraqModel):
    """`from_pretrained` loads any kind, and makes an untuned scorer of any stock causal language model."""

    task = "punctuation-restoration"
    accepts_loss_kwargs = False
    auto_backbone: ClassVar[Any]
    backbone: Any
    head: Any
    tokenizer: Any

    @classmethod
    def create(cls, config: PunctuatorConfig, **hub: Any) -> Self:
        """Loads the pretrained part that `config` names. Whatever sits on it is new."""
        name = config.language_model = portable_name(config.language_model)
        config.language_model_revision = pinned_revision(name, config.language_model_revision, **hub)
        hub |= {"revision": config.language_model_revision, "trust_remote_code": False}
        base = AutoConfig.from_pretrained(name, **hub)
        if config.language_model_layers:
            base.num_hidden_layers = min(base.num_hidden_layers, config.language_model_layers)
            if getattr(base, "layer_types", None):
                base.layer_types = base.layer_types[: base.num_hidden_layers]
        cls.adapt_base_config(base)
        with without_load_report():
            backbone = cls.auto_backbone.from_pretrained(
                name, config=base, dtype=torch.float32, attn_implementation="eager", weights_only=True, **hub
            )
        model = cls(config, base.hidden_size)  # type: ignore[call-arg]
        model.hub_options = access_options(hub)
        model.backbone = backbone.requires_grad_(False)
        model.tokenizer = AutoTokenizer.from_pretrained(name, **hub)
        return model.eval()

    @staticmethod
    def adapt_base_config(base: Any) -> None:
        base.is_decoder = True

    @classmethod
    def from_pretrained(cls, name: str | os.PathLike[str], *args: Any, **kwargs: Any) -> Any:  # type: ignore[override]
        access, revision, subfolder = access_options(kwargs), kwargs.get("revision"), kwargs.get("subfolder") or ""
        config = kwargs.get("config") or AutoConfig.from_pretrained(
            name, revision=revision, subfolder=subfolder, trust_remote_code=False, **access
        )
        is_saved = isinstance(config, PunctuatorConfig)
        if is_saved:
            config.update({key: value for key, value in kwargs.items() if key in PunctuatorConfig.__annotations__})
        elif not any("CausalLM" in kind or "LMHead" in kind for kind in config.architectures or ()):
            raise InputError(f"{name} is neither a Warraq punctuator nor a causal language model")
        elif subfolder:
            folder = model_folder(name, revision=revision, allow_patterns=f"{subfolder}/*", **access) / subfolder
            config = LookaheadScorerConfig(language_model=str(folder))
        else:
            config = LookaheadScorerConfig(language_model=str(name), language_model_revision=revision and str(revision))
        model = punctuator_class(config).create(config, **access)
        model.name_or_path = str(name)
        if is_saved:
            model.load_trained_parts(model_folder(name, revision=revision, **access) / subfolder)
        dtype = kwargs.get("dtype") or kwargs.get("torch_dtype") or "auto"
        return (
            model if dtype == "auto" else model.to(getattr(torch, dtype) if isinstance(dtype, str) else dtype)
        ).eval()

    def output(self, logits: torch.Tensor, **batch: Any) -> TokenClassifierOutput:
        """What `forward` returns: with `labels`, also their mean loss."""
        loss: Any = None
        if batch["labels"] is not None:
            loss = self.summed_loss(logits.float(), batch, CASE_WEIGHT) / self.count_targets(batch).clamp(min=1)
        return TokenClassifierOutput(loss=loss, logits=logits)

    def count_targets(self, batch: Batch) -> torch.Tensor:
        return (batch["word_ends"] > 0).sum()

    def summed_loss(self, logits: torch.Tensor, batch: Batch, case_weight: float) -> torch.Tensor:
        raise NotImplementedError

    def add_adapter(self, peft_config: Any) -> None:  # type: ignore[override]
        from peft import get_peft_model

        self.backbone = get_peft_model(self.backbone, peft_config)
        self.config.has_adapter = True

    def load_trained_parts(self, folder: Path) -> None:
        from peft import PeftConfig, set_peft_model_state_dict

        if self.config.has_adapter:
            if not hasattr(self.backbone, "peft_config"):
                adapter: Any = PeftConfig.from_pretrained(str(folder / _ADAPTER))
                adapter.inference_mode, adapter.base_model_name_or_path = False, None
                self.add_adapter(adapter)
            set_peft_model_state_dict(self.backbone, load_file(folder / _ADAPTER / "adapter_model.safetensors"))
        if self.config.is_tagger:
            weights = load_file(folder / _HEAD_FILE).items()
            self.head.load_state_dict({key.removeprefix("head."): each for key, each in weights if "lora_" not in key})

    def _save_weights(self, folder: Path, **kwargs: Any) -> None:
        self.config.architectures = [type(self).__name__]
        self.config.save_pretrained(folder)
        if self.config.has_adapter:
            with warnings.catch_warnings(action="ignore"):
                self.backbone.save_pretrained(str(folder / _ADAPTER), save_embedding_layers=False)
            (folder / _ADAPTER / "README.md").unlink(missing_ok=True)
        weights = self.head.state_dict() if self.config.is_tagger else {}
        if "state_dict" in kwargs:
            # The stock `Trainer` is saving. It resumes from this one file, by the whole model's names.
            weights = {
                key: each for key, each in self.state_dict().items() if key.startswith("head.") or "lora_" in key
            }
            self._keys_to_ignore_on_save = self.state_dict().keys() - weights.keys()
        if weights:
            save_file(weights, folder / _HEAD_FILE, metadata={"format": "pt"})

    def preprocessor(self) -> Any:
        return self.tokenizer

    @property
    def pretrained(self) -> Any:
        """The stock model, with any adapter's layers in place."""
        return self.backbone.get_base_model() if hasattr(self.backbone, "get_base_model") else self.backbone


def punctuator_class(config: PunctuatorConfig) -> type[Punctuator]:
    return cast(type[Punctuator], MODEL_MAPPING[type(config)])
