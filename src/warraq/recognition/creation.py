"""Sets up a recogniser for a new alphabet, in one of the three ways to train."""

from collections.abc import Iterable
from typing import Any, Literal, get_args

import torch
from transformers import AutoFeatureExtractor, AutoModelForCTC, Wav2Vec2BertProcessor

from warraq.hub.access import ACCESS_OPTIONS, access_options
from warraq.hub.quiet import without_load_report
from warraq.hub.revisions import pinned_revision
from warraq.recognition.config import BASE_MODEL, FrozenEncoderConfig
from warraq.recognition.model import FrozenEncoderForCTC, base_config
from warraq.recognition.text import build_tokenizer
from warraq_core.errors import InputError
from warraq_core.runtime.names import portable_name

Method = Literal["full", "lora", "head"]

_FULL_TRAINING_BYTES = 15e9
_NO_NOISE = ("attention_dropout", "hidden_dropout", "feat_proj_dropout", "mask_time_prob", "layerdrop")


def method_for_hardware() -> Method:
    if not torch.cuda.is_available():
        return "head"
    return "full" if torch.cuda.get_device_properties(0).total_memory >= _FULL_TRAINING_BYTES else "lora"


def create_recognizer(
    letters: Iterable[str], method: Method | None = None, stride: int = 2, base: str = BASE_MODEL, **changes: Any
) -> tuple[Any, Any]:
    """A model to train and its processor. `letters` and `stride` come from `check_corpus`; `changes` go to the config.

    `token`, `cache_dir` and `local_files_only` apply to `base`. For "lora", also give the trainer a `peft_config`.
    """
    method = method or method_for_hardware()
    if method not in get_args(Method):
        raise InputError(f"the method is one of {', '.join(get_args(Method))}, not {method!r}")
    hub = access_options(changes)
    changes = {name: value for name, value in changes.items() if name not in ACCESS_OPTIONS}
    tokenizer = build_tokenizer(letters)
    extractor = AutoFeatureExtractor.from_pretrained(base, trust_remote_code=False, **hub)
    alphabet: dict[str, Any] = {"vocab_size": len(tokenizer), "pad_token_id": tokenizer.pad_token_id}
    config = base_config(base, **hub)
    if method == "head":
        layers = [max(1, config.num_hidden_layers * 2 // 3)]
        settings = {"encoder_model": portable_name(base), "encoder_size": config.hidden_size, "encoder_layers": layers}
        changes = {**settings, **alphabet, "stride": stride, **changes}
        changes["encoder_revision"] = pinned_revision(changes["encoder_model"], changes.get("encoder_revision"), **hub)
        model = FrozenEncoderForCTC(FrozenEncoderConfig(**changes))
        model.hub_options = hub
    else:
        loss = {"ctc_loss_reduction": "mean", "ctc_zero_infinity": True, "bos_token_id": None, "eos_token_id": None}
        adapter = {"add_adapter": stride > 1, "num_adapter_layers": 1, "adapter_stride": 2}
        config.update(dict.fromkeys(_NO_NOISE, 0.0) | alphabet | loss | adapter | changes)
        with without_load_report():
            model = AutoModelForCTC.from_pretrained(
                base, config=config, dtype=torch.float32, weights_only=True, ignore_mismatched_sizes=True, **hub
            )
        # Its `forward` takes **kwargs, so Trainer would not divide its mean loss by the accumulation steps.
        model.accepts_loss_kwargs = False
    return model, Wav2Vec2BertProcessor(feature_extractor=extractor, tokenizer=tokenizer)
