"""The Thaka paper's ablation at compact size: the bundled text encoder, fine-tuned on ordinary vowelled speech.

Usage: python scripts/ablation.py DATA WORK
Prints two Markdown tables. Run it again to resume.
Every setting is fixed beforehand, and each run's last epoch is the one reported.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from transformers import AutoModel, TrainerCallback, set_seed

import warraq
from warraq.corpora.splitting import split_off_validation
from warraq.diacritization.arguments import PRESETS
from warraq.diacritization.evaluation import evaluate_diacritizer
from warraq.diacritization.metric import compare, diacritization_errors
from warraq.diacritization.pipeline import DiacritizationPipeline
from warraq_core.diacritization.reading import strip_marks
from warraq_core.diacritization.script import is_letter
from warraq_core.runtime.batching import groups
from warraq_core.runtime.files import write_text

THAKA = PRESETS["thaka"]
SCHEDULE = {"learning_rate": THAKA.compact_rate, "num_train_epochs": 15, "hint_share": 0, "save_strategy": "no"}
# Whisper runs once a clip, and one fixed draw of noise would regularise nothing.
CLEAN_SOUND = {"cached_copies": 1, "noise_snr": [], "frequency_mask": 0, "time_mask": 0}
PLAIN = {"weight_decay": 0.0, "focal_gamma": 0.0, "label_smoothing": 0.0, "r_drop_weight": 0.0}
# The prefix tokens of each run, and its departures from the paper's settings.
RUNS = {
    "plain": (150, PLAIN),
    "regularised": (150, {}),
    "text-plain": (0, PLAIN),
    "text-regularised": (0, {}),
    "no-r-drop": (150, {"r_drop_weight": 0.0}),
}
WATCHED = ("trained", "held out", "validation")


class Ablation:
    def __init__(self, data: Path, work: Path) -> None:
        self.work, self.start = work, AutoModel.from_pretrained(DiacritizationPipeline.default_model)
        rows, validation = (
            warraq.read_speech_corpus([data / "arabic-course" / part]) for part in ("train", WATCHED[2])
        )
        training, held_out = map(rows.select, split_off_validation(list(map(strip_marks, rows["text"]))))
        trained = training.shuffle(seed=0).select(range(len(held_out)))
        self.rows = {"training": training, "trained": trained, "held out": held_out, "validation": validation}
        self._examples: dict[str, Any] = {}

    def variant(self, weights: Any, **changes: Any) -> Any:
        config = warraq.CattWhisperConfig(**self.start.config.to_dict() | changes)
        config.text_config.dropout = 0.1
        return warraq.CattWhisperForDiacritization.create(config, weights)

    def trainer(self, prefix_tokens: int, settings: dict[str, Any], folder: Path, seed: int = 0) -> Any:
        set_seed(seed)
        args = warraq.DiacritizationTrainingArguments(folder, seed=seed, **SCHEDULE | CLEAN_SOUND | settings)
        speech = {"prefix_tokens": prefix_tokens, "pad_speech": True, "speech_layers": [6], "lattice_layers": 0}
        return warraq.DiacritizationTrainer(self.variant(self.start, **speech), args)

    def examples(self, part: str) -> Any:
        """The runs without a prefix get the same ones, so that they see the same batches."""
        if part not in self._examples:
            trainer, rows = self.trainer(150, {}, self.work), self.rows[part]
            prepare = (
                trainer.prepare_examples if part == "training" else partial(trainer.prepare_evaluation, every_row=True)
            )
            self._examples[part] = prepare(rows)
        return self._examples[part]

    @torch.no_grad()
    def predict(self, model: Any, part: str, other_clips: bool = False) -> tuple[list[str], float]:
        """The vowelled texts and their cross-entropy, from the cached states, which give the pipeline's logits."""
        examples, processor = self.examples(part), model.preprocessor()
        texts, loss, count = [], 0.0, 0
        for numbers in groups(range(len(examples)), 32):
            batch = warraq.DiacritizationCollator(processor)([examples[number] for number in numbers])
            speech = batch["pooled_speech"].roll(len(numbers) // 2 * other_clips, 0)
            logits = model.eval()(batch["input_ids"], pooled_speech=speech).logits
            loss += functional.cross_entropy(logits.transpose(1, 2), batch["labels"], reduction="sum").item()
            count += int((batch["labels"] >= 0).sum())
            bare = (strip_marks(self.rows[part][number]["text"]) for number in numbers)
            texts += map(processor.decode, bare, logits)
        return texts, loss / count

    def remembered(self, name: str, compute: Callable[[], Any]) -> Any:
        if not (path := self.work / f"{name}.json").exists():
            write_text(path, json.dumps(compute()))
        return json.loads(path.read_text())

    def curves(self, name: str, seed: int) -> list[dict[str, dict[str, float]]]:
        """Trains the run, if that is still to do."""

        def train() -> dict[str, Any]:
            examples, started = self.examples("training"), time.process_time()
            trainer = self.trainer(*RUNS[name], self.work / f"{name}-{seed}", seed)
            trainer.train_dataset = examples
            trainer.add_callback(curves := Curves(self))
            trainer.train()
            trainer.save_model()
            return {"epochs": curves.epochs, "cpu_seconds": time.process_time() - started}

        return self.remembered(f"{name}-{seed}/curves", train)["epochs"]

    def model(self, name: str, seed: int) -> Any:
        self.curves(name, seed)
        return AutoModel.from_pretrained(self.work / f"{name}-{seed}")

    def by_seed(self, name: str, other_clips: bool = False) -> list[list[str]]:
        def predict(seed: int) -> list[str]:
            return self.predict(self.model(name, seed), "validation", other_clips)[0]

        return [self.remembered(f"{name}-{seed}/texts-{other_clips:d}", partial(predict, seed)) for seed in THAKA.seeds]

    def through_pipeline(self, name: str, make: Callable[[], Any], **options: Any) -> list[str]:
        def predict() -> list[str]:
            return evaluate_diacritizer(DiacritizationPipeline(make()), self.rows["validation"], **options).predictions

        return self.remembered(name, predict)

    def listener(self, seed: int) -> Any:
        """A fine-tuned text encoder, with the bundled acoustic head, which never heard this corpus."""
        model = self.variant(self.start)
        model.load_state_dict(self.model("text-regularised", seed).state_dict(), strict=False)
        return model

    def ensemble(self) -> Any:
        members = [*(self.model("regularised", seed) for seed in THAKA.seeds), self.listener(THAKA.seeds[0])]
        return warraq.DiacritizationEnsemble.from_models(members)


class Curves(TrainerCallback):
    def __init__(self, ablation: Ablation) -> None:
        self.ablation, self.epochs = ablation, []

    def on_epoch_end(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        self.epochs.append({})
        for part in WATCHED:
            texts, loss = self.ablation.predict(parts["model"], part)
            scores = diacritization_errors(texts, list(self.ablation.rows[part]["text"]))
            self.epochs[-1][part] = {"loss": loss, "der": scores["der_marked"], "wer": scores["wer_marked"]}


def spread(values: list[float]) -> str:
    return f"{np.mean(values):.1f}" + (f" ({min(values):.1f} to {max(values):.1f})" if len(values) > 1 else "")


def wrong_words(runs: list[list[str]], references: list[str]) -> np.ndarray:
    """For each clip, its wrong words as a mean over the runs, and all its words."""
    clips = [[compare([text], [reference]) for text, reference in zip(run, references, strict=True)] for run in runs]
    words = np.array([(~is_letter(clip.ids)).sum() for clip in clips[0]])
    rates = np.mean([[clip.scores()["wer_marked"] / 100 for clip in run] for run in clips], axis=0)
    return np.stack([rates * words, words])


def change(runs: list[list[str]], baseline: list[list[str]], references: list[str]) -> str:
    """In WER, with a 95% interval from resampling the clips."""
    (wrong, words), (before, _) = wrong_words(runs, references), wrong_words(baseline, references)
    draws = np.random.default_rng(0).integers(len(words), size=(5000, len(words)))
    low, high = np.percentile(100 * (wrong - before)[draws].sum(1) / words[draws].sum(1), [2.5, 97.5])
    return f"{100 * (wrong - before).sum() / words.sum():+.1f} ({low:+.1f} to {high:+.1f})"


def print_results(ablation: Ablation) -> None:
    through, references = ablation.through_pipeline, list(ablation.rows["validation"]["text"])
    listeners = [through(f"listener-{seed}", partial(ablation.listener, seed)) for seed in THAKA.seeds]
    # Each row's predictions, by seed, and the number of the row that it is compared with.
    rows = {
        "bundled, text alone": ([through("bundled-text", lambda: ablation.start, use_audio=False)], None),
        "plain fine-tuning, with the prefix": (ablation.by_seed("plain"), 1),
        "+ weight decay, focal loss, label smoothing": (ablation.by_seed("no-r-drop"), 2),
        "+ R-Drop: fully regularised": (ablation.by_seed("regularised"), 2),
        "+ ensemble": ([through("ensemble-prefix", ablation.ensemble, lattice=False)], 4),
        "+ lattice": ([through("ensemble-lattice", ablation.ensemble)], 5),
        "row 4, given other clips' sound": (ablation.by_seed("regularised", other_clips=True), 4),
        "row 2 without a prefix": (ablation.by_seed("text-plain"), 2),
        "row 4 without a prefix": (ablation.by_seed("text-regularised"), 4),
        "row 9 with the lattice": (listeners, 9),
        "row 1 with the lattice": ([through("bundled", lambda: ablation.start)], 1),
    }
    print("| | Model | DER | WER | Change in WER | From row |\n|---|---|---|---|---|---|")
    for number, (name, (runs, against)) in enumerate(rows.items(), start=1):
        scores = [diacritization_errors(run, references) for run in runs]
        rates = [spread([each[f"{rate}_marked"] for each in scores]) for rate in ("der", "wer")]
        gain = change(runs, list(rows.values())[against - 1][0], references) if against else ""
        print(f"| {number} | {name} | {' | '.join(rates)} | {gain} | {against or ''} |")


def print_overfitting(ablation: Ablation) -> None:
    epochs = (1, 3, 5, 10, 15)
    print(f"\n| Cross-entropy after epoch | {' | '.join(map(str, epochs))} |\n|---|{'---|' * len(epochs)}")
    for name in ("plain", "regularised"):
        runs = [ablation.curves(name, seed) for seed in THAKA.seeds]
        for part in WATCHED[:2]:
            losses = (np.mean([run[epoch - 1][part]["loss"] for run in runs]) for epoch in epochs)
            print(f"| {name}, {part} | {' | '.join(f'{loss:.3f}' for loss in losses)} |")


if __name__ == "__main__":
    ablation = Ablation(*map(Path, sys.argv[1:]))
    print_results(ablation)
    print_overfitting(ablation)
