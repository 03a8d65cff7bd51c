"""The document that `punctuate` or `diacritize` reads, and its way back out."""

import codecs
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from warraq_cli.failures import Refusal
from warraq_cli.outputs import check_suffix
from warraq_cli.terminal import emit
from warraq_core.documents import kinds
from warraq_core.documents.opening import DocumentFile, Pace, open_document, open_string


def open_input(
    file: Path | None, text: str | None, encoding: str | None, text_column: str | None, pace: Pace
) -> DocumentFile:
    if file is not None and text is not None:
        raise Refusal("give a FILE or --text, not both")
    if text is not None:
        return open_string(f"{text}\n")
    return open_document(None if file == Path("-") else file, encoding, text_column, pace)


def check_destination(document: DocumentFile, output: Path | None) -> None:
    """A document comes back in its own format, so the output's name may promise no other."""
    name, is_binary = kinds.NAMES[document.kind], document.kind in kinds.BINARY
    if output is None:
        if is_binary and sys.stdout.isatty():
            raise Refusal(f"the result is {name}; give it a name with --output")
        return
    suffix, fitting = output.suffix.lower(), kinds.fitting_suffixes(document.kind, document.suffix)
    promises = kinds.promised_by(suffix) is not None or (is_binary and suffix == ".txt")
    if promises and suffix not in fitting:
        raise Refusal(f"the result is {name}, so {output} is the wrong name; end it in {fitting[0]}")
    check_suffix(output, *fitting, what=name)


def emit_document(document: DocumentFile, pieces: Iterable[str | bytes], output: Path | None) -> None:
    """A file keeps its encoding. Standard output is UTF-8, but for a page, which names its encoding itself."""
    keeps_encoding = output is not None or (document.kind == "html" and not document.byte_order_mark)
    if document.kind not in kinds.BINARY and keeps_encoding:
        pieces = _encoded(document, map(str, pieces))
    # `emit` writes each escaped byte as it was.
    emit((each if isinstance(each, str) else each.decode("utf-8", "surrogateescape") for each in pieces), output)


def _encoded(document: DocumentFile, pieces: Iterable[str]) -> Iterator[bytes]:
    errors = "xmlcharrefreplace" if document.kind == "html" else "surrogateescape"
    encoder = codecs.getincrementalencoder(document.encoding)(errors)
    try:
        yield encoder.encode(document.byte_order_mark)
        yield from map(encoder.encode, pieces)
    except UnicodeEncodeError as error:
        mark = f"U+{ord(error.object[error.start]):04X}"
        raise Refusal(f"{document.encoding} has no {mark}; leave out --output to get the result as UTF-8") from error
