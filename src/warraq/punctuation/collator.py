"""From rows of punctuated text to examples with nothing random in them, and to batches."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from warraq.punctuation.examples import causal_windows
from warraq.punctuation.model import Punctuator
from warraq.punctuation.window_examples import cut_windows
from warraq.punctuation.window_tagger import WindowTagger
from warraq.training.padding import pad_batch, require_columns
from warraq_core.errors import InputError
from warraq_core.languages.codes import language_code
from warraq_core.languages.marks import MarkSet
from warraq_core.punctuation.words import read_reference

Row = Mapping[str, Any]


def joined_by_language(rows: Iterable[Row]) -> dict[str | None, str]:
    lines: dict[str | None, list[str]] = {}
    for row in rows:
        lines.setdefault(row.get("language") and language_code(row["language"]), []).append(row["text"])
    return {language: "\n".join(each) for language, each in lines.items()}


def plain_windows(model: Punctuator, text: str, language: str | None, size: int) -> list[dict[str, Any]]:
    """All of a text, in windows of at most `size` tokens."""
    marks = MarkSet(model.config.marks, language)
    words = read_reference(text, marks)
    if isinstance(model, WindowTagger):
        return list(cut_windows(words, model.encoder, marks, size))
    return list(causal_windows(words, model, size))


def row_window(model: Punctuator, row: Row) -> dict[str, Any]:
    ((language, text),) = joined_by_language([row]).items()
    windows = plain_windows(model, text, language, model.pretrained.config.max_position_embeddings - 2)
    if len(windows) != 1:
        raise InputError(f"a row has {'too many' if windows else 'no'} words for one pass; the pipeline takes any text")
    return windows[0]


@dataclass
class PunctuationCollator:
    """For the stock `Trainer`, with `remove_unused_columns=False`. Rows have a punctuated `text`, and maybe `language`.

    A batch's rows are joined and cut into windows, so that the end of a window does not give a full stop away.
    """

    model: Punctuator

    def __call__(self, rows: Sequence[Row]) -> dict[str, torch.Tensor]:
        if "input_ids" in rows[0]:  # examples of `PunctuationTrainer`
            return pad_batch(rows)
        require_columns(rows, "text")
        size, texts = self.model.config.context_tokens, joined_by_language(rows)
        windows = [each for code, text in texts.items() for each in plain_windows(self.model, text, code, size)]
        if not windows:
            raise InputError("no row of a batch has any words; leave the empty rows out")
        return pad_batch(windows)
