"""Reads Arabic as people type it into tokens, and inserts marks without touching anything else."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np

from warraq_core.diacritization import script
from warraq_core.diacritization.script import FIRST_LETTER, LETTER_ID, MARK_ID, MARKS, VOCABULARY_SIZE

# Each code point is spelled in symbols: the token ids, then these, then one symbol a vowel.
_SILENT = script.PAD
_NEWLINE, _SHADDA, _MADDA, _HAMZA_ABOVE, _HAMZA_BELOW, _VOWEL = range(VOCABULARY_SIZE, VOCABULARY_SIZE + 6)

_READ_AS = dict(zip("یېێےۍکڪگڭپچژڤڥڨہھەۀۃٱٲٳۆۇۈ", "يييييككككبجزفففههههةاأإووو", strict=True))
_QURANIC_VOWELS = {"\u06e1": script.SUKUN, "\u08f0": script.FATHATAN, "\u08f1": script.DAMMATAN}
_QURANIC_VOWELS |= {"\u08f2": script.KASRATAN}
_SEPARATORS = {script.BRACKET: '()[]{}«»"“”﴾﴿', script.COMMA: ",،;؛", script.COLON: ":", script.STOP: ".!?؟۔"}
_SYMBOLS = {
    **LETTER_ID,
    **{letter: LETTER_ID[plain] for letter, plain in _READ_AS.items()},
    **{vowel: _VOWEL + MARK_ID[vowel] for vowel in (*script.VOWELS, script.SUKUN)},
    **{sign: _VOWEL + MARK_ID[vowel] for sign, vowel in _QURANIC_VOWELS.items()},
    **{character: token for token, characters in _SEPARATORS.items() for character in characters},
    **dict.fromkeys("\n\r\v\f\x85\u2028\u2029", _NEWLINE),
    **dict.fromkeys("ـۥۦ", _SILENT),
    script.SHADDA: _SHADDA,
    "\u0653": _MADDA,
    "\u0654": _HAMZA_ABOVE,
    "\u0655": _HAMZA_BELOW,
}
_COMPOSED = {("ا", _MADDA): "آ", ("ا", _HAMZA_ABOVE): "أ", ("ا", _HAMZA_BELOW): "إ", ("و", _HAMZA_ABOVE): "ؤ"}
_COMPOSED |= {("ي", _HAMZA_ABOVE): "ئ", ("ى", _HAMZA_ABOVE): "ئ"}
_PRESENTATION_FORMS = (*range(0xFB50, 0xFE00), *range(0xFE70, 0xFEFD))
_KNOWN_CODES = (*range(0x900), *range(0x2000, 0x2070), *range(0xFE00, 0xFE10), *_PRESENTATION_FORMS, 0xFEFF)


@dataclass(frozen=True)
class Reading:
    """A text as tokens. Every array has one entry a token."""

    text: str
    ids: np.ndarray
    marks: np.ndarray
    """The class of the marks that were typed."""
    offsets: np.ndarray
    """Where the token stands in the text."""
    slots: np.ndarray
    """Where a mark may be inserted, or -1 if the token must stay as it is."""
    ends_line: np.ndarray

    def write(self, marks: np.ndarray) -> str:
        """The text with `marks` inserted on the letters that are still open."""
        return np.insert(_code_points(self.text), *self._insertions(marks)).tobytes().decode(*_UTF32)

    def word_bounds(self) -> np.ndarray:
        """Where each word starts and ends in the text. The words of a phrase in one code point share it."""
        starts = self.offsets[script.first_letters(self.ids)]
        return np.column_stack([starts, np.maximum(self.offsets[~script.is_letter(self.ids)], starts + 1)])

    def write_words(self, marks: np.ndarray) -> list[str]:
        """Each word as `write` gives it."""
        text, bounds = self.write(marks), self.word_bounds()
        bounds += np.searchsorted(self._insertions(marks)[0], bounds, "right")
        return [text[start:end] for start, end in bounds.tolist()]

    def _insertions(self, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        added = np.where(self.marks == script.SHADDA_ID, np.maximum(marks - script.SHADDA_ID, 0), marks)
        codes = _MARK_CODES[np.where(self.slots >= 0, added, script.NO_MARK)].ravel()
        return np.repeat(self.slots, 2)[codes > 0], codes[codes > 0]

    def spell(self, marks: np.ndarray) -> list[str]:
        """Each word in plain letters, with `marks`."""
        letters = np.array([ord(" ")] * FIRST_LETTER + [ord(letter) for letter in script.LETTERS], dtype="<u4")
        codes = np.column_stack([letters[self.ids], _MARK_CODES[marks]]).ravel()
        return codes[codes > 0].tobytes().decode(*_UTF32).split()


_UTF32 = ("utf-32-le", "surrogatepass")
_MARK_CODES = np.array([[ord(sign) for sign in mark.ljust(2, "\0")] for mark in MARKS], dtype="<u4")
_ANY_MARK = re.compile("[\u064b-\u0652]")


def strip_marks(text: str) -> str:
    """The text without its vowels, tanwin, shadda and sukun."""
    return _ANY_MARK.sub("", text)


def read(text: str) -> Reading:
    symbols, offsets = _spell_out(f"{text}\n")
    is_base = symbols <= _NEWLINE
    owners = np.cumsum(is_base) - 1
    ids, places = symbols[is_base], offsets[is_base]
    letters = script.is_letter(ids) & (ids != _NEWLINE)

    signs = ~is_base & (owners >= 0) & letters[owners]
    sign_symbols, sign_owners = symbols[signs], owners[signs]
    is_vowel = sign_symbols >= _VOWEL
    vowels, shaddas = np.zeros_like(ids), np.zeros(len(ids), dtype=bool)
    vowels[sign_owners[is_vowel]] = sign_symbols[is_vowel] - _VOWEL
    shaddas[sign_owners[sign_symbols == _SHADDA]] = True
    for (letter, sign), composed in _COMPOSED.items():
        carriers = sign_owners[sign_symbols == sign]
        ids[carriers[ids[carriers] == LETTER_ID[letter]]] = LETTER_ID[composed]

    slots = places + 1
    np.maximum.at(slots, sign_owners[~is_vowel], offsets[signs][~is_vowel] + 1)
    # A ligature has room for its last letter's mark only, and a whole phrase in one code point for none.
    inside_ligature = np.append(places[:-1] == places[1:], False)
    in_phrase = np.isin(places, places[inside_ligature & ~letters])
    closed = ~letters | inside_ligature | in_phrase | (vowels > 0)
    closed |= _take_marks_from_alif(ids, letters, vowels, shaddas)
    marks = np.where(shaddas, script.SHADDA_ID + np.where(vowels == script.SUKUN_ID, 0, vowels), vowels)

    kept, ids, ends_line = _merge_separators(ids, letters)
    return Reading(text, ids, marks[kept], places[kept], np.where(closed, -1, slots)[kept], ends_line)


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(*_UTF32), dtype="<u4")


def _symbol(character: str) -> int:
    category = unicodedata.category(character)
    return _SYMBOLS.get(character, {"Mn": _SILENT, "Cf": _SILENT, "Nd": script.DIGIT}.get(category, script.SPACE))


@cache
def _spelling_table() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All spellings end to end, and where each code point's starts and how long it is."""
    spellings = [script.SPACE]
    starts, lengths = np.zeros(0x10000, dtype=np.int64), np.ones(0x10000, dtype=np.int64)
    for code in _KNOWN_CODES:
        plain = chr(code)
        if code >= _PRESENTATION_FORMS[0]:
            plain = unicodedata.normalize("NFKC", plain).lstrip(" ")
        symbols = [symbol for symbol in map(_symbol, plain) if symbol != _SILENT]
        starts[code], lengths[code] = len(spellings), len(symbols)
        spellings += symbols
    starts[0x200B], lengths[0x200B] = 0, 1  # the zero-width space parts words, unlike the other invisible signs
    return np.array(spellings), starts, lengths


