"""Tells plain text that was wrapped at a margin from text with one sentence, verse or item a line."""

import re

_PARAGRAPH = re.compile(r"[^\r\n]*+(?:(?:\r\n?|\n)(?=[ \t]*\S)[^\r\n]++)*+")
_SENTENCE_END = re.compile(r"[.!?؟۔…][\"'»”)\]]*\s*$")
_ITEM = re.compile(r"\s*(?:[-*•–—]|\d+[.)-])\s")
_NO_WIDTH = re.compile("[\u064b-\u0652]")
_WIDEST_MARGIN = 132
_FULL = 0.85


def unwrap(text: str) -> str:
    """The text, at the same length, with spaces for the line breaks that fall inside a sentence."""
    return _PARAGRAPH.sub(lambda match: _unwrap_paragraph(match[0]), text)


def _unwrap_paragraph(paragraph: str) -> str:
    lines = paragraph.splitlines(keepends=True)
    # Without full stops nothing shows that a line's end is not a sentence's.
    if len(lines) < 2 or not any(map(_SENTENCE_END.search, lines)):
        return paragraph
    bare = [_NO_WIDTH.sub("", line).rstrip() for line in lines]
    margin = max(map(len, bare))
    if margin > _WIDEST_MARGIN:
        return paragraph
    unfinished = [number for number, line in enumerate(bare[:-1]) if line and not _SENTENCE_END.search(line)]
    full = [
        number
        for number in unfinished
        if " " in bare[number].strip()
        and not _ITEM.match(bare[number + 1])
        and len(bare[number]) + 1 + len(bare[number + 1].lstrip().partition(" ")[0]) > _FULL * margin
    ]
    if len(full) >= 0.75 * len(unfinished):
        for number in full:
            lines[number] = lines[number].replace("\r", " ").replace("\n", " ")
    return "".join(lines)
