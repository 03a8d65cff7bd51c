"""Measures a diacritizer on vowelled rows."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from warraq.corpora.rows import Rows
from warraq.diacritization.metric import Comparison, accepted_forms, compare
from warraq_core.diacritization.reading import read
from warraq_core.errors import InputError
from warraq_core.runtime.progress import track


@dataclass(frozen=True)
class DiacritizationEvaluation:
    predictions: list[str]
    references: list[str]
    comparison: Comparison
    one_convention: bool = False

    @property
    def scores(self) -> dict[str, float]:
        return self.comparison.scores()


def evaluate_diacritizer(
    diacritize: Any, rows: Rows, use_audio: bool = True, one_convention: bool = False, **options: Any
) -> DiacritizationEvaluation:
    """`one_convention` brings the output and the references to Warraq's spelling before they are compared."""
    references = [row["text"] for row in rows]
    if not any(read(reference).marks.any() for reference in references):
        raise InputError("the references have no Arabic marks to measure against")
    listens = use_audio and diacritize.listens
    inputs = ({"text": _bare(row["text"]), "audio": row.get("audio") if listens else None} for row in rows)
    results = diacritize(inputs, batch_size=8 if listens and "audio" in rows[0] else None, **options)
    predictions = [result["text"] for result in track(results, "Diacritizing", len(references))]
    comparison = compare(predictions, references, one_convention)
    return DiacritizationEvaluation(predictions, references, comparison, one_convention)


def _bare(text: str) -> str:
    """Also without the Qur'anic forms of sukun and tanwin, and ligatures with marks in them, which would be hints."""
    return re.sub("[\u064b-\u0652\u06e1\u08f0-\u08f2]", "", unicodedata.normalize("NFKC", accepted_forms(text)[0]))
