"""Reads a transcript's tokens: which are words, what they already carry, and what must be left alone."""

import unicodedata
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import regex

from warraq_core.documents.inline import without_tags
from warraq_core.languages.casing import Shape, lower, with_shapes
from warraq_core.languages.marks import NOTHING, Case, MarkSet, case_of, ends_sentence, set_case
from warraq_core.languages.splitting import LETTERS, pieces
from warraq_core.punctuation.pauses import Pause

_TOKEN = regex.compile(r"\S+")
_INVISIBLE = regex.compile(r"\p{Cf}")
_PARTS = regex.compile(rf"([^{LETTERS}]*+)(.*[{LETTERS}\p{{M}}])?(.*)", regex.DOTALL)
_TYPED_MARK = regex.compile(r"[\p{Terminal_Punctuation}…—–·՝․]|-+$")
# Arabic and Hebrew vowels, the tatweel, the soft hyphen, and the Armenian marks that stand inside a word.
_UNREAD = regex.compile(r"[\u064b-\u0652\u0670\u0640\u0591-\u05bd\u05c1\u05c2\u00ad՛՜՞]")
_ABBREVIATION = regex.compile(r"(?:\p{L}\.)+\p{L}|ph\.d|mrs?|ms|dr|prof|st|jr|sr|vs|etc|inc|ltd|corp", regex.IGNORECASE)
_ADDRESS = regex.compile(r"://|@|[/\\_#]|\w\.\w\w")
_SOUND = regex.compile(r"\((?:laugh(?:s|ter|ing)|applause|music|inaudible|crosstalk|cough(?:s|ing))\)\W*", regex.I)
_LONGEST_TAG = 8
_SHOUTING_MEMORY = 20


@dataclass(slots=True)
class Word:
    """A token of the transcript. The model reads `core`, and sets `mark` and `case`."""

    text: str
    core: str = ""
    """The word in lower case without what surrounds it; empty for a tag, a speaker's label or a lone sign."""
    typed: str = ""
    """The punctuation that it already has."""
    takes_mark: bool = False
    takes_case: bool = False
    starts_line: bool = False
    closes_turn: bool = False
    attached: bool = False
    """Whether it follows the word before with no space, in a script that needs none."""
    asks: bool = False
    """Whether a question starts here, where Spanish writes ¿, or rests here, where Armenian writes ՞."""
    mark: int = NOTHING
    case: Case = Case.LOWER
    shapes: Sequence[int] | None = None
    """The case of each part, from a model that tells more than `case`."""
    asking: float = 0.0
    """A model's log odds that it `asks`."""
    language: str | None = None
    pause: Pause | None = None
    before: str = ""
    """The spacing that came before it."""
    final_text: str | None = None
    source: Any = field(default=None, repr=False)

    def cased(self, starts_sentence: bool, spellings: Mapping[str, str], language: str | None) -> str:
        if not self.takes_case:
            return self.text
        start, end = _core_span(self.text)
        word, known = self.text[start:end], spellings.get(self.core, "")
        if known.lower() == word.lower():
            word = known
        elif self.shapes is None:
            word = set_case(word, max(self.case, Case.CAPITAL) if starts_sentence else self.case)
        else:
            first = self.shapes[0] or (Shape.CAPITAL if starts_sentence else Shape.LOWER)
            word = with_shapes(word, [first, *self.shapes[1:]], language)
        return self.text[:start] + word + self.text[end:]

    @property
    def spelled(self) -> str:
        return self.text[slice(*_core_span(self.text))]

    def as_read(self, language: str | None) -> str:
        """Like `core`, but in the language's own lower case, with Persian's half space, and without vowel marks."""
        if self.core.isascii() and "I" not in self.text:
            return self.core
        plain = unicodedata.normalize("NFC", _UNREAD.sub("", self.spelled))
        return lower(plain, language).replace("’", "'") or self.core


def _masked(token: str) -> str:
    return _INVISIBLE.sub("\0", token)


def _core_span(token: str) -> tuple[int, int]:
    return (0, len(token)) if token.isalnum() else _PARTS.match(_masked(token)).span(2)