def _spell_out(text: str) -> tuple[np.ndarray, np.ndarray]:
    """The text's symbols, and the offset of the code point that each comes from."""
    spellings, starts, lengths = _spelling_table()
    codes = np.minimum(_code_points(text), 0xFFFF)
    counts = lengths[codes]
    offsets = np.repeat(np.arange(len(codes)), counts)
    shifts = starts[codes] - (np.cumsum(counts) - counts)
    return spellings[shifts[offsets] + np.arange(len(offsets))], offsets


def _take_marks_from_alif(ids: np.ndarray, letters: np.ndarray, vowels: np.ndarray, shaddas: np.ndarray) -> np.ndarray:
    """Moves tanwin typed on the alif, and marks typed after lam-alif, to the letter they belong to.

    Returns those letters, which now count as vowelled.
    """
    alifs = np.flatnonzero(((ids == LETTER_ID["ا"]) | (ids == LETTER_ID["ى"])) & np.roll(letters, 1))
    tanwin = vowels[alifs] == MARK_ID[script.FATHATAN]
    lam_alif = (ids[alifs] == LETTER_ID["ا"]) & (ids[alifs - 1] == LETTER_ID["ل"]) & (vowels[alifs - 1] == 0)
    alifs = alifs[tanwin | (lam_alif & (vowels[alifs] > 0))]
    vowels[alifs - 1], shaddas[alifs - 1] = vowels[alifs], shaddas[alifs - 1] | shaddas[alifs]
    vowels[alifs], shaddas[alifs] = 0, False
    moved = np.zeros(len(ids), dtype=bool)
    moved[alifs - 1] = True
    return moved


def _merge_separators(ids: np.ndarray, letters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Leaves one separator after each word. Returns the places kept, their ids, and which of them end a line."""
    newlines = ids == _NEWLINE
    kept = np.flatnonzero(letters | np.roll(letters, 1))
    if not len(kept):
        return kept, ids[kept], newlines[kept]
    latest = np.maximum.accumulate(np.where(letters | newlines, np.arange(len(ids)), 0))
    # What follows a line break belongs to the next line, and must not change how this one reads.
    strongest = np.maximum.reduceat(np.where(newlines[latest], script.SPACE, ids), kept)
    ends_line = np.logical_or.reduceat(newlines, kept)
    return kept, np.where(ends_line & (strongest < script.COMMA), script.STOP, strongest), ends_line
