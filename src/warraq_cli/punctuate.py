"""`warraq punctuate`."""

import queue
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

from warraq_cli.failures import Refusal
from warraq_cli.options import Encoding, Language, Lookahead, Model, Output, Overwrite, Running, Text, TextFile
from warraq_cli.outputs import check_output
from warraq_cli.parsing import Option
from warraq_cli.terminal import emit, read_input

_WORDS_AT_ONCE = 1000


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
    running: Running,
) -> None:
    """Add punctuation and capitals to a text, to subtitles, or to a live stream.

    Example: warraq punctuate --text "hello how are you"
    """
    check_output(output, overwrite, [model], rewrites=file)
    if flush_after is not None and not stream:
        raise Refusal("--flush-after needs --stream")
    content = None if stream and text is None else read_input(file, text, encoding)
    from warraq_core.documents.text import read_characters

    punctuator = running.models().punctuator(model)
    options = {"language": language, "lookahead": lookahead, "keep_case": keep_case}
    if content is not None:
        return emit([punctuator.punctuate([content], **options)[0]["text"]], output)
    characters = read_characters(None if file == Path("-") else file, encoding)
    session = punctuator.session(**options)
    return emit(_live(session, _words(characters), flush_after), output)


def _words(characters: Iterable[str]) -> Iterator[dict[str, str]]:
    """Each word once a space ends it, with the spacing around it, so that it can be written back as it came."""
    before = word = ""
    for character in characters:
        if not character.isspace():
            word += character
        elif word:
            yield {"text": before + word + character}
            before = word = ""
        else:
            before += character
    yield {"text": before + word}


def _live(session: Any, words: Iterator[dict[str, str]], flush_after: float | None) -> Iterator[str]:
    arrived: queue.Queue[Any] = queue.Queue(_WORDS_AT_ONCE)

    def read() -> None:
        try:
            for word in words:
                arrived.put(word)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    def written(items: list[dict[str, str]]) -> str:
        return "".join(item["text"] for item in items)

    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            batch = [arrived.get(timeout=flush_after if session.stream.waiting else None)]
        except queue.Empty:
            yield written(session.flush())
            continue
        # Words that came while the model was busy go through it together.
        batch += [arrived.get() for _ in range(arrived.qsize())]
        for item in batch:
            if not isinstance(item, dict):
                yield written(session.close())
                if item is None:
                    return
                raise item
            session.take(item)
        yield written(session.feed(""))
