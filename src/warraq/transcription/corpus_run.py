"""Runs a pipeline over a corpus: one JSON row for each of its rows, in order, resumable and sharded."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import torch

from warraq.corpora.rows import Rows
from warraq_core.errors import InputError
from warraq_core.runtime.batching import groups
from warraq_core.runtime.cache import fingerprint
from warraq_core.runtime.files import file_digest
from warraq_core.runtime.progress import track

logger = logging.getLogger(__name__)

Row = dict[str, Any]
Work = Callable[[list[Row]], list[Row]]


def processes() -> Any:
    from accelerate import PartialState

    return PartialState(cpu=not torch.accelerator.is_available())


def run_rows(rows: Rows, indices: list[int], work: Work) -> Iterator[tuple[int, Row]]:
    """A row that cannot be used is reported, and gets an `error` and an empty `text`."""
    for batch in groups(track(indices, "Rows", len(indices)), 16 if torch.accelerator.is_available() else 1):
        chosen = [rows[index] for index in batch]
        for index, row, result in zip(batch, chosen, _attempt(chosen, work), strict=True):
            yield index, {"file_name": row["file_name"], **result}


def _attempt(rows: list[Row], work: Work) -> list[Row]:
    try:
        return work(rows)
    except InputError as error:
        if len(rows) > 1:
            return [result for row in rows for result in _attempt([row], work)]
        logger.error("%s: %s", rows[0]["file_name"], error)
        return [{"text": "", "error": str(error)}]


class CorpusRun:
    """Keeps finished rows in a folder beside `output`, under a hash of the row, its recording and `settings`."""

    def __init__(self, rows: Rows, output: Path, settings: str) -> None:
        self.rows, self.folder = rows, output.with_name(f".{output.name}.rows")
        recording = cache(lambda path: file_digest(Path(path or "")))
        self.keys = [
            fingerprint([repr((settings, row)).encode(errors="replace"), recording(row["audio"].get("path"))])
            for row in rows
        ]

    def run(self, work: Work) -> list[Row] | None:
        """Every row's result, in the main process only."""
        state = processes()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # the output may be for the user's eyes only
        done = {key for key, result in self._saved() if "error" not in result}
        own = range(state.process_index, len(self.keys), state.num_processes)
        with (self.folder / f"{state.process_index}.jsonl").open("a", encoding="utf-8") as file:
            file.write("\n")  # ends a line that a killed run left torn
            for index, result in run_rows(self.rows, [index for index in own if self.keys[index] not in done], work):
                print(json.dumps([self.keys[index], result]), file=file, flush=True)
        state.wait_for_everyone()
        if not state.is_main_process:
            return None
        results = dict(sorted(self._saved(), key=lambda entry: "error" not in entry[1]))
        if any(key not in results for key in self.keys):
            raise InputError(f"some rows are missing from {self.folder}: every process must write to the same disk")
        return [results[key] for key in self.keys]

    def clean_up(self) -> None:
        for path in self._parts():
            path.unlink()
        with suppress(OSError):  # it holds something else
            self.folder.rmdir()

    def _parts(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("*.jsonl") if path.stem.isdecimal())

    def _saved(self) -> Iterable[tuple[str, Row]]:
        for path in self._parts():
            for line in path.read_text(encoding="utf-8").split("\n"):
                try:
                    yield tuple(json.loads(line))
                except json.JSONDecodeError:
                    continue
