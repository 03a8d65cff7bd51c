"""Word and character error rates, on normalised text."""

from collections.abc import Sequence

from warraq.recognition.text import normalize
from warraq_core.errors import InputError


def recognition_errors(
    predictions: Sequence[str], references: Sequence[str], keep_arabic_marks: bool = False
) -> dict[str, float]:
    """In percent. Case and punctuation do not count; tone marks and spaces do."""
    import jiwer

    if len(predictions) != len(references):
        raise InputError(f"there are {len(predictions)} predictions for {len(references)} references")
    predicted, expected = (
        [normalize(text, keep_arabic_marks) for text in texts] for texts in (predictions, references)
    )
    if not any(expected):
        raise InputError("the references have no words to measure against")
    return {"wer": 100 * jiwer.wer(expected, predicted), "cer": 100 * jiwer.cer(expected, predicted)}
