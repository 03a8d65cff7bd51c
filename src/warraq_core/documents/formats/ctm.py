"""NIST's time-marked words: a recording, a channel, a start, a duration and a word on each line."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping

from warraq_core.documents.document import Document, splice
from warraq_core.documents.kinds import CTM_LINE
from warraq_core.documents.prose import Field, Prose
from warraq_core.documents.text import lines_of
from warraq_core.errors import InputError

_NOT_A_WORD = re.compile(r"<.*>|\[.*\]|\{.*\}|%\w+|!SIL|@")


def read(text: str) -> Document:
    document, channels = _words(text, 1)
    for words in channels.values():
        for place, word in enumerate(words):
            document.add(word, " " if place else None)
    return document


def read_live(characters: Iterable[str]) -> Iterator[Document]:
    previous = None
    for number, line in enumerate(lines_of(characters), start=1):
        document, channels = _words(line, number)
        for channel, (word,) in channels.items():
            document.add(word, " " if channel == previous else None)
            previous = channel
        yield document


def _words(text: str, first_line: int) -> tuple[Document, dict[tuple[str, str], list[Prose]]]:
    channels: dict[tuple[str, str], list[Prose]] = {}
    start = 0
    for number, line in enumerate(io.StringIO(text, newline=""), start=first_line):
        if line.strip() and not line.lstrip().startswith((";;", "#")):
            if not (match := CTM_LINE.match(line)):
                raise InputError(f"line {number} is not CTM's recording, channel, start, duration and word")
            if not _NOT_A_WORD.fullmatch(match["word"]):
                time = None if "*" in line[: match.start("word")] else _time(match["start"], match["duration"])
                word = Prose(time=time).add(Field(match["word"], start + match.start("word")))
                channels.setdefault((match["recording"], match["channel"]), []).append(word)
        start += len(line)

    def assemble(changed: Mapping[Field, str]) -> str:
        return splice(text, ((old.offset, old.offset + len(old.text), _one_word(new)) for old, new in changed.items()))

    return Document(assemble), channels


def _one_word(text: str) -> str:
    """A space would make another column, whether before a mark or between the words of a spelled number."""
    return "".join(re.sub(r" (?=\w)", "_", text).split())


def _time(start: str, duration: str) -> tuple[float, float]:
    return float(start), float(start) + float(duration)
