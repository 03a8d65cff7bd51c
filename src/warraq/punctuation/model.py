"""The two punctuators. Each is a frozen pretrained model that is named in the config, and what was trained on it."""

import os
import warnings
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from safetensors.torch import load_file, save_file
from torch import nn
from torch.nn import functional
from transformers import MODEL_MAPPING, AutoConfig, AutoModel, AutoModelForCausalLM, AutoTokenizer

from warraq.hub.pretrained import WarraqModel, model_folder
from warraq.hub.quiet import without_load_report
from warraq.hub.revisions import pinned_revision
from warraq.punctuation.config import LookaheadScorerConfig, PunctuationTaggerConfig, PunctuatorConfig
from warraq.punctuation.steps import run_backbone
from warraq_core.errors import InputError
from warraq_core.languages.marks import Case
from warraq_core.runtime.names import portable_name

_ADAPTER = "adapter"
_HEAD_FILE = "model.safetensors"


class Punctuator(WarraqModel):
    """`from_pretrained` loads either kind, and makes an untuned scorer of any stock causal language model."""

    task = "punctuation-restoration"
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
                name, config=base, dtype=torch.float32, attn_implementation="eager", use_safetensors=True, **hub
            )
        model = cls(config, base.hidden_size)
        model.backbone = backbone.requires_grad_(False)
        model.tokenizer = AutoTokenizer.from_pretrained(name, **hub)
        return model.eval()

    @staticmethod
    def adapt_base_config(base: Any) -> None:
        base.is_decoder = True

    @classmethod
    def from_pretrained(cls, name: str | os.PathLike[str], *args: Any, **kwargs: Any) -> Any:  # type: ignore[override]
        access = {key: kwargs[key] for key in ("token", "cache_dir", "local_files_only") if key in kwargs}
        revision = kwargs.get("revision")
        config = kwargs.get("config") or AutoConfig.from_pretrained(
            name, revision=revision, trust_remote_code=False, **access
        )
        if not isinstance(config, PunctuatorConfig):
            if not any("CausalLM" in kind or "LMHead" in kind for kind in config.architectures or ()):
                raise InputError(f"{name} is neither a Warraq punctuator nor a causal language model")
            revision = None if revision is None else str(revision)
            config = LookaheadScorerConfig(language_model=str(name), language_model_revision=revision)
            scorer = LookaheadScorer.create(config, **access)
            scorer.name_or_path = str(name)
            return scorer
        config.update({key: value for key, value in kwargs.items() if key in PunctuatorConfig.__annotations__})
        kind: Any = MODEL_MAPPING[type(config)]
        model = kind.create(config, **access)
        model.name_or_path = str(name)
        model.load_trained_parts(model_folder(name, revision=revision, **access))
        return model.eval()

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
            self.head.load_state_dict(load_file(folder / _HEAD_FILE))

    def _save_weights(self, folder: Path, **kwargs: Any) -> None:
        self.config.architectures = [type(self).__name__]
        self.config.save_pretrained(folder)
        if self.config.has_adapter:
            with warnings.catch_warnings(action="ignore"):
                self.backbone.save_pretrained(str(folder / _ADAPTER), save_embedding_layers=False)
            (folder / _ADAPTER / "README.md").unlink(missing_ok=True)
        if self.config.is_tagger:
            save_file(self.head.state_dict(), folder / _HEAD_FILE, metadata={"format": "pt"})

    def preprocessor(self) -> Any:
        return self.tokenizer

    @property
    def pretrained(self) -> Any:
        """The stock model, with any adapter's layers in place."""
        return self.backbone.get_base_model() if hasattr(self.backbone, "get_base_model") else self.backbone


def _causal_states(backbone: nn.Module, input_ids: torch.Tensor) -> torch.Tensor:
    positions = torch.arange(input_ids.shape[1], device=input_ids.device)
    mask = (positions[None] > positions[:, None]) * -1e9
    return run_backbone(backbone, input_ids, positions.expand_as(input_ids), mask[None, None])


class TokenScores(nn.Module):
    """The log-probabilities of a few tokens after each state, so that no whole vocabulary leaves the engine."""

    def __init__(self, vocabulary: nn.Module) -> None:
        super().__init__()
        self.vocabulary = vocabulary

    def forward(self, states: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        return self.vocabulary(states).float().log_softmax(-1).gather(1, targets)


class LookaheadScorer(Punctuator):
    """A causal language model that scores each possible mark by the words that follow it, and never generates."""

    config_class = LookaheadScorerConfig
    auto_backbone = AutoModelForCausalLM

    def __init__(self, config: LookaheadScorerConfig, hidden_size: int = 0) -> None:
        super().__init__(config)
        self.post_init()

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        """The logits of each next token. Rows are padded at the end."""
        return self.pretrained.get_output_embeddings()(_causal_states(self.pretrained.base_model, input_ids))


class TaggerHead(nn.Module):
    """Reads a word's mark and case from its own state and those of the next few words, for every lookahead at once."""

    def __init__(self, config: PunctuationTaggerConfig, hidden_size: int) -> None:
        super().__init__()
        self.offsets = config.max_lookahead + 1
        self.project = nn.Sequential(nn.LayerNorm(hidden_size), nn.Linear(hidden_size, self.offsets * config.head_size))
        self.norm = nn.LayerNorm(config.head_size)
        self.classifiers = nn.ModuleList(
            nn.Linear(config.head_size, 1 + len(config.marks) + len(Case)) for _ in range(self.offsets)
        )

    def forward(self, projected: torch.Tensor) -> torch.Tensor:
        """From `project`'s output for a run of words to logits of shape (..., words, lookaheads, marks and cases)."""
        parts = functional.pad(projected, (0, 0, 0, self.offsets)).unflatten(-1, (self.offsets, -1))
        words, evidence, logits = projected.shape[-2], 0, []
        for offset, classifier in enumerate(self.classifiers):
            evidence = evidence + parts[..., offset : offset + words, offset, :]
            logits.append(classifier(functional.gelu(self.norm(evidence))))
        return torch.stack(logits, dim=-2)


class PunctuationTagger(Punctuator):
    """A causal model that reads each word once, and labels it a fixed few words later."""

    config_class = PunctuationTaggerConfig
    auto_backbone = AutoModel

    def __init__(self, config: PunctuationTaggerConfig, hidden_size: int) -> None:
        super().__init__(config)
        self.head = TaggerHead(config, hidden_size)
        self.post_init()

    def forward(self, input_ids: torch.Tensor, word_ends: torch.Tensor) -> torch.Tensor:
        """`word_ends` is the place of each word's last token. See `TaggerHead` for the logits."""
        states = _causal_states(self.pretrained, input_ids)
        rows = torch.arange(len(states), device=states.device)[:, None]
        return self.head(self.head.project(states[rows, word_ends]))
