"""The zip of XML parts that Word and Excel save. Parts without changed prose are copied byte for byte."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from lxml import etree

from warraq_core.documents.prose import Field
from warraq_core.errors import InputError

Element: TypeAlias = etree._Element
_MOST_BYTES = 2e9


class Package:
    def __init__(self, data: bytes, name: object) -> None:
        self.data, self.name = data, name
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                    raise InputError(f"{name} is over {_MOST_BYTES / 1e9:.0f} GB when unpacked; split it")
                self._entries = {entry.filename: (entry, archive.read(entry)) for entry in archive.infolist()}
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise InputError(f"{name} is a damaged or locked zip, Word or Excel file") from error
        self._roots: dict[str, Element] = {}
        self._texts: dict[Field, Element] = {}

    def parts(self, *content_types: str) -> Iterator[Element]:
        """The parts whose content type ends in one of these."""
        for override in self._root("[Content_Types].xml").iter("{*}Override"):
            part = override.get("PartName", "").lstrip("/")
            if override.get("ContentType", "").endswith(content_types) and part in self._entries:
                yield self._root(part)

    def field(self, element: Element) -> Field:
        self._texts[field := Field(element.text or "")] = element
        return field

    def assemble(self, changed: Mapping[Field, str]) -> bytes:
        if not changed:
            return self.data
        for field, text in changed.items():
            self._texts[field].text = text
        roots = {self._texts[field].getroottree().getroot() for field in changed}
        return self.saved(roots)

    def saved(self, changed_roots: set[Element]) -> bytes:
        with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
            for name, (entry, data) in self._entries.items():
                if self._roots.get(name) in changed_roots:
                    tree = self._roots[name].getroottree()
                    data = etree.tostring(tree, encoding="UTF-8", xml_declaration=True, standalone=True)
                archive.writestr(entry, data)
        return output.getvalue()

    def _root(self, part: str) -> Element:
        if part not in self._roots:
            try:
                parser = etree.XMLParser(resolve_entities=False)
                self._roots[part] = etree.fromstring(self._entries[part][1], parser)
            except (KeyError, etree.XMLSyntaxError) as error:
                raise InputError(f"{self.name} is a damaged Word or Excel file: {part} cannot be read") from error
        return self._roots[part]
