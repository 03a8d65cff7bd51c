"""Lets a later process run this one's exports without the seconds that importing torch and transformers takes."""

import json
import os
import platform
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from warraq_core.runtime.cache import cache_folder, fingerprint
from warraq_core.runtime.files import write_text
from warraq_core.runtime.session import Session

_PACKAGE = Path(__file__).parents[1]
_MODEL_FILES = ("*.json", "*.safetensors", "adapter/*")


class Shortcut:
    """A note in the cache, filed under a model's files, Warraq's code, and the machine's set-up."""

    def __init__(self, stage: str, model_folder: Path, device: str | None) -> None:
        import onnxruntime

        threads = os.cpu_count(), os.environ.get("OMP_NUM_THREADS"), os.environ.get("MKL_NUM_THREADS")
        setup = repr((stage, device, threads, _processor(), onnxruntime.__version__)).encode()
        files = [path for pattern in _MODEL_FILES for path in sorted(model_folder.glob(pattern))]
        files += sorted(_PACKAGE.glob("*/*.py"))
        self.note = cache_folder("engines") / f"{fingerprint([setup, *map(Path.read_bytes, files)])}.json"

    def leave(self, engines: Sequence[Any], facts: Any) -> None:
        """Does nothing unless each `Engine` has opened an export."""
        if all(engine.session for engine in engines):
            exports = [(engine.session.folder.name, engine.session.threads) for engine in engines]
            write_text(self.note, json.dumps([exports, facts]))

    def take(self) -> tuple[list[Session], Any] | None:
        if not self.note.exists():
            return None
        exports, facts = json.loads(self.note.read_bytes())
        if not all(self.note.with_name(name).exists() for name, _ in exports):
            return None
        return [Session(self.note.with_name(name), threads) for name, threads in exports], facts


def _processor() -> str:
    """An export is made for one CPU's instructions, and a cache may be shared."""
    if platform.system() != "Linux":
        return platform.machine() + platform.processor()
    with Path("/proc/cpuinfo").open() as lines:
        return next((line for line in lines if line.startswith(("flags", "Features"))), "")
