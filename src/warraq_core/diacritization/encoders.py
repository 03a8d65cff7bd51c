"""The members' text encoders, each fed by its context encoder if it has one."""

import threading
from collections.abc import Callable
from typing import Literal

import numpy as np

from warraq_core.diacritization.settings import DiacritizerSettings
from warraq_core.runtime.runner import Parts

TextEncoder = Callable[..., list[np.ndarray]]
"""From ids, hints and a speech prefix to probabilities. One with dropout also takes a seed."""


class TextEncoders:
    def __init__(self, settings: DiacritizerSettings, parts: Parts) -> None:
        self.settings, self.parts = settings, parts
        self._readers: dict[int, Callable[[np.ndarray], np.ndarray]] = {}
        self._lock = threading.Lock()

    def of(self, member: int, kind: Literal["text", "dropout"] = "text") -> TextEncoder:
        runner = self.parts.runner(f"{kind}{member}")
        if not self.settings.members[member].reads_context:
            return runner
        read = self._reader(member)
        return lambda ids, hints, speech, *seed: runner(ids, hints, speech, read(ids), *seed)

    def _reader(self, member: int) -> Callable[[np.ndarray], np.ndarray]:
        from tokenizers import Tokenizer

        from warraq_core.diacritization.context import ContextReader

        with self._lock:
            if member not in self._readers:
                tokenizer = Tokenizer.from_buffer(self.parts.file(f"tokenizer{member}.json"))
                self._readers[member] = ContextReader(tokenizer, self.parts.runner(f"context{member}"))
            return self._readers[member]