class WordReader:
    """Reads tokens one at a time. A token may change the word before it, or the two before if `waits_two_words`."""

    def __init__(self, marks: MarkSet, waits_two_words: bool = False) -> None:
        self.marks, self.waits_two_words = marks, waits_two_words
        self.previous: Word | None = None
        self._earlier: Word | None = None
        self._tag_room = 0
        self._lower_case_seen: deque[bool] = deque(maxlen=_SHOUTING_MEMORY)

    def read(self, token: str, starts_line: bool = False) -> Word:
        word = Word(token, starts_line=starts_line)
        masked = token if token.isalnum() else _masked(token)
        lead, core, trail = _PARTS.match(masked).groups("")
        typed = "".join(_TYPED_MARK.findall(trail if core else lead))
        if self._in_tag(masked, lead):
            self._pass_mark_back("".join(_TYPED_MARK.findall(masked.rpartition("]")[2])) if "]" in masked else "")
        elif self._is_label(word, core, trail):
            self._close_turn(core)
        elif not core:
            self._pass_mark_back("" if starts_line else typed)
        else:
            self._read_word(word, core.replace("\0", ""), typed, trail)
        return word

    def _read_word(self, word: Word, core: str, typed: str, trail: str) -> None:
        abbreviated = typed.startswith(".") and bool(_ABBREVIATION.fullmatch(core))
        word.core = lower(unicodedata.normalize("NFC", core)).replace("’", "'")
        word.typed = typed[1:] if abbreviated else typed
        word.mark = self.marks.label(word.typed)
        word.takes_mark = not typed and not trail.endswith("/")

        previous = self.previous
        if core.islower() and previous is not None and previous.text.isupper():
            previous.takes_case = False
        # Capitals among lower-case words are meant; a text with nothing else is recased.
        self._lower_case_seen.append(core.islower())
        recasable = core.islower() or (core.isupper() and not any(self._lower_case_seen))
        word.takes_case = recasable and (core.isalnum() or not _ADDRESS.search(word.text))
        self._earlier, self.previous = previous, word

    def _in_tag(self, token: str, lead: str) -> bool:
        room = _LONGEST_TAG if "[" in lead else self._tag_room
        self._tag_room = 0 if "]" in token else max(0, room - 1)
        return room > 0 or bool(_SOUND.fullmatch(token))

    def _is_label(self, word: Word, core: str, trail: str) -> bool:
        if word.text.startswith(">>") and not core:
            return True
        if not core or not trail.startswith(":"):
            return False
        return self._continues_label(core) or word.starts_line or (len(core) > 1 and core.isupper())

    def _continues_label(self, core: str) -> bool:
        """Whether the word before is the first half of `Speaker 1:` or `Ann Lee:`."""
        previous = self.previous
        if previous is None or not core or previous.typed:
            return False
        if core.isdigit() or len(core) == 1:
            return previous.starts_line or previous.text[0].isupper()
        return previous.starts_line and previous.text[0].isupper() and core[0].isupper()

    def _close_turn(self, core: str) -> None:
        if self.previous is not None:
            if self._continues_label(core):
                self.previous.takes_mark = self.previous.takes_case = False
                if self._earlier is not None and self.waits_two_words:
                    self._earlier.closes_turn = True
            self.previous.closes_turn = True
        self.previous = None

    def _pass_mark_back(self, typed: str) -> None:
        if typed and self.previous is not None and not ends_sentence(self.previous.typed):
            self.previous.typed, self.previous.takes_mark = typed, False
            self.previous.mark = self.marks.label(typed)


class Token(NamedTuple):
    start: int
    end: int
    starts_line: bool
    attached: bool


def tokens(text: str) -> Iterator[Token]:
    """What stands between spaces, and in a script without spaces each character with its signs."""
    end = 0
    for match in _TOKEN.finditer(text):
        gap, end = text[end : match.start()], match.start()
        for number, piece in enumerate(pieces(match[0])):
            yield Token(end, end := end + len(piece), not number and ("\n" in gap or "\r" in gap), number > 0)


def read_reference(text: str, marks: MarkSet) -> list[Word]:
    """The words of a punctuated text, each with the mark and the case that it has there."""
    reader = WordReader(marks)
    text, words = without_tags(text), []
    for token in tokens(text):
        if (word := reader.read(text[token.start : token.end])).core:
            word.case, word.attached = case_of(word.spelled), token.attached
            words.append(word)
    _find_questions(words, marks)
    return words


def _find_questions(words: list[Word], marks: MarkSet) -> None:
    start = 0
    for end, last in enumerate(words, start=1):
        if last.mark in marks.endings:
            signed = [word for word in words[start:end] if "¿" in word.text or "՞" in word.text]
            if signed and "՞" in signed[0].text:
                last.mark = marks.question or last.mark
            if last.mark == marks.question:
                (signed or [words[start]])[0].asks = True
            start = end
