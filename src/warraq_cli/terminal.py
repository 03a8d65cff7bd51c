"""Results go to standard output or to a file, and everything else to standard error."""

import gc
import logging
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from warraq_cli.failures import Refusal


def configure() -> None:
    gc.set_threshold(200_000)  # importing torch and transformers would set off hundreds of useless collections
    # Opened anew, since the unbuffered stream of PYTHONUNBUFFERED drops the rest of a partial write without a word.
    sys.stdout = open(1, "w", encoding="utf-8", errors="surrogateescape", newline="", closefd=False)  # noqa: SIM115
    handler = logging.StreamHandler()
    # On a terminal, a message first wipes the progress bar off its line.
    handler.setFormatter(logging.Formatter("\r\x1b[K%(message)s" if sys.stderr.isatty() else "%(message)s"))
    # A file that is read in parts, or a corpus, would give the same warning for each.
    warned: set[str] = set()

    def is_news(record: logging.LogRecord) -> bool:
        if record.levelno != logging.WARNING:
            return True
        is_new = record.getMessage() not in warned
        warned.add(record.getMessage())
        return is_new

    handler.addFilter(is_news)
    for logger in map(logging.getLogger, ("warraq", "warraq_core")):
        logger.addHandler(handler)
        logger.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
        logger.propagate = False
    # NumPy only does small products here, and its threads would spin beside those of the model.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_DATASETS_DISABLE_PROGRESS_BARS", "1")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")


def say(message: str) -> None:
    print(f"warraq: {message}", file=sys.stderr)


def check_sources(sources: Iterable[str]) -> None:
    for source in sources:
        if not source.startswith("hf:") and not Path(source).exists():
            raise Refusal(f"{source}: no such file or folder (a data set on the Hub is written hf:NAME)")


def emit(pieces: Iterable[str], output: Path | None = None) -> None:
    """To a file, all or nothing; to standard output, each piece as it comes."""
    if output is not None:
        from warraq_core.runtime.files import staged_file

        with (
            staged_file(output) as staged,
            staged.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file,
        ):
            file.writelines(pieces)
        return
    for piece in pieces:
        try:
            sys.stdout.write(piece)
            sys.stdout.flush()
        except OSError as error:
            # Python would try the unwritten text again at exit, and complain again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            closed = isinstance(error, BrokenPipeError)
            raise Refusal("the output was closed before the end" if closed else "the disk is full") from error
