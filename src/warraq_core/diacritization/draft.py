"""A document's prose with some words replaced, and the way back from any change of it to the document."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from warraq_core.documents.document import Document
from warraq_core.documents.prose import Field, Prose


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


class Draft:
    def __init__(self, document: Document, replacements: Iterable[Replacement] = ()) -> None:
        self.document, lines = document, document.lines
        self._origins: list[int] = []
        self._ends: dict[int, int] = {}
        parts, position = [], 0
        for start, end, new in [*sorted(replacements), (len(lines), len(lines), "")]:
            parts += [lines[position:start], new]
            self._origins += [*range(position, start), *[start] * len(new)]
            self._ends[start], position = end, end
        self.text = "".join(parts)

    def as_document(self) -> Document:
        """`text`, to be read as it stands, and not searched for markup or wrapped lines again."""
        source, start = Field(self.text), 0
        document = Document.over(source)
        for line in self.text.splitlines(keepends=True):
            document.add(Prose().add(source, start, start + len(line.splitlines()[0])))
            start += len(line)
        return document

    def is_new(self, place: int) -> bool:
        """Whether `text[place]` is part of a replacement."""
        return self._origins[place] in self._ends

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Each word of a replacement stands for all that it replaced."""
        last = self._origins[end - 1]
        return self.document.source_span(self._origins[start], self._ends.get(last, last + 1))

    def characters(self, marked: str) -> list[str]:
        """Each character of `text`, with the marks that follow it in `marked`."""
        starts, position = [], 0
        for character in self.text:
            starts.append(position := marked.index(character, position))
            position += 1
        return [marked[start:end] for start, end in zip(starts, [*starts[1:], len(marked)], strict=False)]

    def write(self, characters: Sequence[str]) -> str | bytes:
        """The document, given what is to stand for each character of `text`."""
        gathered = [""] * len(self.document.lines)
        for origin, character in zip(self._origins, characters, strict=True):
            gathered[origin] += character
        return self.document.rewrite_lines(gathered)
