"""The Thaka paper's ablation at compact size: the bundled text encoder, fine-tuned on recitation.

Usage: python scripts/ablation.py DATA WORK
Prints a Markdown table, and leaves the ensemble in WORK/ensemble.
"""

import sys
from pathlib import Path
from typing import Any

from transformers import AutoModel, set_seed

import warraq
from warraq.diacritization.arguments import PRESETS
from warraq.diacritization.evaluation import evaluate_diacritizer
from warraq.diacritization.pipeline import DiacritizationPipeline

# The clips are augmented as for the acoustic head, whose cached features are then used again.
HEARING = {
    name: PRESETS["lattice"].arguments[name] for name in ("vary_voices", "cached_copies", "time_mask", "noise_snr")
}
SHORT_RUN = {"learning_rate": 4e-4, "num_train_epochs": 1, "hint_share": 0, "save_strategy": "no"}
PLAIN = {"weight_decay": 0.0, "focal_gamma": 0.0, "label_smoothing": 0.0, "r_drop_weight": 0.0}
STEPS = {
    "plain fine-tuning with prefix fusion": (),
    "+ weight decay": ("weight_decay",),
    "+ focal loss with label smoothing": ("weight_decay", "focal_gamma", "label_smoothing"),
    "+ R-Drop": tuple(PLAIN),
}
SEEDS = (42, 7, 123, 1)
PREFIX_TOKENS = 50


class Ablation:
    def __init__(self, data: Path, work: Path) -> None:
        self.work, self.start = work, AutoModel.from_pretrained(DiacritizationPipeline.default_model).float()
        self.training, self.validation = (
            warraq.read_speech_corpus([data / "arabic-recitation" / part]) for part in ("train", "validation")
        )
        self.examples = None

    def variant(self, weights: Any, **changes: Any) -> Any:
        config = warraq.CattWhisperConfig(**self.start.config.to_dict() | {"dtype": None} | changes)
        config.text_config.dropout = 0.1
        return warraq.CattWhisperForDiacritization.create(config, weights)

    def train(self, kept: tuple[str, ...], seed: int = SEEDS[0], speech_dropout: float = 0.09) -> Any:
        """The settings named in `kept` have the paper's values, and the other regularisers are off."""
        folder = self.work / "-".join(["model", *kept, str(seed), str(speech_dropout)])
        if not (folder / "config.json").exists():
            set_seed(seed)
            settings = HEARING | SHORT_RUN | {name: value for name, value in PLAIN.items() if name not in kept}
            args = warraq.DiacritizationTrainingArguments(folder, seed=seed, speech_dropout=speech_dropout, **settings)
            model = self.variant(self.start, prefix_tokens=PREFIX_TOKENS, lattice_layers=0)
            trainer = warraq.DiacritizationTrainer(model, args)
            trainer.train_dataset = self.examples = self.examples or trainer.prepare_examples(self.training)
            trainer.train()
            trainer.save_model()
        return AutoModel.from_pretrained(folder)

    def with_lattice(self, model: Any) -> Any:
        listener = self.variant(self.start, prefix_tokens=PREFIX_TOKENS)
        listener.load_state_dict(model.state_dict(), strict=False)
        return listener

    def report(self, name: str, model: Any, use_audio: bool = True) -> None:
        scores = evaluate_diacritizer(DiacritizationPipeline(model), self.validation, use_audio).scores
        print(f"| {name} | {scores['der_marked']:.2f} | {scores['wer_marked']:.2f} |", flush=True)


def main(data: Path, work: Path) -> None:
    ablation = Ablation(data, work)
    print("| Model | DER | WER |\n|---|---|---|")
    ablation.report("text only, as bundled", ablation.start, use_audio=False)
    ablation.report("text only, fine-tuned on the transcripts", ablation.train((), speech_dropout=1), use_audio=False)
    for name, kept in STEPS.items():
        ablation.report(name, ablation.train(kept))
    members = [ablation.train(tuple(PLAIN), seed) for seed in SEEDS]
    ensemble = warraq.DiacritizationEnsemble.from_models(members)
    ensemble.save_pretrained(work / "ensemble")
    ablation.report("+ ensemble of 4 x 50 passes", ensemble)
    members[0] = ablation.with_lattice(members[0])
    ablation.report("+ lattice", warraq.DiacritizationEnsemble.from_models(members))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
