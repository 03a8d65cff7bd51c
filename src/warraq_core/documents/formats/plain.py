"""Plain text, with the tags, links and caption times that get pasted into it."""

import re
from collections.abc import Iterable, Iterator

from warraq_core.documents.document import Document
from warraq_core.documents.inline import LINK_TARGET, TAGS, TEMPLATE, add_inline
from warraq_core.documents.prose import Field, Prose

_TIME = r"\d{1,3}(?::\d{1,2}){1,3}(?:[.,]\d{1,3})?"
_TIMES = rf"{_TIME}(?: *(?:-+>|[-–,]) *{_TIME}(?: +[A-Za-z]\w*:\S+)*)?"
_CUE_NUMBER = rf"\d+[ \t]*(?:\r\n?|\n)(?={_TIME} *-+>)"
_STAMP = rf"(?<![^\r\n])[ \t]*(?:{_CUE_NUMBER})?(?:[\[(]{_TIMES}[\])]|{_TIMES}(?!\S))"
_MARKUP = re.compile(
    rf"(?P<space>{_STAMP})|(?=[<&{{\[\]`\x1b])(?:{TAGS}|{TEMPLATE}|(?P<closer>{LINK_TARGET})"
    rf"|(?P<hidden_link>\[(?=[^\[\]\n]{{0,200}}{LINK_TARGET}))|(?P<code>(?<!\w)`[^`\s](?:[^`\n]{{0,200}}[^`\s])?`))"
)
_UNFINISHED = re.compile(
    r"(?:</?[A-Za-z!][^<>\n]*|<(code|kbd|samp|tt|script|style)\b(?:(?!</\1>).)*|\{[\\{%][^}\n]*|\[[^\]\n]*"
    r"|\]\([^)\n]*|^[^`\n]*(?<!\w)`[^`\s][^`\n]*)\Z"
)
_UNFINISHED_STAMP = re.compile(rf"\s*[\d\[(][\s\d:.,>\[(–-]*|\s*(?:{_CUE_NUMBER})?{_TIME} *-+>[^\r\n]*")
_LONGEST_WAIT = 500
_BLOCK = 95_000


def read(text: str) -> Document:
    return _part(text, "", None)


def spaced_words(text: str) -> list[str]:
    """Each word with its tags whole, spaces and all, and with the spacing that comes before it."""
    return re.findall(r"\s*(?:</?[A-Za-z][^<>\n]{0,2000}>|\S)+(?:\s+$)?", text)


def add_value(prose: Prose, source: Field, start: int = 0) -> Prose:
    """Plain text that is a field of another format."""
    return add_inline(prose, source, start, len(source.text), _MARKUP)


def _part(text: str, before: str, joint: str | None) -> Document:
    """`before` is the character before it in the file, which tells whether it starts a line."""
    source = Field(before + text)
    document = Document(lambda changed: changed.get(source, source.text)[len(before) :])
    are_captions = len(re.findall(_STAMP, text[:2000])) > 1
    document.add(add_value(Prose(wrapped=are_captions), source, len(before)), joint)
    return document


def read_blocks(pieces: Iterable[str]) -> Iterator[Document]:
    """Parts of bounded size, cut between paragraphs or lines where there are any."""
    text, before = "", ""
    for piece in pieces:
        text += piece
        while len(text) > 2 * _BLOCK:
            ends = (text.rfind(end, _BLOCK, 2 * _BLOCK) for end in ("\n\n", "\n\r\n", "\n", "\r", " "))
            cut = next((end + 1 for end in ends if end >= 0), 2 * _BLOCK)
            yield _part(text[:cut], before, "")
            text, before = text[cut:], text[cut - 1]
    yield _part(text, before, "")


def read_live(characters: Iterable[str]) -> Iterator[Document]:
    """Each word once a space ends it, unless it stands in a tag or a time that is not yet whole."""
    text, before = "", "\n"
    for character in characters:
        text += character
        if character.isspace() and not text.isspace() and not _is_unfinished(text, before):
            yield _part(text, before, "")
            text, before = "", character
    yield _part(text, before, "")


def _is_unfinished(text: str, before: str) -> bool:
    starts_line = bool({"\r", "\n"} & set(before + text[: len(text) - len(text.lstrip())]))
    return len(text) < _LONGEST_WAIT and bool(
        _UNFINISHED.search(text.lstrip()) or (starts_line and _UNFINISHED_STAMP.fullmatch(text))
    )
