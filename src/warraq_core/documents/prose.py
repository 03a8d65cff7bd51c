"""A stretch of prose, which remembers where in a file each of its characters came from."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from warraq_core.documents.addresses import address_spans
from warraq_core.documents.changes import Changes, split_like

_FULL_STOPS = ".。۔।։።"
_NOT_ASCII_LETTER = re.compile(r"[^A-Za-z0-9]")


@dataclass(eq=False)
class Field:
    """A string that holds prose: a whole text file, a table's cell, a JSON value or a run of a Word file."""

    text: str
    offset: int = 0
    """Where it starts in the file."""


class Edit(NamedTuple):
    field: Field
    start: int
    end: int
    text: str


class _Piece(NamedTuple):
    text: str
    field: Field | None
    start: int
    end: int


@dataclass(eq=False)
class Prose:
    """A format's reader adds the pieces in the order in which they are read, and leaves the markup out."""

    wrapped: bool = True
    """Whether its line breaks are only layout."""
    is_title: bool = False
    """A heading or a table's cell, which takes no closing full stop."""
    time: tuple[float, float] | None = None
    """In seconds, if it is one timed word."""
    changed: str = ""
    """What a stage made of `text`."""
    _pieces: list[_Piece] = field(default_factory=list)
    _fixed: set[int] = field(default_factory=set)
    _closers: dict[int, Edit] = field(default_factory=dict)

    def add(self, source: Field, start: int = 0, end: int | None = None, fixed: bool = False) -> "Prose":
        """Text as it stands. If `fixed`, as code is, it counts as one word, and marks go only around it."""
        if text := source.text[start:end]:
            if fixed:
                self._fixed.add(len(self._pieces))
            self._pieces.append(_Piece(text, source, start, start + len(text)))
        return self

    def add_escaped(self, source: Field, start: int, end: int, meaning: str) -> None:
        self._pieces.append(_Piece(meaning, source, start, end))

    def add_space(self, space: str = " ") -> None:
        """What parts two words, however the file writes it."""
        self._pieces.append(_Piece(space, None, 0, 0))

    def add_closer(self, source: Field, end: int) -> None:
        """Markup that ends at `end`, such as a link's, and that punctuation should follow."""
        self._closers[len(self._pieces) - 1] = Edit(source, end, end, "")

    @cached_property
    def shown(self) -> str:
        """What a reader of the file sees."""
        return "".join(piece.text for piece in self._pieces)

    @cached_property
    def text(self) -> str:
        """What a stage reads. Code and addresses are masked as words of the same length, in no language."""
        parts, position = [], 0
        for start, end in self._masked:
            inner = _NOT_ASCII_LETTER.sub("_", self.shown[start + 1 : end - 1])
            parts += [self.shown[position:start], f"x{inner}x"[: end - start]]
            position = end
        return "".join(parts) + self.shown[position:]

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(piece.text) for piece in self._pieces)]

    @cached_property
    def _masked(self) -> list[tuple[int, int]]:
        fixed = [(self._starts[number], self._starts[number + 1]) for number in self._fixed]
        spans: list[tuple[int, int]] = []
        for start, end in sorted([*fixed, *address_spans(self.shown)]):
            if spans and start <= spans[-1][1]:
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
            elif start < end:
                spans.append((start, end))
        return spans

    def source_offset(self, offset: int) -> int:
        """Where in the file the character at `offset` stands, or for a space that it lacks, the end of the last."""
        number = min(bisect_right(self._starts, offset), len(self._pieces)) - 1
        while number > 0 and self._pieces[number].field is None:
            number -= 1
        piece = self._pieces[number]
        inside = offset - self._starts[number]
        return (piece.field.offset if piece.field else 0) + (
            piece.start + inside if inside < len(piece.text) else piece.end
        )

    def edits(self) -> Iterator[Edit]:
        if self.changed == self.text:
            return
        written = split_like((piece.text for piece in self._pieces), self._unmasked())
        for number, (piece, text) in enumerate(zip(self._pieces, written, strict=True)):
            if piece.field is None or text == piece.text:
                continue
            closer = self._closers.get(number)
            kept = _end_of_word(piece.text, text) if closer else len(text)
            source = piece.field.text[piece.start : piece.end]
            spelled = text[:kept] if source == piece.text else _escaped(source, piece.text, text[:kept])
            yield Edit(piece.field, piece.start, piece.end, spelled)
            if closer:
                yield closer._replace(text=text[kept:])

    def replacements(self, characters: Sequence[str]) -> Iterator[Edit]:
        """`characters` has what is to stand for each one of `text`. Masked ones stay as they are."""
        new = list(characters)
        for start, end in self._masked:
            new[start:end] = self.shown[start:end]
        for start, piece in zip(self._starts, self._pieces, strict=False):
            text = "".join(new[start : start + len(piece.text)])
            if piece.field is not None and text != piece.text:
                source = piece.field.text[piece.start : piece.end]
                yield Edit(piece.field, piece.start, piece.end, text.replace(piece.text, source, 1))

    def _unmasked(self) -> str:
        changes, parts, position = Changes(self.text, self.changed), [], 0
        for start, end in self._masked:
            parts += [self.changed[position : changes.place(start)], self.shown[start:end]]
            position = changes.place(end - 1) + 1
        changed = "".join(parts) + self.changed[position:]
        body = changed.rstrip()
        if self.is_title and body[-1:] in _FULL_STOPS and body[-1:] != self.shown.rstrip()[-1:]:
            return body[:-1] + changed[len(body) :]
        return changed


def _end_of_word(original: str, changed: str) -> int:
    """Where the punctuation that was added at the end starts. Vowel marks belong to their letter."""
    end = Changes(original, changed).place(len(original) - 1) + 1
    while end < len(changed) and unicodedata.combining(changed[end]):
        end += 1
    return end


def _escaped(source: str, meaning: str, changed: str) -> str:
    """An escape with the marks that were put around its meaning. `&eacute;` can also become `&Eacute;`."""
    import html

    changes = Changes(meaning, changed)
    start, end = changes.place(0), changes.place(len(meaning) - 1) + 1
    recased = source[:2].swapcase() + source[2:]
    return changed[:start] + (recased if html.unescape(recased) == changed[start:end] else source) + changed[end:]
