"""Finds a text's characters again after a stage has inserted marks and changed case."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

_SIGNS = re.compile(r"[\W_]*")
_NON_SPACE = re.compile(r"\S")


@cache
def _letters(count: int) -> re.Pattern[str]:
    return re.compile(rf"(?:[\W_]*+[^\W_]){{{count}}}")


class Changes:
    """No stage inserts a letter or a digit, so those pair off in order and only the signs between them are compared.

    Offsets are asked for in rising order, and memory does not grow with the text.
    """

    def __init__(self, original: str, changed: str) -> None:
        self.original, self.changed = original, changed
        self._start = self._changed_start = 0
        self._places = self._pair_signs()

    def place(self, offset: int) -> int:
        """Where the character at `offset` now stands."""
        while offset >= self._start + len(self._places):
            ahead = self.original[self._start : min(offset, self._start + 4096)]
            count = sum(map(str.isalnum, ahead)) or 1
            while count:
                step = 1 << (count.bit_length() - 1)
                self._start = _skip(self.original, self._start, step)
                self._changed_start = _skip(self.changed, self._changed_start, step)
                count -= step
            self._places = self._pair_signs()
        return self._places[offset - self._start]

    def cut(self, offset: int) -> int:
        """Where to cut the changed text: a mark stays with the word before it, or after a space with the next."""
        if offset == 0:
            return 0
        if offset < len(self.original) and self.original[offset - 1].isspace():
            return self.place(offset - 1) + 1
        return self.place(offset)

    def _pair_signs(self) -> list[int]:
        """The places of the signs up to the next letter, and of that letter."""
        end, place = _end_of_signs(self.original, self._start), _end_of_signs(self.changed, self._changed_start)
        places = [place]
        for sign in reversed(self.original[self._start : end]):
            place -= 1
            while place >= self._changed_start and _plain(self.changed[place]) != _plain(sign):
                place -= 1
            if place < self._changed_start:
                raise ValueError(f"a stage removed {sign!r} from the text")
            places.append(place)
        return places[::-1]


def _skip(text: str, start: int, letters: int) -> int:
    if not (match := _letters(letters).match(text, start)):
        raise ValueError("a stage removed letters from the text")
    return match.end()


def _end_of_signs(text: str, start: int) -> int:
    return match.end() if (match := _SIGNS.match(text, start)) else start


def _plain(sign: str) -> str:
    return " " if sign in "\r\n" else sign.lower()


def split_like(parts: Iterable[str], changed: str) -> list[str]:
    """The changed form of each of the parts that were given to a stage as one text."""
    parts = list(parts)
    if len(parts) == 1:
        return [changed]
    changes, offset, cuts = Changes("".join(parts), changed), 0, [0]
    for part in parts:
        offset += len(part)
        cuts.append(changes.cut(offset))
    return [changed[start:end] for start, end in pairwise(cuts)]


def repeat_changes(originals: Iterable[tuple[str, str]], copies: Iterable[str]) -> list[str]:
    """Makes the same changes in texts that say the same, however they are spaced and divided."""
    characters = (each for original, changed in originals for each in _with_their_marks(original, changed))
    return [_NON_SPACE.sub(lambda _: next(characters), copy) for copy in copies]


def _with_their_marks(original: str, changed: str) -> Iterator[str]:
    return (now for was, now in zip(original, split_like(original, changed), strict=False) if not was.isspace())
