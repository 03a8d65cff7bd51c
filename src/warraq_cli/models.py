"""Opens the stages by name. Torch is imported only if the cache lacks something, or the work needs it."""

from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Literal

from warraq_core.runtime.names import (
    DEFAULT_DIACRITIZER,
    DEFAULT_PUNCTUATOR,
    DEFAULT_RECOGNIZER,
    LARGE_DIACRITIZER,
    diacritizer_name,
    existing,
)

if TYPE_CHECKING:  # a command imports only the stage that it runs, and only once its arguments are checked
    from warraq_core.diacritization.diacritizer import Diacritizer
    from warraq_core.punctuation.punctuator import Punctuator
    from warraq_core.runtime.exports import Export, Source
    from warraq_core.runtime.runner import Precision
    from warraq_core.transcription.transcriber import Transcriber

Task = Literal["transcription", "punctuation-restoration", "diacritization"]


class Models:
    def __init__(self, precision: "Precision" = "fast", device: str | None = None) -> None:
        self.precision, self.device = precision, device
        self.opened: list[str] = []
        """A key for each model so far, which changes with anything that changes its results."""

    def punctuator(self, name: str | None = None) -> "Punctuator":
        from warraq_core.punctuation.punctuator import Punctuator

        return Punctuator(self._open("punctuation-restoration", [name or DEFAULT_PUNCTUATOR]))

    def diacritizer(self, *names: str) -> "Diacritizer":
        """Several names make an ensemble."""
        from warraq_core.diacritization.diacritizer import Diacritizer

        return Diacritizer(self._open("diacritization", [*map(diacritizer_name, names)] or [DEFAULT_DIACRITIZER]))

    def transcriber(
        self, name: str | None = None, punctuator: str | bool | None = None, diacritizer: str | bool | None = None
    ) -> "Transcriber":
        """A later stage is a name, True for the default, False for none, or None for what the recogniser names."""
        from warraq_core.transcription.transcriber import Transcriber

        def open_diacritizer(name: str | None) -> "Diacritizer":
            return self.diacritizer(name or LARGE_DIACRITIZER)

        parts = self._open("transcription", [name or DEFAULT_RECOGNIZER])
        return Transcriber(parts, (punctuator, cache(self.punctuator)), (diacritizer, cache(open_diacritizer)))

    def _open(self, task: Task, names: Sequence[str]) -> "Export":
        from warraq_core.runtime.exports import Export

        names = list(map(existing, names))
        export = Export(names, (task, self.precision, self.device), partial(self._load, task, names))
        self.opened.append(export.key)
        return export

    def _load(self, task: Task, names: Sequence[str]) -> "Source":
        from warraq.loading import load_pipeline

        return load_pipeline(task, names, self.precision, self.device).parts()
