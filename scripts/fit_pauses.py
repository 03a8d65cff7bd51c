"""Fits the pause model on timed words, and measures what times gain.

Usage: python scripts/fit_pauses.py DATA fit|measure [MODEL]
`fit` writes warraq_core/punctuation/pauses.json from punctuation/timed/train; `measure` reads its validation set.
"""

import csv
import json
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
import torch

from warraq.punctuation.metric import PunctuationCounts, count_labels
from warraq.punctuation.pipeline import PunctuationPipeline
from warraq_core.documents.text import read_lines
from warraq_core.languages.marks import USUAL_MARKS, MarkSet
from warraq_core.punctuation import pauses
from warraq_core.punctuation.pauses import Rhythm, Timing
from warraq_core.punctuation.punctuator import Punctuator

Row = dict[str, str]
Style = Callable[[list[Timing], random.Random], list[Timing]]
MARKS = MarkSet(USUAL_MARKS)
# The best F1 comes from writing a mark at a little under even odds.
MARK_WEIGHT = 1.4
TRAINING_WORDS_A_CALL = 1500


def calls(path: Path) -> list[list[Row]]:
    rows = csv.DictReader(read_lines(path, None), delimiter="\t", quoting=csv.QUOTE_NONE)
    return [list(call) for _, call in groupby(rows, key=lambda row: row["call"])]


def as_given(words: list[Timing], generator: random.Random) -> list[Timing]:
    return words


def spiked(words: list[Timing], generator: random.Random) -> list[Timing]:
    """As from CTC, which marks an instant of each letter, and so leaves a gap after every word."""
    frame, loss = generator.choice([0.02, 0.04]), generator.uniform(0.03, 0.12)
    cut = []
    for word in words:
        start = word.start + generator.uniform(0, loss / 2)
        end = max(
            start + frame, word.end - generator.uniform(loss / 4, loss) - generator.uniform(0, 0.2) * (word.end - start)
        )
        cut.append(Timing(round(start / frame) * frame, round(end / frame) * frame, word.letters))
    return cut


def stretched(words: list[Timing], generator: random.Random) -> list[Timing]:
    """As from attention, which is less exact and spreads words over the pauses, or over all but the long ones."""
    share, longest = generator.choice([0, 0.5, 1, None]), generator.choice([0.2, 0.5, 99])
    starts, ends = [words[0].start], []
    for word, following in pairwise(words):
        gap, shift = following.start - word.end, generator.gauss(0, 0.04)
        meeting = word.end + gap * (generator.random() if share is None else share)
        end, start = (meeting, meeting) if gap < longest else (word.end, following.start)
        ends.append(max(starts[-1], end + shift))
        starts.append(max(ends[-1], start + shift))
    return list(map(Timing, starts, [*ends, starts[-1] + 0.3], [word.letters for word in words]))


def dictated(words: list[Timing], generator: random.Random) -> list[Timing]:
    """A speaker who leaves a gap after every word."""
    gap, delay, spread = generator.uniform(0.1, 0.5), 0.0, []
    for word in words:
        spread.append(Timing(word.start + delay, word.end + delay, word.letters))
        delay += gap * generator.uniform(0.6, 1.4)
    return spread


def even(words: list[Timing], generator: random.Random) -> list[Timing]:
    """Times that were made up, and must change nothing."""
    by_letter, spoken, clock, spread = generator.random() < 0.5, generator.choice([1, 1, 0.8]), 0.0, []
    for word in words:
        length = 0.06 * (word.letters + 1) if by_letter else 0.4
        spread.append(Timing(clock, clock + spoken * length, word.letters))
        clock += length
    return spread


def text_logits(stage: Punctuator, call: Sequence[Row]) -> np.ndarray:
    """Calibrated, as the pause model meets them."""
    session, found = stage.session(language="en", pace="whole"), {}
    words = [session.stream.add(row["word"].lower()) for row in call]
    stage.decider.on_decision = lambda word, logits: found.update({id(word): logits})
    session.stream.close()
    stage.decider.advance([session.stream])
    ahead = stage.settings.max_lookahead if stage.settings.reads_both_ways else stage.settings.lookahead
    return np.array([found.get(id(word), np.zeros(4)) for word in words]) + stage.settings.biases(ahead, "en")


