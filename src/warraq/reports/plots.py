"""A training run's curves."""

from pathlib import Path
from typing import Any

from warraq_core.runtime.files import staged_file

_PANELS = {"Training loss": ("loss",), "Validation, %": ("eval_wer", "eval_cer", "eval_der", "eval_f1")}
_PANELS |= {"Learning rate": ("learning_rate",)}


def plot_curves(history: list[dict[str, Any]], path: Path) -> None:
    from matplotlib.figure import Figure

    logged = {name for entry in history for name in entry}
    panels = {title: shown for title, names in _PANELS.items() if (shown := [each for each in names if each in logged])}
    figure = Figure(figsize=(4.5 * max(1, len(panels)), 3.5), layout="constrained")
    for number, (title, names) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(1, len(panels), number, title=title, xlabel="step")
        for name in names:
            points = [(entry["step"], entry[name]) for entry in history if name in entry]
            axes.plot(*zip(*points, strict=True), marker=".", label=name.removeprefix("eval_").upper())
        if names[0].startswith("eval_"):
            axes.legend()
    with staged_file(path) as staged:
        figure.savefig(staged, dpi=110)
