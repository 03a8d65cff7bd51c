"""Keeps transformers from printing what our users need not know."""

from collections.abc import Iterator
from contextlib import contextmanager

from transformers.utils import logging


@contextmanager
def without_bars() -> Iterator[None]:
    """Hides transformers' bars for reading and writing weights, which it would draw into a log file too."""
    previous = logging.set_tqdm_hook(lambda make, args, options: make(*args, **options | {"disable": True}))
    try:
        yield
    finally:
        logging.set_tqdm_hook(previous)


@contextmanager
def without_load_report() -> Iterator[None]:
    """Silences transformers, which would list the layers that are left out or added on purpose."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        with without_bars():
            yield
    finally:
        logging.set_verbosity(verbosity)
