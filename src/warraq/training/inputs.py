"""A fingerprint of what a job reads, by content, so that a run or a study never continues on other data."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from warraq.corpora.speech import CorpusOptions, read_speech_corpus
from warraq.corpora.text import text_files
from warraq_core.runtime.cache import fingerprint
from warraq_core.runtime.files import file_digest
from warraq_core.runtime.model_files import CARD, CURVES, LIST, SavedModel


def speech_fingerprint(sources: Sequence[str], options: CorpusOptions) -> str:
    """Of the rows and not of the folder, since a table may name recordings that lie anywhere."""
    with _silence():  # the recipe reads the corpus too, and reports on it
        rows = read_speech_corpus(sources, options) if sources else []
    digest_once = cache(file_digest)

    def parts() -> Iterator[bytes]:
        for row in rows:
            audio = row["audio"]
            yield ascii((row["text"], row["speaker"], audio["start"], audio["end"])).encode()
            yield audio["bytes"] or digest_once(Path(audio["path"]))

    return fingerprint(parts())


def text_fingerprint(sources: Iterable[str | Path]) -> str:
    return fingerprint(map(file_digest, text_files(map(Path, sources))))


def model_fingerprint(name: str | None) -> str | None:
    """A Hub id stands for itself."""
    if name is None or not Path(name).is_dir():
        return name
    files = SavedModel.in_folder(Path(name)).files - {CARD, CURVES, LIST}
    return fingerprint(file_digest(Path(name, file)) for file in sorted(files))


@contextmanager
def _silence() -> Iterator[None]:
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)
