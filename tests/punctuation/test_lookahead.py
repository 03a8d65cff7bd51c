import numpy as np
import pytest
import tiny
import torch
from transformers import pipeline

from warraq_core.punctuation.decoder import Decoder

WORDS = tiny.bare(tiny.english(7, seed=5)).split()


@torch.no_grad()
def by_the_formula(model, words, lookahead, alpha, tau):
    """One whole forward pass for each probability, with no cache, tree or pruning."""

    def tokens(text):
        return model.tokenizer.encode(text, add_special_tokens=False)

    def log_probability(prefix, following):
        scores = model.backbone(torch.tensor([prefix + following])).logits[0].log_softmax(-1)
        return sum(scores[len(prefix) - 1 + place, token].item() for place, token in enumerate(following))

    def spelled(word, starts_sentence):
        return " " + (word.capitalize() if starts_sentence or word == "i" else word)

    prefix, chosen = [model.tokenizer.bos_token_id], ["."]
    for place, word in enumerate(words):
        prefix += tokens(spelled(word, chosen[-1] in (".", "?")))
        priors = {mark: log_probability(prefix, tokens(mark)) for mark in ",.?"}
        priors[""] = np.log(1 - np.exp(list(priors.values())).sum())
        scores = {}
        for mark in (".", "?") if place == len(words) - 1 else ("", ",", ".", "?"):
            rest = "".join(spelled(each, not n and mark in (".", "?")) for n, each in enumerate(words[place + 1 :]))
            ahead = log_probability(prefix + tokens(mark), tokens(rest)[:lookahead])
            ahead -= priors[""] if not mark and lookahead else 0
            scores[mark] = alpha * priors[mark] + (1 - alpha) * ahead + (0 if mark else tau)
        chosen.append(max(scores, key=scores.get))
        prefix += tokens(chosen[-1])
    return [word + mark for word, mark in zip(words, chosen[1:], strict=True)]


@pytest.mark.parametrize(("lookahead", "alpha", "tau"), [(0, 1.0, -2.0), (1, 0.3, -0.5), (2, 0.5, -1.0), (4, 0.2, 0.0)])
@pytest.mark.parametrize("precision", ["full", "fast"])
def test_the_scorer_decides_as_the_formula_does(scorer, lookahead, alpha, tau, precision):
    punctuate = pipeline("punctuation-restoration", model=str(scorer), keep_case=True, precision=precision)
    punctuate.model.config.calibration = {str(lookahead): {"alpha": alpha, "tau": tau}}
    expected = by_the_formula(punctuate.model, WORDS, lookahead, alpha, tau)
    assert 1 < sum(word[-1] in ",.?" for word in expected) < len(WORDS)
    assert punctuate(" ".join(WORDS), lookahead=lookahead)["text"].split() == expected
    pruned = punctuate([" ".join(WORDS)] * 3, lookahead=lookahead)
    assert [each["text"].split() for each in pruned] == [expected] * 3


def test_a_boundary_costs_one_pass(language_model, monkeypatch):
    punctuate = pipeline("punctuation-restoration", model=language_model, precision="full")
    passes, run = [], Decoder.run
    monkeypatch.setattr(Decoder, "run", lambda self, jobs: passes.append(len(jobs)) or run(self, jobs))
    punctuate(" ".join(WORDS))
    assert passes == [1] * len(WORDS)


def test_calibrate_stores_alpha_and_tau_for_each_lookahead(command, scorer, english_file, tmp_path):
    options = ["--lookahead", 0, "--lookahead", 1, "--max-words", 60, "--output", tmp_path / "calibrated"]
    assert command("calibrate", english_file, "--model", scorer, *options).status == 0
    config = pipeline("punctuation-restoration", model=str(tmp_path / "calibrated")).model.config
    assert sorted(config.calibration) == ["0", "1", "2"]
    assert config.calibration["0"]["alpha"] == 1
    assert (tmp_path / "calibrated/adapter/adapter_model.safetensors").exists()
