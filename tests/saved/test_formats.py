"""Each `format-N` folder holds tiny models that a release saved, their bases, and what they gave. Never remake one."""

import json
import shutil
from pathlib import Path

import optuna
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


def test_a_saved_study_resumes_with_its_trials_whole(command, tmp_path):
    def trials():
        return optuna.load_study(study_name="diacritization", storage=f"sqlite:///{study}/study.db").trials

    study = shutil.copytree(Path(__file__).parent / "format-1/study", tmp_path / "study")
    (tmp_path / "text.txt").write_text("\n".join(tiny.VOWELLED * 8), encoding="utf-8")
    compact = {f"text_config.{name}": value for name, value in tiny.LSTM.items() if name != "model_type"}
    settings, before = tiny.settings(**compact, max_steps=4, eval_steps=2), trials()
    assert command("tune", "diacritizer", tmp_path / "text.txt", "-o", study, "--trials", 3, *settings).status == 0
    *old, new = trials()
    assert old == before
    assert [trial.params["learning_rate"] for trial in old] == [0.013050497439743503, 0.00664432736498295]
    assert [trial.intermediate_values for trial in old] == [{2: 100, 4: 100}] * 2
    assert (new.state.name, new.distributions) == ("COMPLETE", old[0].distributions)
