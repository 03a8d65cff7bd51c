"""The decisions of a tagger that reads both ways: overlapping windows for a text, and one window a word when live."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from warraq_core.languages.casing import PARTS
from warraq_core.languages.marks import NOTHING
from warraq_core.languages.splitting import is_unspaced
from warraq_core.punctuation.encoding import Unit, WindowEncoder, fitting, stacked
from warraq_core.punctuation.settings import PunctuatorSettings
from warraq_core.punctuation.stream import Stream
from warraq_core.punctuation.words import Word
from warraq_core.runtime.batching import sorted_batches
from warraq_core.runtime.runner import Runner

_TOKENS_AT_ONCE = 512
_CHARACTERS_A_WORD = 2


@dataclass(frozen=True)
class _Window:
    stream: Stream
    units: Sequence[Unit]
    words: Sequence[Word]
    """Those that the units' numbers refer to."""
    decided: range
    """The places of the units that this window decides. The others are their context."""


class WindowTagging:
    def __init__(self, settings: PunctuatorSettings, encoder: WindowEncoder, tagger: Runner) -> None:
        self.settings, self.encoder, self.tagger = settings, encoder, tagger
        self.on_decision: Callable[[Word, np.ndarray], None] | None = None

    def advance(self, streams: Sequence[Stream]) -> None:
        windows = [window for stream in streams if stream.waiting for window in self._windows(stream)]
        inputs = [self.encoder.window(window.units) for window in windows]
        logits: dict[int, np.ndarray] = {}
        for batch in sorted_batches([len(each["input_ids"]) for each in inputs], _TOKENS_AT_ONCE):
            outputs = self.tagger(*stacked([inputs[index] for index in batch]).values())[0]
            logits.update(zip(batch.tolist(), outputs, strict=True))
        for index, window in enumerate(windows):
            self._decide(window, logits[index])

    def _windows(self, stream: Stream) -> Iterator[_Window]:
        if stream.memory is None:
            stream.memory = deque(maxlen=_CHARACTERS_A_WORD * self.settings.carried_tokens)
        words = [*stream.memory, *stream.waiting]
        return (self._one_a_word if stream.pace == "words" else self._overlapping)(stream, words)

    def _one_a_word(self, stream: Stream, words: list[Word]) -> Iterator[_Window]:
        """Each window ends with its word's lookahead, so that no decision depends on how the text arrived."""
        for number in range(len(stream.memory), len(words)):
            ahead = _words_to_wait_for(words[number + 1 :][: _CHARACTERS_A_WORD * stream.lookahead], stream.lookahead)
            if ahead is None and not stream.draining:
                return
            first = max(0, number - stream.memory.maxlen)
            seen = words[first : len(words) if ahead is None else number + 1 + ahead]
            units = self.encoder.units(seen, stream.marks)
            place = next(place for place, unit in enumerate(units) if first + unit.word >= number)
            if first + units[place].word == number:
                start = place - _context(units[:place], self.settings.carried_tokens)
                yield _Window(stream, units[start:], seen, range(place - start, place - start + 1))

    def _overlapping(self, stream: Stream, words: list[Word]) -> Iterator[_Window]:
        units, margin = self.encoder.units(words, stream.marks), self.settings.carried_tokens // 2
        first = sum(unit.word < len(stream.memory) for unit in units)
        while first < len(units):
            start = first - _context(units[max(0, first - margin) : first], margin)
            size = fitting(units[start : start + self.settings.context_tokens], self.settings.context_tokens)
            stop = max(first + 1, start + size)
            if stop < len(units):
                last = max(first + 1, stop - _context(units[first:stop], margin))
            elif stream.draining:
                last = stop
            elif stream.pace == "whole" or (last := stop - stream.lookahead) <= first:
                return
            yield _Window(stream, units[start:stop], words, range(first - start, last - start))
            first = last

    def _decide(self, window: _Window, logits: np.ndarray) -> None:
        stream, labels = window.stream, len(window.stream.marks)
        shapes = logits[:, labels + 2 :].reshape(len(logits), PARTS, -1).argmax(2).tolist()
        for place in window.decided:
            word = window.words[window.units[place].word]
            while stream.waiting[0] is not word:  # it ends inside a token, where no mark goes
                stream.memory.append(stream.waiting[0])
                stream.waiting[0].mark = NOTHING
                stream.settle()
            scores = logits[place, : labels + 2].tolist()
            word.shapes, word.asking = shapes[place], scores[labels + 1] - scores[labels]
            biases = self.settings.biases(len(window.units) - 1 - place, stream.language)
            if self.on_decision:
                self.on_decision(word, logits[place, :labels])
            stream.memory.append(word)
            stream.decide([score + bias for score, bias in zip(scores, biases, strict=False)])


def _context(before: Sequence[Unit], tokens: int) -> int:
    """How many of the last units make up at most this many tokens."""
    return sum(total <= tokens for total in accumulate(map(len, reversed(before))))


def _words_to_wait_for(following: Sequence[Word], lookahead: int) -> int | None:
    """How many of them make up the lookahead, or None if they are too few."""
    sizes = (1 if is_unspaced(word.core) else _CHARACTERS_A_WORD for word in following)
    totals = enumerate(accumulate(sizes, initial=0))
    return next((count for count, total in totals if total >= _CHARACTERS_A_WORD * lookahead), None)
