"""From probabilities to the marks that are written."""

from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np

from warraq_core.diacritization import script
from warraq_core.diacritization.reading import Reading, read
from warraq_core.diacritization.script import NO_MARK
from warraq_core.errors import InputError

Endings = Literal["all", "pausal", "none"]
Lexicon = Mapping[bytes, np.ndarray]

_CLITICS = ("", "و", "ف", "ب", "ل", "ك", "وب", "ول", "فب", "فل")
_CLITIC_IDS = [bytes(script.LETTER_ID[letter] for letter in clitic) for clitic in _CLITICS]


def allowed_marks(reading: Reading) -> np.ndarray:
    """For each token, the classes that the script and the typed marks leave open."""
    ids, typed = reading.ids, reading.marks
    allowed = np.ones((len(ids), len(script.MARKS)), dtype=bool)
    # A letter on its own is an abbreviation or a label, unless it is a word of one letter.
    lone = script.first_letters(ids) & script.last_letters(ids) & ~script.is_one_of(ids, "وفبلكأ")
    allowed[~script.is_letter(ids) | script.is_one_of(ids, "اىآ") | lone, 1:] = False
    allowed[typed == script.SHADDA_ID] = script.HAS_SHADDA
    settled = (typed != NO_MARK) & ((typed != script.SHADDA_ID) | (reading.slots < 0))
    allowed[settled] = np.eye(len(script.MARKS), dtype=bool)[typed[settled]]
    allowed[(typed == script.SHADDA_ID) & script.is_one_of(ids, "اىآ"), script.SHADDA_ID + 1 :] = False
    return allowed


def choose_marks(reading: Reading, probabilities: np.ndarray) -> np.ndarray:
    return np.where(allowed_marks(reading), probabilities, -1).argmax(1)


def word_confidences(ids: np.ndarray, probabilities: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The probability that every letter of each word is right."""
    chosen = np.where(script.is_letter(ids), probabilities[np.arange(len(ids)), marks], 1)
    return np.multiply.reduceat(chosen, np.flatnonzero(script.first_letters(ids))) if len(ids) else chosen


def apply_endings(ids: np.ndarray, marks: np.ndarray, endings: Endings, before_pause: np.ndarray) -> np.ndarray:
    if endings == "pausal":
        return np.where(before_pause, script.pausal(ids, marks), marks)
    if endings == "none":
        return np.where(
            script.carries_ending(ids, marks) & ~script.first_letters(ids), script.without_vowel(marks), marks
        )
    return marks


def parse_lexicon(entries: Iterable[str]) -> Lexicon:
    """Each entry is a vowelled word or name. Leave the last letter bare to let the model choose the ending."""
    lexicon: dict[bytes, np.ndarray] = {}
    for number, entry in enumerate(entries, start=1):
        reading = read(entry)
        if entry.strip() and not reading.marks.any():
            raise InputError(f"lexicon, line {number}: {entry.strip()!r} is not vowelled Arabic")
        for start, end in _word_spans(reading.ids):
            key, marks = bytes(reading.ids[start:end].tolist()), reading.marks[start:end]
            if not np.array_equal(lexicon.setdefault(key, marks), marks):
                raise InputError(f"lexicon, line {number}: {entry.strip()!r} is already listed with other marks")
    return lexicon


def lexicon_marks(reading: Reading, lexicon: Lexicon) -> np.ndarray:
    """The class that the lexicon gives each token, behind a clitic too, or -1."""
    fixed = np.full(len(reading.ids), -1)
    for start, end in _word_spans(reading.ids) if lexicon else ():
        word = bytes(reading.ids[start:end].tolist())
        stems = (word[len(clitic) :] for clitic in _CLITIC_IDS if word.startswith(clitic))
        # A short entry behind a clitic would too often be another word.
        marks = next((lexicon[stem] for stem in stems if stem in lexicon and (stem == word or len(stem) > 3)), None)
        if marks is not None:
            fixed[end - len(marks) : end] = marks
            if marks[-1] in (NO_MARK, script.SHADDA_ID):
                fixed[end - 1] = -1
    return np.where(reading.marks == NO_MARK, fixed, -1)


def _word_spans(ids: np.ndarray) -> Iterable[tuple[int, int]]:
    return zip(np.flatnonzero(script.first_letters(ids)), np.flatnonzero(~script.is_letter(ids)), strict=True)
