"""Lets a later process diacritize text with this one's export, without the seconds that importing torch takes."""

import json
import os
import platform
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from warraq.diacritization.marking import Score
from warraq.diacritization.windows import score_lines
from warraq.runtime.cache import cache_folder, fingerprint
from warraq.runtime.files import write_text
from warraq.runtime.session import Session

_PACKAGE = Path(__file__).parents[1]


class TextShortcut:
    """A note in the cache, filed under the model's files, the code and the machine's set-up."""

    def __init__(self, model_folder: Path, device: str | None) -> None:
        import onnxruntime

        threads = os.cpu_count(), os.environ.get("OMP_NUM_THREADS"), os.environ.get("MKL_NUM_THREADS")
        setup = repr((device, threads, platform.machine(), onnxruntime.__version__)).encode()
        files = [path for pattern in ("config.json", "*.safetensors") for path in sorted(model_folder.glob(pattern))]
        files += [path for part in ("diacritization", "runtime") for path in sorted((_PACKAGE / part).glob("*.py"))]
        self.note = cache_folder("engines") / f"{fingerprint([setup, *map(Path.read_bytes, files)])}.json"

    def leave(self, diacritizer: Any) -> None:
        """An ensemble leaves none: its dropout passes need torch."""
        scorer = diacritizer.scorers[0]
        if diacritizer.members == [diacritizer.model] and (session := scorer.portable_session):
            facts = {"export": session.folder.name, "threads": session.threads, "silence": scorer.silence.shape}
            write_text(self.note, json.dumps(facts))

    def take(self) -> Score | None:
        facts = json.loads(self.note.read_bytes()) if self.note.exists() else None
        if facts is None or not (export := self.note.with_name(facts["export"])).exists():
            return None
        silence = np.zeros(facts["silence"], dtype=np.float32)
        return partial(score_lines, engine=Session(export, facts["threads"]), silence=silence)
