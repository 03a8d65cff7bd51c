"""A loaded model as the `Parts` from which the core assembles its stage."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from warraq.export.engine import BUILDING
from warraq_core.runtime.exports import Base
from warraq_core.runtime.runner import Runner

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


class Blueprint:
    """`runners` and `files` say how each is made. `bases` are the pretrained models that they load."""

    def __init__(
        self,
        settings: "DataclassInstance",
        runners: Mapping[str, Callable[[], Runner]],
        files: Mapping[str, Callable[[], bytes]],
        bases: Sequence[Base] = (),
    ) -> None:
        # Through JSON, so that a stage is given the same values here as from an export.
        self.settings = json.loads(json.dumps(asdict(settings)))
        self.bases = bases
        self._makers, self._files = runners, files
        self._runners: dict[str, Runner] = {}

    def file(self, name: str) -> bytes:
        return self._files[name]()

    def runner(self, name: str) -> Runner:
        if name not in self._runners:
            with BUILDING:
                self._runners[name] = self._runners.get(name) or self._makers[name]()
        return self._runners[name]
