"""Markdown, as CommonMark with tables. Front matter, code, formulas and link targets stay as they are."""

import re
from collections.abc import Collection, Mapping

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference

from warraq_core.documents.document import Document
from warraq_core.documents.formats.page import add_page
from warraq_core.documents.inline import LINK_TARGET, TAGS, TEMPLATE, add_inline
from warraq_core.documents.kinds import FRONT_MATTER
from warraq_core.documents.prose import Field, Prose

_LINE_END = re.compile(r"\r\n?|\n")
_LABEL = r"(?:[^\[\]\\]|\\.){0,999}"
_WORD = r"[\w\u064b-\u0652]"
_INLINE = (
    r"(?P<escape>\\[!-/:-@\[-`{-~])|(?P<line>\\?(?:\r\n?|\n)[ \t>]*)"
    r"|(?P<code>(?<!`)(?P<ticks>`+)(?!`)[\s\S]+?(?<!`)(?P=ticks)(?!`)|\$\$[\s\S]+?\$\$|\$[^\s$\d](?:[^$\n]*[^\s$])?\$"
    r"|<(?:[A-Za-z][\w+.-]+:|[^\s<>@]+@)[^\s<>]*>|\[\[[^\[\]]+\]\])"
    rf"|(?P<space>!\[{_LABEL}(?:{LINK_TARGET}|\]\[{_LABEL}\])|<!--[\s\S]*?-->|\[\^[^\s\]]+\]:"
    r"|\[(?:[ xX]|![A-Z]+)\](?!\S)|\{[#:.][^{}]*\}|:::[^\r\n]*|<[A-Za-z][^<>\n]*\n[^<>]*>)"
    rf"|(?P<closer>{LINK_TARGET}|\]\[(?!\^){_LABEL}\]|\[\^[^\s\]]+\]|(?<![\s*~])(?:\*+|~~)|(?<![\s_])_+(?!{_WORD}))"
    rf"|(?P<hidden_opener>\[(?=(?:{_LABEL}|!\[{_LABEL}{LINK_TARGET})\][(\[])|(?:\*+|~~|(?<!{_WORD})_+)(?=\S))"
    rf"|{TAGS}|{TEMPLATE}"
)
_BRACKETED = re.compile(rf"(?<!\])\[({_LABEL})\](?:\[\]|(?![(\[]))")
_NUMBERED_ITEM = re.compile(r"([\s>*+-]*\d{1,9})[.)](?!\S)")


def read(text: str) -> Document:
    source = Field(text)
    document = Document(lambda changed: _without_new_lists(text, changed.get(source, text)))
    body = match.end() if (match := FRONT_MATTER.match(text)) else 0
    starts = [body, *(match.end() for match in _LINE_END.finditer(text, body)), len(text)]
    found: dict[str, Mapping[str, object]] = {}
    tokens = MarkdownIt().enable("table").disable("inline").parse(text[body:], found)
    markup, position = _markup(text, found.get("references", {})), body
    for opener, token in zip([None, *tokens], tokens, strict=False):
        if token.map is None:
            continue
        start, end = max(position, starts[token.map[0]]), starts[token.map[1]]
        if token.type == "html_block":
            add_page(document, source, start, end)
        elif token.type == "inline" and opener and token.content.strip():
            # The parser gives a block's lines and its content, but not the columns.
            is_cell = opener.tag in ("td", "th")
            lines = (token.content.replace("|", "\\|") if is_cell else token.content).split("\n")
            first, last = lines[0].strip(), lines[-1].strip()
            start = text.find(first, start, end) if is_cell else text.rfind(first, start, starts[token.map[0] + 1])
            if start >= 0:
                position = start + len(first) if len(lines) == 1 else text.rfind(last, start, end) + len(last)
                document.add(add_inline(Prose(is_title=opener.tag != "p"), source, start, position, markup))
    return document


def _markup(text: str, references: Collection[str]) -> re.Pattern[str]:
    """A link such as `[name]` is looked up by its words, so they must not change."""
    links = {match[0] for match in _BRACKETED.finditer(text) if normalizeReference(match[1]) in references}
    named = "|".join(map(re.escape, sorted(links, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?P<code_link>(?:{named})(?![(\[]))|{_INLINE}")


def _without_new_lists(original: str, changed: str) -> str:
    """A full stop after a number that starts a line would make a list of it."""
    lines = zip(original.splitlines(), changed.splitlines(keepends=True), strict=True)
    return "".join(
        item[1] + new[item.end() :] if (item := _NUMBERED_ITEM.match(new)) and not _NUMBERED_ITEM.match(old) else new
        for old, new in lines
    )
