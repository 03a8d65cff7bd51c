"""A user's file as passages of plain prose, which is written back with nothing else changed."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from warraq_core.documents.changes import repeat_changes, split_like
from warraq_core.documents.prose import Edit, Field, Prose
from warraq_core.documents.wrapping import unwrap

Assemble = Callable[[Mapping[Field, str]], str | bytes]
"""Makes the file from the new text of the fields that changed."""

WRAP, BREAK = "\n", "\r\n"
"""Joints that start a line: the sentence runs on over a wrap, and is likely to end at a break."""

_LINE_BREAK = re.compile(r"[\r\n]")


class WordTime(NamedTuple):
    """`text[start:end]` was spoken from `start_seconds` to `end_seconds`."""

    start: int
    end: int
    start_seconds: float
    end_seconds: float


@dataclass(frozen=True)
class Passage:
    """Prose that is read on its own: its end is the end of a sentence, and a line break in it need not be."""

    text: str
    times: Sequence[WordTime] = ()


class Document:
    """Give each of the `passages` to a stage that only inserts marks and sets case, and the results to `write`.

    A stage that reads line by line takes `lines` instead, and gives the result to `write_lines`.
    """

    def __init__(self, assemble: Assemble) -> None:
        self.assemble = assemble
        self.continues = False
        """Whether the first passage carries on the last one of the part before, in a file that comes in parts."""
        self._passages: list[list[tuple[str, Prose]]] = []
        self._copies: list[tuple[Sequence[Prose], Sequence[Prose]]] = []

    @classmethod
    def over(cls, source: Field) -> "Document":
        """For a file that is one field."""
        return cls(lambda changed: changed.get(source, source.text))

    def add(self, prose: Prose, joint: str | None = None) -> None:
        """Starts a passage, or carries the last one on after `joint`: nothing, a space, `WRAP` or `BREAK`."""
        if not prose.text:
            return
        if joint is None or not self._passages:
            self.continues |= joint is not None
            self._passages.append([])
        self._passages[-1].append((joint or "", prose))

    def add_copy(self, copy: Sequence[Prose], original: Sequence[Prose]) -> bool:
        """Has prose that repeats other prose changed in the same way. False if they are not the same words."""
        said, repeated = ("".join("".join(prose.text.split()) for prose in each) for each in (original, copy))
        if said == repeated:
            self._copies.append((copy, original))
        return said == repeated

    @cached_property
    def passages(self) -> list[Passage]:
        passages = []
        for members in self._passages:
            times, end = [], 0
            for joint, prose in members:
                end += len(joint) + len(prose.text)
                if prose.time and (word := prose.text.strip()):
                    start = end - len(prose.text.lstrip())
                    times.append(WordTime(start, start + len(word), *prose.time))
            passages.append(Passage("".join(joint + prose.text for joint, prose in members), times))
        return passages

    def write(self, texts: Iterable[str]) -> str | bytes:
        """Bytes only for a file that is not text."""
        for members, text in zip(self._passages, texts, strict=True):
            parts = [part for joint, prose in members for part in (joint, prose.text)]
            changed = [text] if len(parts) == 2 and not parts[0] else split_like(parts, text)[1::2]
            for (_, prose), each in zip(members, changed, strict=True):
                prose.changed = each
        for copy, original in reversed(self._copies):
            repeated = repeat_changes(((each.text, each.changed) for each in original), (each.text for each in copy))
            for prose, each in zip(copy, repeated, strict=True):
                prose.changed = each
        every = [*(prose for _, prose in self._members), *(prose for copy, _ in self._copies for prose in copy)]
        return self._edited(edit for prose in every for edit in prose.edits())

    def rewrite_lines(self, characters: Sequence[str]) -> str | bytes:
        """For a stage that replaces words: `characters` has what is to stand for each one of `lines`.

        A line break stays, and a space can only be dropped.
        """
        new: dict[Prose, list[str]] = {}
        for start, (_, prose) in zip(self._line_offsets, self._members, strict=True):
            pairs = zip(prose.text, characters[start : start + len(prose.text)], strict=True)
            new[prose] = [old if old.isspace() and (now or old != " ") else now for old, now in pairs]
        for copy, original in reversed(self._copies):
            said = (
                now for each in original for old, now in zip(each.text, new.get(each, ()), strict=True) if old.strip()
            )
            new |= {prose: [old if old.isspace() else next(said) for old in prose.text] for prose in copy}
        return self._edited(edit for prose, each in new.items() for edit in prose.replacements(each))

    def _edited(self, edits: Iterable[Edit]) -> str | bytes:
        fields: dict[Field, list[Edit]] = defaultdict(list)
        for edit in edits:
            fields[edit.field].append(edit)
        return self.assemble({field: splice(field.text, (edit[1:] for edit in each)) for field, each in fields.items()})

    @cached_property
    def lines(self) -> str:
        """All the passages, with line breaks only where a sentence does not run on."""
        return "\n".join(
            "".join((" " if joint == WRAP else joint) + _unwrapped(prose) for joint, prose in members)
            for members in self._passages
        )

    def write_lines(self, changed: str) -> str | bytes:
        parts = [part for passage in self.passages for part in ("\n", passage.text)][1:]
        texts = split_like(parts, changed)[::2] if parts else []
        return self.write(map(_rewrapped, parts[::2], texts))

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Where `lines[start:end]` stands in the file."""

        def in_source(offset: int) -> int:
            number = bisect_right(self._line_offsets, offset) - 1
            return self._members[number][1].source_offset(offset - self._line_offsets[number])

        return in_source(start), in_source(end - 1) + 1

    @cached_property
    def _members(self) -> list[tuple[int, Prose]]:
        """Each prose, after the length of what comes between it and the last in `lines`."""
        return [
            (len(joint) + (number > 0 and place == 0), prose)
            for number, members in enumerate(self._passages)
            for place, (joint, prose) in enumerate(members)
        ]

    @cached_property
    def _line_offsets(self) -> list[int]:
        ends = accumulate(between + len(prose.text) for between, prose in self._members)
        return [end - len(prose.text) for end, (_, prose) in zip(ends, self._members, strict=True)]


def _unwrapped(prose: Prose) -> str:
    return _LINE_BREAK.sub(" ", prose.text) if prose.wrapped else unwrap(prose.text)


def _rewrapped(original: str, changed: str) -> str:
    """Puts back the line breaks that a stage was given as spaces."""
    if all(original.count(sign) == changed.count(sign) for sign in "\r\n"):
        return changed
    parts = re.split(r"([\r\n])", original)
    written = split_like(parts, changed)
    written[1::2] = parts[1::2]
    return "".join(written)


def splice(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    parts, position = [], 0
    for start, end, new in sorted(replacements):
        parts += [text[position:start], new]
        position = end
    return "".join([*parts, text[position:]])
