"""A model by name: from its export if the cache has one, and otherwise from the model itself, which leaves one."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from warraq_core.runtime.cache import fingerprint
from warraq_core.runtime.hardware import hardware_name, thread_count
from warraq_core.runtime.manifest import Facts, find_entry, make_entry
from warraq_core.runtime.onnx_runner import OnnxRunner, runtime_version
from warraq_core.runtime.runner import Parts, Runner
from warraq_core.runtime.stamps import code_stamp, model_stamp

Base = tuple[str, str | None]
"""The name and revision of a pretrained model that another is built on."""


class Source(Parts, Protocol):
    """A loaded model, which `warraq` supplies."""

    @property
    def bases(self) -> Sequence[Base]: ...


class Export:
    """A folder with the settings and files of a model, and a manifest that names its graphs.

    Each graph is a cache entry of its own, since models on one base share it. Whatever is missing, damaged or cannot
    be exported (a GPU's module, dropout passes) comes from `load`, which is called at most once.
    """

    def __init__(self, names: Sequence[str], setup: object, load: Callable[[], Source]) -> None:
        """`names` has several models for an ensemble. `setup` is whatever else `load` depends on."""
        stamps = [model_stamp(name, ask_hub=True) for name in names]
        self.key = fingerprint(
            [ascii((names, stamps, setup, code_stamp(), runtime_version(), hardware_name())).encode()]
        )
        self._load, self._lock = cache(load), threading.RLock()
        self._runners: dict[str, Runner] = {}
        self._files: dict[str, bytes] = {}
        self._is_kept = None not in stamps
        entry = find_entry(self.key) if self._is_kept else None
        if entry and entry.facts["bases"] == _stamped(each[:2] for each in entry.facts["bases"]):
            self._facts = entry.facts
            self._files = {name: (entry.folder / name).read_bytes() for name in entry.facts["files"]}
        else:
            self._facts = {"settings": self._load().settings, "graphs": {}}
            self._save()

    @property
    def settings(self) -> Mapping[str, Any]:
        return self._facts["settings"]

    def file(self, name: str) -> bytes:
        with self._lock:
            if name not in self._files:
                self._files[name] = self._load().file(name)
                self._save()
            return self._files[name]

    def runner(self, name: str) -> Runner:
        if name not in self._runners:
            with self._lock:
                self._runners[name] = self._runners.get(name) or self._open(name)
        return self._runners[name]

    def _open(self, name: str) -> Runner:
        graphs = self._facts["graphs"]
        if name in graphs and (entry := find_entry(graphs[name])):
            return OnnxRunner(entry, thread_count())
        runner = self._load().runner(name)
        if isinstance(runner, OnnxRunner):
            graphs[name] = runner.entry.folder.name
            self._save()
        return runner

    def _save(self) -> None:
        def fill(folder: Path) -> Facts:
            for name, content in self._files.items():
                (folder / name).write_bytes(content)
            return self._facts

        self._facts |= {"bases": _stamped(self._load().bases), "files": list(self._files)}
        if self._is_kept:
            with suppress(OSError):  # another process has just saved the same, and the next run can do without it
                make_entry(self.key, fill)


def _stamped(bases: Iterable[Base]) -> list[list[str | None]]:
    return [[name, revision, model_stamp(name, revision)] for name, revision in bases]