def features(call: Sequence[Row], style: Style, generator: random.Random) -> Iterator[tuple[int, tuple[float, ...]]]:
    timed = {n: timing for n, row in enumerate(call) if (timing := Timing.of(row["start"], row["end"], row["word"]))}
    rhythm = Rhythm()
    for (number, word), (next_number, following) in pairwise(
        zip(timed, style([*timed.values()], generator), strict=True)
    ):
        if next_number == number + 1 and (pause := rhythm.pause(word, following)):
            yield number, pause.features


def descend(
    network: torch.nn.Module, inputs: torch.Tensor, offsets: torch.Tensor, labels: torch.Tensor, steps: int
) -> torch.Tensor:
    """Fits what the network adds to the logits, and returns that."""

    def added(rows: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.pad(network(rows)[:, [0, 1, 1]], (1, 0))

    optimizer = torch.optim.AdamW(network.parameters(), 0.02)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    weights = torch.tensor([1, *[MARK_WEIGHT] * 3]).double()
    for batch in torch.randint(len(labels), (steps, 2048)):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(offsets[batch] + added(inputs[batch]), labels[batch], weights).backward()
        optimizer.step()
        schedule.step()
    return added(inputs).detach()


def fit(stage: Punctuator, data: Path) -> None:
    generator, rows = random.Random(0), []
    for call in calls(data / "punctuation/timed/train.tsv.xz"):
        call = call[:TRAINING_WORDS_A_CALL]
        logits = text_logits(stage, call)
        for start in range(0, len(call), 300):
            part = call[start : start + 300]
            for style in (as_given, spiked, stretched, generator.choice([stretched, dictated, even])):
                found = features(part, style, generator) if any(row["start"] for row in part) else ()
                rows += [(values, logits[start + n], MARKS.label(part[n]["mark"])) for n, values in found]
    inputs, offsets, labels = (torch.tensor(np.array(column)) for column in zip(*rows, strict=True))
    torch.manual_seed(0)
    # What the tagger gets wrong about these calls, whatever the timing, is fitted first and not kept.
    habits = torch.nn.Linear(1, 2).double()
    offsets = offsets + descend(habits, torch.zeros_like(inputs[:, :1]), offsets, labels, steps=300)
    network = torch.nn.Sequential(torch.nn.Linear(inputs.shape[1], 24), torch.nn.Tanh(), torch.nn.Linear(24, 2))
    descend(network.double(), inputs, offsets, labels, steps=3000)
    fitted = {name: values.numpy().round(3).tolist() for name, values in network.state_dict().items()}
    pauses.WEIGHTS_FILE.write_text(json.dumps(fitted) + "\n", encoding="utf-8")


def slowed(factor: float) -> Style:
    return lambda words, _: [Timing(word.start * factor, word.end * factor, word.letters) for word in words]


def measure(stage: Punctuator, data: Path) -> None:
    validation = calls(data / "punctuation/timed/validation.tsv")
    logits = [text_logits(stage, call) for call in validation]
    marks = np.array([row["mark"] for call in validation for row in call])
    expected = np.array([MARKS.label(mark) for mark in marks[marks != "*"]])
    styles = {"as given": as_given, "half as fast": slowed(2), "1.5 times as fast": slowed(1 / 1.5)}
    styles |= {"CTC-like": spiked, "attention-like": stretched, "dictated": dictated, "evenly spread": even}
    for name, style in {"no times": None, **styles}.items():
        scores = [each.copy() for each in logits]
        for seed, (call, each) in enumerate(zip(validation, scores, strict=True)):
            for number, values in features(call, style, random.Random(seed)) if style else ():
                each[number, 1:] += np.array(pauses.evidence(pauses.Pause(values, False)))[[0, 1, 1]]
        predicted = np.concatenate(scores).argmax(1)[marks != "*"]
        found = PunctuationCounts(MARKS.names, count_labels(predicted, expected, 4)).scores
        ends = PunctuationCounts(["none", "end"], count_labels(1 * (predicted > 1), 1 * (expected > 1), 2)).scores
        print(f"{name}: F1 {found['f1']:.1f}, sentence ends {ends['f1']:.1f}")


if __name__ == "__main__":
    {"fit": fit, "measure": measure}[sys.argv[2]](PunctuationPipeline.load(*sys.argv[3:]).stage, Path(sys.argv[1]))
