"""Reads the released encoder-only CATT checkpoint into a `CattWhisperForDiacritization`."""

import pickle
from pathlib import Path

import torch

from warraq.diacritization.config import CattEncoderConfig, CattWhisperConfig
from warraq.diacritization.model import CattWhisperForDiacritization
from warraq_core.diacritization import script
from warraq_core.diacritization.script import DAMMA, DAMMATAN, FATHA, FATHATAN, KASRA, KASRATAN, SHADDA, SUKUN
from warraq_core.errors import InputError

# CATT's vocabulary is PAD, BOS, EOS, space, these letters (sorted by their Buckwalter signs), and MASK.
_CATT_LETTERS = "شؤءذإأاضعحصطىظبدفغهجكلمنةقرستثوخيزآئ"
_CATT_PAD, _CATT_SPACE, _CATT_FIRST_LETTER, _CATT_MASK = 0, 3, 4, 40
_CATT_LABELS = (
    None,
    None,
    None,
    "",
    *(SHADDA + vowel for vowel in (DAMMA, DAMMATAN, FATHA, FATHATAN, KASRA, KASRATAN)),
)
_CATT_LABELS += (FATHATAN, KASRATAN, DAMMATAN, FATHA, KASRA, SUKUN, DAMMA, SHADDA)
_LAYER_NAMES = {
    "query.weight": "attention.w_q.weight",
    "key.weight": "attention.w_k.weight",
    "value.weight": "attention.w_v.weight",
    "output.weight": "attention.w_concat.weight",
    "attention_norm.weight": "norm1.gamma",
    "attention_norm.bias": "norm1.beta",
    "feed_forward_norm.weight": "norm2.gamma",
    "feed_forward_norm.bias": "norm2.beta",
    "expand.weight": "ffn.linear1.weight",
    "expand.bias": "ffn.linear1.bias",
    "contract.weight": "ffn.linear2.weight",
    "contract.bias": "ffn.linear2.bias",
}


def convert_catt(path: Path) -> CattWhisperForDiacritization:
    """A text-only model. Training it with the `thaka` preset adds the speech prefix."""
    try:
        loaded = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, IndexError) as error:
        raise InputError(f"{path} is not a PyTorch file of plain weights") from error
    try:
        weights = {name.removeprefix("transformer."): value for name, value in loaded.get("state_dict", loaded).items()}
        return _build(weights)
    except (KeyError, AttributeError) as error:
        raise InputError(f"{path} is not an encoder-only CATT checkpoint: {error} is missing") from error


def _build(weights: dict[str, torch.Tensor]) -> CattWhisperForDiacritization:
    tokens = [_CATT_PAD] + [_CATT_SPACE] * (script.PLACEHOLDER - 1) + [_CATT_MASK]
    tokens += [_CATT_FIRST_LETTER + _CATT_LETTERS.index(letter) for letter in script.LETTERS]
    labels = [_CATT_LABELS.index(mark) for mark in script.MARKS]
    embedding = weights["encoder.emb.tok_emb.weight"]
    layers = sum(name.endswith("attention.w_q.weight") and name.startswith("encoder.") for name in weights)
    state = {
        "text_encoder.tokens.weight": embedding[tokens],
        "text_encoder.hints.weight": torch.zeros(len(script.MARKS), embedding.shape[1]),
        "classifier.weight": weights["decoder.weight"][labels],
        "classifier.bias": weights["decoder.bias"][labels],
    }
    for layer in range(layers):
        for ours, theirs in _LAYER_NAMES.items():
            state[f"text_encoder.layers.{layer}.{ours}"] = weights[f"encoder.layers.{layer}.{theirs}"]
    text = CattEncoderConfig(
        hidden_size=embedding.shape[1],
        num_hidden_layers=layers,
        intermediate_size=len(weights["encoder.layers.0.ffn.linear1.bias"]),
    )
    card = {"language": ["ar"], "license": "apache-2.0", "data": ["CATT by Abjad AI (github.com/abjadai/catt)"]}
    model = CattWhisperForDiacritization(CattWhisperConfig(text_config=text, prefix_tokens=0, card=card))
    model.load_state_dict(state)
    return model.eval()
