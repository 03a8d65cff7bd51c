"""`warraq punctuate`."""

import queue
import threading
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Any

from warraq_cli.failures import Refusal
from warraq_cli.options import Encoding, Language, Lookahead, Model, Output, Overwrite, Running, Text, TextFile
from warraq_cli.outputs import check_output
from warraq_cli.parsing import Option

if TYPE_CHECKING:
    from warraq_core.documents.document import Document
    from warraq_core.punctuation.live import LiveDocument

_PARTS_AT_ONCE = 1000


def punctuate(
    file: TextFile = None,
    *,
    text: Text = None,
    model: Model = None,
    language: Language = None,
    lookahead: Lookahead = None,
    stream: Annotated[bool, Option("--stream", help="Print each word as soon as it is final.")] = False,
    flush_after: Annotated[
        float | None, Option(min=0, help="With --stream, print the waiting words after this many silent seconds.")
    ] = None,
    keep_case: Annotated[bool, Option("--keep-case", help="Add marks only.")] = False,
    output: Output = None,
    overwrite: Overwrite = False,
    encoding: Encoding = None,
    text_column: Annotated[str | None, Option(help="The column of a table, or the JSON field, to read.")] = None,
    running: Running,
) -> None:
    """Add punctuation and capitals to a text, a document, subtitles or a live stream.

    Example: warraq punctuate --text "hello how are you"
    """
    check_output(output, overwrite, [model], rewrites=file)
    if flush_after is not None and not stream:
        raise Refusal("--flush-after needs --stream")
    from warraq_cli.documents import check_destination, emit_document, open_input

    # A file on disk has nothing to wait for, so it is read with all its context.
    is_live = stream and text is None and not (file is not None and file.is_file())
    if is_live:  # loaded while the source gets to its first word
        punctuator = running.models().punctuator(model)
    document = open_input(file, text, encoding, text_column, "live" if is_live else "blocks" if stream else "whole")
    check_destination(document, output)
    if not is_live:
        punctuator = running.models().punctuator(model)
    from warraq_core.punctuation.live import LiveDocument

    options: dict[str, Any] = {"language": language, "lookahead": lookahead, "keep_case": keep_case}
    if document.is_live:
        live = LiveDocument(punctuator.session(**options))
        return emit_document(document, _as_they_come(live, document.parts, flush_after), output)
    first = list(islice(document.parts, 2))
    if len(first) == 1:
        return emit_document(document, [punctuator.punctuate(first, **options)[0]["text"]], output)
    in_blocks = LiveDocument(punctuator.session(pace="whole", **options))
    return emit_document(document, in_blocks.write_all(chain(first, document.parts)), output)


def _as_they_come(live: "LiveDocument", parts: Iterator["Document"], flush_after: float | None) -> Iterator[str]:
    arrived: queue.Queue[Document | Exception | None] = queue.Queue(_PARTS_AT_ONCE)

    def read() -> None:
        try:
            for part in parts:
                arrived.put(part)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            batch = [arrived.get(timeout=flush_after if live.is_waiting else None)]
        except queue.Empty:
            yield live.flush()
            continue
        # Words that came while the model was busy go through it together.
        batch += [arrived.get() for _ in range(arrived.qsize())]
        yield live.feed(part for part in batch if part is not None and not isinstance(part, Exception))
        if batch[-1] is None or isinstance(batch[-1], Exception):
            yield live.close()
            if batch[-1] is None:
                return
            raise batch[-1]
