"""What every layout of a speech corpus is read into."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol

WHAT_TO_BUILD = "make a metadata.csv with the columns file_name and text, or put a .txt file beside each recording"


class Rows(Protocol):
    """A `datasets.Dataset`, or a list of dicts."""

    def __len__(self) -> int: ...

    def __getitem__(self, number: int, /) -> dict[str, Any]: ...

    def __iter__(self) -> Iterator[dict[str, Any]]: ...


@dataclass(frozen=True)
class CorpusOptions:
    """What settles a file that could be read in several ways."""

    encoding: str | None = None
    text_column: str | None = None
    audio_column: str | None = None
    tier: str | None = None
    needs_text: bool = True
    for_training: bool = False
    """Leaves out the rows that a `split` column keeps for validation or testing."""


class Span(NamedTuple):
    """A part of a recording, in seconds. With neither time, all of it."""

    start: float | None = None
    end: float | None = None


WHOLE = Span()


@dataclass(frozen=True)
class SpeechRow:
    file_name: str
    path: Path
    """It need not exist: a row without its recording stays, to be reported beside the rows that work."""
    text: str = ""
    speaker: str = ""
    span: Span = WHOLE
    data: bytes | None = None
    others: Mapping[str, str] = field(default_factory=dict)

    def as_dict(self) -> dict[str, object]:
        audio = {"path": str(self.path), "bytes": self.data, **self.span._asdict()}
        return {**self.others, "file_name": self.file_name, "audio": audio, "text": self.text, "speaker": self.speaker}


def cell_text(cell: object) -> str:
    return "" if cell is None or (isinstance(cell, float) and math.isnan(cell)) else str(cell)


def some_of(names: Collection[object], most: int = 5) -> str:
    return ", ".join(map(str, islice(names, most))) + (f" and {len(names) - most} more" if len(names) > most else "")
