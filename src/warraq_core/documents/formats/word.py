"""Word's .docx. Each run keeps its own letters and so its formatting, also where a word spans several."""

import re
from collections.abc import Iterator

from lxml import etree

from warraq_core.documents.document import Document
from warraq_core.documents.formats.package import Element, Package
from warraq_core.documents.prose import Prose

_STORIES = ("main+xml", "header+xml", "footer+xml", "footnotes+xml", "endnotes+xml")
_SPACES = {"tab": " ", "ptab": " ", "sym": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_READ = ("p", "pPr", "rPr", "del", "moveFrom", "rt")
_CODE_STYLE = re.compile(r"code|verbatim|preformatted|macro", re.IGNORECASE)
_TITLE_STYLE = re.compile(r"heading|title|toc|caption|header|footer", re.IGNORECASE)


def read(data: bytes, name: object) -> Document:
    package = Package(data, name)
    document = Document(package.assemble)
    # A style's id is in the language of whoever made the file; the name of a built-in one is in English.
    styles = {
        _attribute(style, "styleId"): _attribute(style.find("{*}name"), "val")
        for part in package.parts("styles+xml")
        for style in part.iter("{*}style")
    }

    def style_of(element: Element, path: str) -> str:
        style = _attribute(element.find(path), "val")
        return styles.get(style, style)

    for part in package.parts(*_STORIES):
        for paragraph in part.iter(f"{{{etree.QName(part).namespace}}}p"):
            style = style_of(paragraph, "{*}pPr/{*}pStyle")
            is_cell = etree.QName(paragraph.getparent()).localname == "tc"
            prose = Prose(wrapped=False, is_title=is_cell or bool(_TITLE_STYLE.search(style)))
            for tag, element in () if _CODE_STYLE.search(style) else _content(paragraph):
                if tag == "t":
                    is_code = _CODE_STYLE.search(style_of(element.getparent(), "{*}rPr/{*}rStyle"))
                    prose.add(package.field(element), fixed=bool(is_code))
                else:
                    prose.add_space(_SPACES[tag])
            document.add(prose)
    return document


def _content(parent: Element) -> Iterator[tuple[str, Element]]:
    """Without formulas, drawings and text boxes, whose paragraphs are read on their own."""
    for element in parent.iterchildren(f"{{{etree.QName(parent).namespace}}}*"):
        tag = etree.QName(element).localname
        if tag == "t" or tag in _SPACES:
            yield tag, element
        elif tag not in _NOT_READ:
            yield from _content(element)


def _attribute(element: Element | None, name: str) -> str:
    return "" if element is None else element.get(f"{{{etree.QName(element).namespace}}}{name}", "")
