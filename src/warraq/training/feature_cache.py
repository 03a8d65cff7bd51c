"""A frozen encoder's outputs on disk, filed under a hash of everything that they depend on."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from warraq_core.runtime.cache import cache_folder, fingerprint
from warraq_core.runtime.files import staged_file


def cached_features(samples: np.ndarray, recipe: str, compute: Callable[[], np.ndarray]) -> Path:
    """The `.npy` file of a clip's features. `recipe` names the encoder's weights and every setting."""
    path = cache_folder("features") / f"{fingerprint([np.ascontiguousarray(samples), recipe.encode()])}.npy"
    if not path.exists():
        limit = np.finfo(np.float16).max
        with staged_file(path) as staged:
            np.save(staged, compute().clip(-limit, limit).astype(np.float16))
    return path
