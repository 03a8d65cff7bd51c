"""SRT, WebVTT and SBV. Sentences run across lines and cues, and end where the speaker changes."""

import io
import re
from collections.abc import Iterable, Iterator

from warraq_core.documents.cues import Role, cue_times, label_lines, spoken, voice_of
from warraq_core.documents.document import BREAK, WRAP, Document
from warraq_core.documents.prose import Field, Prose
from warraq_core.documents.text import lines_of

_DIALOGUE_DASH = re.compile(r"\s*[-–—](?![-\d])")
_WORD_TIME = re.compile(r"<\d[\d:.]*>")
_LONG_SILENCE = 4.0


def read(text: str) -> Document:
    source, reader, start = Field(text), _Reader(), 0
    document = Document.over(source)
    for role, line in label_lines(io.StringIO(text, newline="")):
        reader.take(document, role, source, start, line)
        start += len(line)
    return document


def read_live(characters: Iterable[str]) -> Iterator[Document]:
    reader = _Reader()
    for role, line in label_lines(lines_of(characters)):
        document = Document.over(source := Field(line))
        reader.take(document, role, source, 0, line)
        yield document


def joint_after(silence: float) -> str:
    return BREAK if silence >= _LONG_SILENCE else WRAP


class _Reader:
    def __init__(self) -> None:
        self._last: Prose | None = None
        self._voice: str | None = None
        self._cue_end = self._silence = 0.0
        self._starts_cue = self._rolls = False

    def take(self, document: Document, role: Role, source: Field, start: int, line: str) -> None:
        if role == "timing":
            cue_start, cue_end = cue_times(line) or (self._cue_end, self._cue_end)
            self._silence, self._cue_end, self._starts_cue = cue_start - self._cue_end, cue_end, True
        elif role == "text" and (prose := spoken(source, start, start + len(line.rstrip()))).text.strip():
            has_word_times = bool(_WORD_TIME.search(line))
            if has_word_times or not self._is_copy(document, prose):
                voice = voice_of(line) or self._voice
                is_turn = self._last is None or voice != self._voice or _DIALOGUE_DASH.match(prose.text)
                document.add(prose, None if is_turn else joint_after(self._silence))
                self._last, self._voice = prose, voice
            self._rolls |= has_word_times
            self._starts_cue, self._silence = False, 0.0

    def _is_copy(self, document: Document, prose: Prose) -> bool:
        """Rolling captions, such as YouTube's automatic ones, show a line again at the top of the next cues."""
        if self._last is None or not self._starts_cue or self._silence > 0.1:
            return False
        return (self._rolls or len(prose.text.split()) > 3) and document.add_copy([prose], [self._last])
