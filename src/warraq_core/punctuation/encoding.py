"""Words as the tokens that a window tagger reads, the same in training and in use."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from warraq_core.languages.casing import PARTS, Shape
from warraq_core.languages.marks import MarkSet
from warraq_core.languages.splitting import never_spaced
from warraq_core.punctuation.words import Word
from warraq_core.runtime.batching import pad

if TYPE_CHECKING:
    from tokenizers import Tokenizer

# A word's ending says more about the sentence than its middle does.
_FIRST_TOKENS, _LAST_TOKENS = 5, 7
_LONGEST_WORD = 200


def output_sizes(marks: Sequence[str]) -> list[int]:
    """A word's logits are for its mark, whether it opens a question, and the shape of each of its parts."""
    return [1 + len(marks), 2, *[len(Shape)] * PARTS]


@dataclass(frozen=True, slots=True)
class Unit:
    """The tokens up to the next place where a mark can go."""

    word: int
    """The number of the word that ends there. In a script without spaces one token may hold several."""
    ids: tuple[int, ...]
    hint: tuple[int, ...] = ()
    """The token of a mark that is already there."""

    def __len__(self) -> int:
        return len(self.ids) + len(self.hint)


class WindowEncoder:
    def __init__(self, backend: "Tokenizer", start: int, end: int, marks: Sequence[str]) -> None:
        self.backend, self.start, self.end = backend, start, end
        self._hints = [(), *((backend.encode(mark, add_special_tokens=False).ids[-1],) for mark in marks)]
        self._of_word = lru_cache(maxsize=100_000)(self._encode_word)

    def units(self, words: Sequence[Word], marks: MarkSet) -> list[Unit]:
        """Each word's typed mark is read too."""
        forms = [word.as_read(marks.language) for word in words]
        units: list[Unit] = []
        first = 0
        for last, word in enumerate(words):
            hint = self._hints[word.mark] if word.typed else ()
            runs_on = last + 1 < len(words) and (words[last + 1].attached or never_spaced(*forms[last : last + 2]))
            if runs_on and not hint and not word.closes_turn:
                continue
            run = self._of_run(forms[first : last + 1]) if last > first else [(0, self._of_word(forms[last]))]
            units += [Unit(first + number, ids, hint if first + number == last else ()) for number, ids in run]
            first = last + 1
        return units

    def _encode_word(self, form: str) -> tuple[int, ...]:
        if len(form) > _LONGEST_WORD:
            form = form[: _LONGEST_WORD // 2] + form[-_LONGEST_WORD // 2 :]
        return self._shortened(self.backend.encode(f" {form}", add_special_tokens=False).ids)

    def _of_run(self, forms: Sequence[str]) -> list[tuple[int, tuple[int, ...]]]:
        """Tokenized together, as the encoder met such text in its pretraining."""
        encoding = self.backend.encode("".join(forms), add_special_tokens=False)
        word_ending_at = {end: number for number, end in enumerate(accumulate(map(len, forms[:-1])))}
        # Where tokens share an end, as a leading space does with the first character, the last one counts.
        last_token = {word_ending_at.get(end): place for place, (_, end) in enumerate(encoding.offsets[:-1], start=1)}
        cuts = [(number, place) for number, place in last_token.items() if number is not None]
        cuts = [cut for cut in cuts if encoding.offsets[cut[1]][0] >= encoding.offsets[cut[1] - 1][1]]
        ids, run, start = encoding.ids, [], 0
        for number, stop in (*cuts, (len(forms) - 1, len(ids))):
            run.append((number, self._shortened(ids[start:stop])))
            start = stop
        return run

    def _shortened(self, ids: Sequence[int]) -> tuple[int, ...]:
        if len(ids) > _FIRST_TOKENS + _LAST_TOKENS:
            return (*ids[:_FIRST_TOKENS], *ids[-_LAST_TOKENS:])
        return tuple(ids) or (self.start,)

    def window(self, units: Sequence[Unit]) -> dict[str, np.ndarray]:
        ids, starts, ends = [self.start], [], []
        for unit in units:
            starts.append(len(ids))
            ends.append(len(ids) + len(unit.ids) - 1)
            ids += unit.ids + unit.hint
        ids.append(self.end)
        window = {"input_ids": ids, "attention_mask": [1] * len(ids), "word_starts": starts, "word_ends": ends}
        return {name: np.array(values, dtype=np.int64) for name, values in window.items()}


def fitting(units: Sequence[Unit], tokens: int) -> int:
    """How many of the first units a window of this many tokens holds, and at least one."""
    return max(1, sum(total <= tokens - 2 for total in accumulate(map(len, units[:tokens]))))


def stacked(windows: Sequence[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """A batch, in the order of the tagger's arguments."""
    return {name: pad([window[name] for window in windows]) for name in windows[0]}
