"""The tags, entities and code that stand inside a line of prose, in any format."""

import re

from warraq_core.documents.prose import Field, Prose

_INLINE_TAG = re.compile(
    "a|abbr|b|bd[io]|big|c|cite|data|del|dfn|em|font|i|ins|label|lang|mark|nobr|q|ruby|s|small|span|strike|strong"
    "|su[bp]|time|u|v|wbr"
)
ENTITY = r"(?P<entity>&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,31});)"
TEMPLATE = r"(?P<code_template>\{\{[^{}\n]{0,200}\}\})|(?P<space_template>\{%[^{}\n]{0,200}%\})"
LINK_TARGET = r"\]\((?:[^()\n]|\([^()\n]*\)){0,2000}\)"
TAGS = (
    r"(?P<hidden><rt>[^<>]*(?:</rt>)?|<\d[\d:.]*>|<!--.{0,500}?-->|\{(?:\\|[A-Za-z]:)[^{}\n]*\}|\x1b\[[\d;]*m)"
    r"|(?P<code_element><(?P<code_tag>code|kbd|samp|tt|script|style)\b[^<>\n]*>.{0,2000}?</(?P=code_tag)>)"
    r"""|(?P<tag></?(?P<name>[A-Za-z][A-Za-z\d]*)(?:"[^"<\n]{0,2000}"(?=[\s/>])|[^<>\n]){0,2000}?>)"""
    rf"|{ENTITY}"
)


def is_inline(tag: str) -> bool:
    """Whether a word runs on across the tag."""
    return bool(_INLINE_TAG.fullmatch(tag))


def add_inline(prose: Prose, source: Field, start: int, end: int, markup: re.Pattern[str]) -> Prose:
    """Adds a stretch of a field. The first word of the name of the group of `markup` that matches says what it is.

    `hidden` may stand inside a word, and so may a `closer`, which punctuation follows. A `space` or a `line` parts
    words. `code` is a word that stays as it is, and an `escape` stands for its last character.
    """
    for match in markup.finditer(source.text, start, end):
        prose.add(source, start, match.start())
        start, kind = match.end(), str(match.lastgroup).partition("_")[0]
        if kind == "tag":
            name = match["name"].lower()
            closes_link = name == "a" and match[0].startswith("</")
            kind = "closer" if closes_link else "hidden" if is_inline(name) else "space"
        if kind == "code":
            prose.add(source, *match.span(), fixed=True)
        elif kind == "closer":
            prose.add_closer(source, match.end())
        elif kind in ("space", "line"):
            prose.add_space(" " if kind == "space" else "\n")
        elif kind == "escape":
            prose.add_escaped(source, *match.span(), match[0][-1])
        elif kind == "entity":
            import html

            prose.add_escaped(source, *match.span(), html.unescape(match[0]) or "\ufffd")
    return prose.add(source, start, end)


def without_tags(text: str) -> str:
    return add_inline(Prose(), Field(text), 0, len(text), re.compile(rf"(?=[<&{{\x1b])(?:{TAGS})")).shown
