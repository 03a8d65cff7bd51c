"""Text examples with the context encoder's states, which are computed once for each distinct line and kept on disk."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from warraq.diacritization.context import FrozenContextEncoder
from warraq.diacritization.examples import TextExamples
from warraq.training.examples import Examples
from warraq.training.feature_cache import cached_features
from warraq.training.processes import own_share_first
from warraq_core.diacritization import script
from warraq_core.diacritization.context import ContextReader
from warraq_core.runtime.batching import groups
from warraq_core.runtime.progress import track

_LINES_A_FILE = 4000


class ContextExamples(Examples):
    """The encoder reads whole lines, as it will in use, however the windows cut them."""

    def __init__(self, text: TextExamples, encoder: FrozenContextEncoder) -> None:
        self.text, self.lengths = text, text.lengths
        tokens, ends = text.ids.tobytes(), np.flatnonzero(text.ends_line) + 1
        lines = [tokens[start:end] for start, end in pairwise([0, *ends.tolist()])]
        numbers = {line: number for number, line in enumerate(dict.fromkeys(lines))}
        self._files = _encode(list(groups(numbers, _LINES_A_FILE)), encoder)

        words_before = np.append(0, np.cumsum(~script.is_letter(text.ids), dtype=np.int32))
        counts = np.diff(words_before[ends], prepend=0)
        line_numbers = np.array([numbers[line] for line in lines])
        first_rows = np.append(0, np.cumsum(counts[np.unique(line_numbers, return_index=True)[1]]))
        self._rows = np.arange(counts.sum()) + np.repeat(first_rows[line_numbers] - np.cumsum(counts) + counts, counts)
        self._file_starts = first_rows[:-1:_LINES_A_FILE]
        self._first_words, self._last_words = words_before[text.bounds[:-1]], words_before[text.bounds[1:] - 1]

    def __getitem__(self, index: int) -> dict[str, Any]:
        rows = self._rows[self._first_words[index] : self._last_words[index] + 1]
        files = np.searchsorted(self._file_starts, rows, "right") - 1
        places = zip(files.tolist(), (rows - self._file_starts[files]).tolist(), strict=True)
        return self.text[index] | {"context_states": np.array([self._files[file][row] for file, row in places])}


def _encode(blocks: list[list[bytes]], encoder: FrozenContextEncoder) -> list[np.ndarray]:
    engine = encoder.engine("fast")

    def states(lines: list[bytes]) -> np.ndarray:
        return np.concatenate(ContextReader(encoder.tokenizer, engine.runner).read(lines))

    files = {}
    for number in track(own_share_first(len(blocks)), "Reading the text", len(blocks)):
        tokens = np.frombuffer(bytes([script.PAD]).join(blocks[number]), np.uint8)
        path = cached_features(engine.fingerprint, tokens, "word means", partial(states, blocks[number]))
        files[number] = np.asarray(np.load(path, mmap_mode="r"))
    return [files[number] for number in range(len(blocks))]
