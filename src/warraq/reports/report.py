"""An evaluation's figures and worst rows, as a table for the terminal, as JSON, or as a page."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from warraq_core.languages.direction import runs_right_to_left

MOST_EXAMPLES = 100


class Span(NamedTuple):
    text: str
    wrong: bool


class Pair(NamedTuple):
    """A word of the reference, and what the model gave for it. A side that lacks the word is empty."""

    reference: list[Span]
    output: list[Span]


@dataclass(frozen=True)
class Example:
    title: str
    pairs: list[Pair]

    @property
    def direction(self) -> str:
        words = ("".join(span.text for span in pair.reference) for pair in self.pairs)
        return "rtl" if runs_right_to_left(" ".join(words)) else "ltr"


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    in_terminal: bool = True

    def cells(self) -> list[list[str]]:
        return [[f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row] for row in self.rows]


@dataclass(frozen=True)
class Report:
    title: str
    scores: dict[str, float]
    tables: list[Table]
    examples: list[Example]
    terms: dict[str, str]
    """What each rate means."""
    model: str = ""
    data: str = ""

    def render(self, kind: str) -> str:
        return {"table": self._as_text, "json": self._as_json, "html": self._as_html}[kind]()

    def _as_text(self) -> str:
        from rich import box, table, text
        from rich.console import Console

        output = io.StringIO()
        for each in filter(lambda each: each.in_terminal, self.tables):
            grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False)
            for number, name in enumerate(each.header):
                grid.add_column(text.Text(name), justify="right" if number else "left", overflow="fold")
            for row in each.cells():
                grid.add_row(*map(text.Text, row))
            Console(file=output, width=110).print(text.Text(each.title), grid, "")
        return output.getvalue()

    def _as_json(self) -> str:
        tables = {each.title: [dict(zip(each.header, row, strict=True)) for row in each.rows] for each in self.tables}
        return json.dumps({**self.scores, "tables": tables}, ensure_ascii=False, indent=1) + "\n"

    def _as_html(self) -> str:
        from jinja2 import Environment, PackageLoader

        pages = Environment(loader=PackageLoader("warraq.reports"), autoescape=True)
        return pages.get_template("report.html").render(report=self)


def confusion_table(names: Sequence[str], counts: np.ndarray, in_terminal: bool) -> Table:
    rows = [[name, *row] for name, row in zip(names, counts.tolist(), strict=True)]
    return Table("Confusion", ["Reference, then output", *names], rows, in_terminal)


def rows_by_group(groups: Sequence[str]) -> list[tuple[str, list[int]]]:
    found: dict[str, list[int]] = {}
    for row, name in enumerate(groups):
        found.setdefault(str(name), []).append(row)
    return sorted(found.items())
