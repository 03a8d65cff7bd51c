"""What a vowelled text gives the model to learn."""

import numpy as np

from warraq_core.diacritization import script
from warraq_core.diacritization.reading import Reading
from warraq_core.diacritization.script import IGNORED, NO_MARK
from warraq_core.diacritization.sounds import before_written_pause, spoken_units
from warraq_core.runtime.batching import pad


def trusted_labels(ids: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The marks as labels, less those of letters that are bare only because the writer left them so."""
    words = script.word_numbers(ids)
    word_is_marked = np.bincount(words, marks != NO_MARK) > 0
    before, after = np.roll(marks, 1), np.roll(marks, -1)
    vowel_before = before - script.without_vowel(before)
    may_be_bare = (
        script.is_one_of(ids, "اىآإ")
        | (script.is_one_of(ids, "و") & (vowel_before == script.MARK_ID[script.DAMMA]))
        | (script.is_one_of(ids, "ي") & (vowel_before == script.MARK_ID[script.KASRA]))
        | (script.is_one_of(ids, "و") & script.HAS_TANWIN[vowel_before])
        | (script.is_one_of(ids, "ل") & script.HAS_SHADDA[after])
    )
    trusted = (marks != NO_MARK) | (may_be_bare & word_is_marked[words])
    return np.where(trusted & (marks != script.SHADDA_ID), marks, IGNORED)


def marks_per_letter(ids: np.ndarray, marks: np.ndarray, starts: np.ndarray) -> np.ndarray:
    return np.add.reduceat(marks != NO_MARK, starts) / np.add.reduceat(script.is_letter(ids), starts).clip(min=1)


def ways_to_say(reading: Reading) -> np.ndarray:
    """The acoustic head's targets: as written, and with the endings dropped where the text shows a pause."""
    ids, marks = reading.ids, reading.marks
    stopped = np.where(before_written_pause(ids), script.pausal(ids, marks), marks)
    return pad([spoken_units(ids, marks), spoken_units(ids, stopped)])


def text_example(reading: Reading, labelled: bool = True) -> dict[str, np.ndarray]:
    """The letters of a vowelled text as the input, and its marks as the labels."""
    labels = {"labels": trusted_labels(reading.ids, reading.marks).astype(np.int64)} if labelled else {}
    return {"input_ids": reading.ids.astype(np.int64), **labels}
