"""HTML. Each block's text is a passage; attributes, scripts, styles and code stay as they are."""

import re
from html.parser import HTMLParser
from itertools import pairwise

from warraq_core.documents.document import BREAK, Document
from warraq_core.documents.inline import TEMPLATE, add_inline, is_inline
from warraq_core.documents.prose import Field, Prose
from warraq_core.errors import InputError

_MARKUP = re.compile(rf"(?P<entity>&(?:#\d{{1,7}}|#[xX][\da-fA-F]{{1,6}}|[A-Za-z][A-Za-z\d]{{1,31}});?)|{TEMPLATE}")
_SKIPPED = {"script", "style", "pre", "xmp", "textarea", "select", "datalist", "svg", "iframe", "rt", "rp"}
_CODE = {"code", "kbd", "samp", "tt", "var", "math"}
_TITLES = re.compile(r"title|h[1-6]|t[dh]|dt|caption|legend|summary|button|label|nav")
_BETWEEN_WORDS = {"img", "input"}
_SERVER_CODE = re.compile(r"<\?.*?\?>|<%.*?%>|<!\[CDATA\[.*?\]\]>|<!\[[^<>]*>|</>", re.DOTALL)


def read(text: str) -> Document:
    source = Field(text)
    document = Document.over(source)
    add_page(document, source, 0, len(text))
    return document


class _Events(HTMLParser):
    """Where each tag and each text starts. The parser's own text has lost its escapes, so it is not used."""

    def __init__(self, text: str, offset: int) -> None:
        super().__init__()
        self.found: list[tuple[int, str, str]] = []
        self._lines = [offset, *(offset + match.end() for match in re.finditer("\n", text))]
        # The parser would end these at their first `>`, so they are made into tags of the same length.
        self.feed(_SERVER_CODE.sub(lambda match: "<?" + re.sub(r"[^\n]", " ", match[0][3:]) + ">", text))
        self.close()
        self.found.append((offset + len(text), "other", ""))

    def _note(self, event: str, tag: str = "") -> None:
        line, column = self.getpos()
        self.found.append((self._lines[line - 1] + column, event, tag))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._note("start", tag)

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self._note("empty", tag)

    def handle_endtag(self, tag: str) -> None:
        self._note("end", tag)

    def handle_data(self, data: str) -> None:
        self._note("other" if re.match(r"<[A-Za-z/!?]", data) and self.rawdata.startswith(data) else "text")

    def handle_comment(self, data: str) -> None:
        self._note("other")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


def add_page(document: Document, source: Field, start: int, end: int) -> None:
    try:
        events = _Events(source.text[start:end], start).found
    except AssertionError as error:
        raise InputError(f"its HTML cannot be read ({error})") from error
    prose, joint, titles = Prose(), None, set[str]()
    inside, depth, opened = "", 0, 0
    for (start, event, tag), (end, _, _) in pairwise(events):
        if inside:
            depth += {"start": 1, "end": -1}.get(event, 0) * (tag == inside)
            if not depth or (inside in ("rt", "rp") and tag == "ruby"):
                if inside in _CODE:
                    prose.add(source, opened, end, fixed=True)
                inside = ""
            continue
        if event == "text":
            add_inline(prose, source, start, end, _MARKUP)
        elif tag in _BETWEEN_WORDS:
            prose.add_space()
        elif (event, tag) == ("end", "a"):
            prose.add_closer(source, end)
        elif tag and not is_inline(tag) and tag not in _CODE and tag not in ("rt", "rp"):
            has_text = bool(prose.text.strip())
            if has_text:
                document.add(prose, joint)
            joint = (BREAK if has_text else joint) if tag == "br" else None
            if _TITLES.fullmatch(tag):
                titles = titles | {tag} if event == "start" else titles - {tag}
            titles -= {"td", "th", "dt"} if tag in ("p", "table", "dd") else set()
            prose = Prose(is_title=bool(titles))
        if event == "start" and tag in _SKIPPED | _CODE:
            inside, depth, opened = tag, 1, start
    if prose.text.strip():
        document.add(prose, joint)
