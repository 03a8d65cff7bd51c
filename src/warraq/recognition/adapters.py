"""The languages of a checkpoint that has an adapter and a vocabulary for each, as MMS has."""

import copy
from typing import TYPE_CHECKING

from warraq.hub.access import access_options
from warraq.recognition.loading import side_file
from warraq_core.errors import InputError

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerBase, Wav2Vec2ForCTC


def vocabularies(model: "PreTrainedModel", tokenizer: "PreTrainedTokenizerBase") -> dict[str, dict[str, int]]:
    """By the adapter's name. Empty for a model of one language."""
    is_nested = getattr(model.config, "adapter_attn_dim", None) and getattr(tokenizer, "target_lang", None)
    return tokenizer.vocab if is_nested and len(tokenizer.vocab) > 1 else {}


def with_adapter(model: "Wav2Vec2ForCTC", name: str, loaded: str) -> "Wav2Vec2ForCTC":
    """Shares all other weights with `model`, which stays as it is for the calls in other languages."""
    if name == model.target_lang:
        return model
    if not any(side_file(model, f"adapter.{name}.{suffix}") for suffix in ("safetensors", "bin")):
        if name == loaded:
            return model
        raise InputError(
            f"{model.name_or_path or 'the model'} lacks adapter.{name}.safetensors, or it cannot be fetched"
        )
    own = {id(weight) for weight in model._get_adapters().values()}
    adapted = copy.deepcopy(model, {id(weight): weight for weight in model.parameters() if id(weight) not in own})
    hub = getattr(model, "hub_options", {})
    adapted.load_adapter(name, revision=hub.get("revision"), **access_options(hub))
    return adapted
