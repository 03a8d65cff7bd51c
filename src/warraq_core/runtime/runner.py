"""What a stage is assembled from."""

from collections.abc import Mapping
from typing import Any, Literal, Protocol

import numpy as np

Precision = Literal["fast", "full"]


class Runner(Protocol):
    """A network, as a function from arrays to arrays that several threads may call."""

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]: ...

    def resident(self, array: np.ndarray) -> np.ndarray:
        """An input for many calls, which is then copied to a GPU only once."""


class Parts(Protocol):
    """A model as the core sees it. Files and runners are made ready when they are first asked for."""

    @property
    def settings(self) -> Mapping[str, Any]:
        """The fields of the stage's settings class, as JSON holds them."""

    def file(self, name: str) -> bytes: ...

    def runner(self, name: str) -> Runner: ...
