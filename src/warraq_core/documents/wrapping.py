"""Tells plain text that was wrapped at a margin from text with one sentence, verse or item a line."""

import re

_PARAGRAPH = re.compile(r"[^\r\n]*+(?:(?:\r\n?|\n)(?=[ \t]*\S)[^\r\n]++)*+")
_SENTENCE_END = re.compile(r"[.!?؟۔…][\"'»”)\]]*\s*$")
_ITEM = re.compile(r"\s*(?:[-*•–—]|\d+[.)-])\s")
_NO_WIDTH = re.compile("[\u064b-\u0652]")
_NARROWEST_MARGIN, _WIDEST_MARGIN = 40, 132
_FULL = 0.85


def unwrap(text: str) -> str:
    """The text, at the same length, with spaces for the line breaks that fall inside a sentence."""
    return _PARAGRAPH.sub(lambda match: _unwrap_paragraph(match[0]), text)


def _unwrap_paragraph(paragraph: str) -> str:
    lines = paragraph.splitlines(keepends=True)
    if len(lines) < 2 or any(len(line) > 2 * _WIDEST_MARGIN for line in lines):
        return paragraph
    bare = [_NO_WIDTH.sub("", line).rstrip() for line in lines]
    margin = max(map(len, bare))
    unfinished = [number for number, line in enumerate(bare[:-1]) if line and not _SENTENCE_END.search(line)]
    # Without sentence marks only the shape shows it: every line but a short last one is as full as it can be.
    has_marks = any(map(_SENTENCE_END.search, bare))
    has_shape = len(lines) > 2 and margin >= _NARROWEST_MARGIN and len(bare[-1]) < _FULL * margin
    if margin > _WIDEST_MARGIN or not (has_marks or has_shape):
        return paragraph
    width = _FULL * margin if has_marks else margin
    full = [number for number in unfinished if _is_full(bare[number], bare[number + 1], width)]
    if len(full) >= (0.75 if has_marks else 1) * len(unfinished):
        for number in full:
            lines[number] = lines[number].replace("\r", " ").replace("\n", " ")
    return "".join(lines)


def _is_full(line: str, following: str, width: float) -> bool:
    next_word = following.lstrip().partition(" ")[0]
    return " " in line.strip() and not _ITEM.match(following) and len(line) + 1 + len(next_word) > width
