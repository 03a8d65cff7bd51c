"""What a user does with the Hub. Each step runs in a process of its own: `user.py STEP FOLDER [CALLS]`."""

import json
import sys
from pathlib import Path

import torch
from transformers import AutoConfig, AutoModel, AutoModelForCTC, AutoProcessor, AutoTokenizer, pipeline

TEXT = (torch.tensor([[10, 20, 30, 1]]),)
SOUND = (torch.linspace(-1, 1, 3200).reshape(1, 20, 160),)
MODELS = {
    "diacritizer": (AutoModel, AutoProcessor, TEXT),
    "ensemble": (AutoModel, AutoProcessor, TEXT),
    "scorer": (AutoModel, AutoTokenizer, TEXT),
    "tagger": (AutoModel, AutoTokenizer, (*TEXT, torch.tensor([[1, 3]]))),
    "head": (AutoModelForCTC, AutoProcessor, SOUND),
    "lora": (AutoModelForCTC, AutoProcessor, SOUND),
}


def outputs(source, folder, **options):
    """Also saves each model again, in `folder`."""
    found = {}
    for name, (auto, preprocessor, inputs) in MODELS.items():
        assert AutoConfig.from_pretrained(f"{source}/{name}", **options).format_version == 1
        model = auto.from_pretrained(f"{source}/{name}", **options)
        with torch.no_grad():
            output = model(*inputs)
        found[name] = getattr(output, "logits", output).flatten()[:50].tolist()
        model.save_pretrained(folder / name)
        loaded = preprocessor.from_pretrained(f"{source}/{name}", **options)
        if auto is AutoModelForCTC:
            loaded.save_pretrained(folder / name)
    return found


def push(folder, calls):
    import warraq
    from warraq_cli.main import run

    assert not any(map(run, json.loads(calls)))
    ensemble = warraq.DiacritizationEnsemble.from_models([folder / "diacritizer"] * 2)
    ensemble.save_pretrained(folder / "ensemble")
    ensemble.push_to_hub("me/ensemble")
    pipeline("punctuation-restoration", model=str(folder / "scorer")).push_to_hub("me/scorer")
    args = warraq.PunctuationTrainingArguments(folder / "trainer", hub_model_id="me/tagger")
    warraq.PunctuationTrainer(AutoModel.from_pretrained(folder / "tagger"), args).push_to_hub()
    assert run(["push", str(folder / "scorer"), "me/branched", "--revision", "v2", "--public"]) == 0
    return outputs(folder, folder / "local")


def load_with_remote_code(folder):
    assert "warraq" not in sys.modules
    return outputs("me", folder / "remote", trust_remote_code=True, revision="main")


def load_after_import(folder):
    import warraq

    assert isinstance(AutoModel.from_pretrained("me/branched", revision="v2"), warraq.LookaheadScorer)
    assert pipeline("punctuation-restoration", model="me/branched", revision="v2")("we saw")["text"][0] == "W"
    assert pipeline("diacritization", model="me/ensemble")("كتب", passes=2)["text"][0] == "ك"
    assert pipeline("transcription", model="me/head")(torch.zeros(800).numpy())["text"] == ""
    found = outputs("me", folder / "imported")
    assert outputs(folder / "remote", folder / "again") == found
    return found


def load_resaved_with_remote_code(folder):
    return outputs(folder / "again", folder / "last", trust_remote_code=True)


if __name__ == "__main__":
    step, folder, *rest = sys.argv[1:]
    Path(folder, f"{step}.json").write_text(json.dumps(globals()[step](Path(folder), *rest)))
