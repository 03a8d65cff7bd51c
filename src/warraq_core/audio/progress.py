"""A progress bar over a recording."""

from collections.abc import Iterable, Iterator

import numpy as np

from warraq_core.audio.decoding import SAMPLE_RATE, Audio, stated_seconds
from warraq_core.runtime.progress import bar, on_terminal


def audio_progress(blocks: Iterable[np.ndarray], source: Audio, description: str) -> Iterator[np.ndarray]:
    """Counts the seconds of a recording as its blocks are read."""
    total = stated_seconds(source) if on_terminal() else None
    shape = "{l_bar}{bar}| {n:.0f}/{total:.0f} s [{elapsed}<{remaining}]" if total else "{desc}: {n:.0f} s [{elapsed}]"
    with bar(desc=description, total=total, bar_format=shape) as shown:
        for block in blocks:
            yield block
            shown.update(min(len(block) / SAMPLE_RATE, total - shown.n) if total else len(block) / SAMPLE_RATE)
