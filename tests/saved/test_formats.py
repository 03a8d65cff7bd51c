"""Each `format-N` folder holds tiny models that a release saved, their bases, and what they gave. Never remake one."""

import json
from pathlib import Path

import pytest
import tiny
from transformers import pipeline

ARABIC = {"text": "كتب الطالب الدرس", "audio": tiny.noise(1.5)}
USES = {
    "diacritizer": ("diacritization", ARABIC),
    "ensemble": ("diacritization", ARABIC),
    "tagger": ("punctuation-restoration", tiny.bare(tiny.english(6, seed=1))),
    "scorer": ("punctuation-restoration", tiny.bare(tiny.english(6, seed=1))),
    "transcriber": ("transcription", tiny.whistle("ab ko bak")),
}


def result_of(name):
    task, given = USES[name]
    # Dropout masks are torch's to change, so an ensemble makes one pass.
    result = pipeline(task, model=name, precision="full")(given, **({"passes": 1} if name == "ensemble" else {}))
    return result["text"], [word["confidence"] for word in result.get("words", result.get("chunks", []))]


@pytest.mark.parametrize("name", USES)
@pytest.mark.parametrize("folder", sorted(Path(__file__).parent.glob("format-*")), ids=lambda folder: folder.name)
def test_a_saved_model_gives_what_it_gave(folder, name, monkeypatch):
    monkeypatch.chdir(folder)  # the models name their bases by relative paths
    text, confidences = json.loads(Path("results.json").read_bytes())[name]
    assert result_of(name) == (text, pytest.approx(confidences, abs=0.002))
