"""A user's list of names, and the words of a text that are those names and not ordinary words spelled alike."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from warraq_core.diacritization import foreign, script
from warraq_core.diacritization.reading import Reading, read
from warraq_core.diacritization.script import NO_MARK, SHADDA_ID
from warraq_core.errors import InputError

_CLITICS = ("", "و", "ف", "ب", "ل", "ك", "وب", "ول", "فب", "فل")
_CLITIC_IDS = [bytes(script.LETTER_ID[letter] for letter in clitic) for clitic in _CLITICS]
_BEFORE_A_NAME = frozenset(
    [
        "بن",
        "ابن",
        "بنت",
        "أبو",
        "أبي",
        "أبا",
        "آل",
        "يا",
        "اسمه",
        "اسمها",
        "يدعى",
        "تدعى",
        "مدينة",
        "دولة",
        "ولاية",
        "سيدنا",
        "السيد",
        "السيدة",
        "الآنسة",
        "الشيخ",
        "الدكتور",
        "الدكتورة",
        "الأستاذ",
        "الأستاذة",
        "المهندس",
        "الإمام",
        "الخليفة",
        "السلطان",
        "الملك",
        "الملكة",
        "الأمير",
        "الأميرة",
        "الرئيس",
        "الوزير",
        "الشاعر",
    ]
)
_AFTER_A_NAME = frozenset(["بن", "بنت"])
_LONGEST_HOMOGRAPH = 5
# How sure the model must be of an ordinary word. Short Arabic names, by their letters, nearly all spell one as well.
_SURE, _SURE_AGAINST_ARABIC = 0.95, {2: 0.5, 3: 0.5, 4: 0.85}


class Entry(NamedTuple):
    marks: np.ndarray
    is_forced: bool


Lexicon = Mapping[bytes, Entry]
"""The entry for each word, by its letters' ids."""


class Match(NamedTuple):
    word: int
    letters: slice
    marks: np.ndarray
    is_forced: bool


def parse_lexicon(entries: Iterable[str]) -> Lexicon:
    """Each entry is a vowelled word or name. Leave the last letter bare to let the model choose the ending.

    One that ends in `!` is never taken for an ordinary word.
    """
    lexicon: dict[bytes, Entry] = {}
    for number, entry in enumerate(entries, start=1):
        reading = read(entry)
        if entry.strip() and not reading.marks.any():
            raise InputError(f"lexicon, line {number}: {entry.strip()!r} is not vowelled Arabic")
        for start, end in zip(*script.word_bounds(reading.ids), strict=True):
            key, marks = bytes(reading.ids[start:end].tolist()), reading.marks[start:end]
            listed = lexicon.get(key, Entry(marks, False))
            lexicon[key] = Entry(marks, listed.is_forced or entry.rstrip().endswith("!"))
            if not np.array_equal(listed.marks, marks):
                raise InputError(f"lexicon, line {number}: {entry.strip()!r} is already listed with other marks")
    return lexicon


def find_matches(reading: Reading, lexicon: Lexicon) -> list[Match]:
    """The words that have an entry's letters, behind a clitic too."""
    matches = []
    for number, (start, end) in enumerate(zip(*script.word_bounds(reading.ids), strict=True)):
        word = bytes(reading.ids[start:end].tolist())
        stems = (word[len(clitic) :] for clitic in _CLITIC_IDS if word.startswith(clitic))
        # A short entry behind a clitic would too often be another word.
        entry = next((lexicon[stem] for stem in stems if stem in lexicon and (stem == word or len(stem) > 3)), None)
        if entry is not None:
            matches.append(Match(number, slice(end - len(entry.marks), end), *entry))
    return matches


def fixed_marks(reading: Reading, matches: Iterable[Match], keeps_shadda: bool) -> np.ndarray:
    """The class that the matches give each token, or -1."""
    fixed = np.full(len(reading.ids), -1)
    for _, letters, marks, _ in matches:
        fixed[letters] = marks
        if marks[-1] == NO_MARK or (marks[-1] == SHADDA_ID and not keeps_shadda):
            fixed[letters.stop - 1] = -1
    return np.where(reading.marks == NO_MARK, fixed, -1)


def names_among(matches: list[Match], reading: Reading, chosen: np.ndarray, shares: np.ndarray) -> list[Match]:
    """Drops the matches that are other words. `chosen` and `shares` are what the model makes of the text unaided."""
    matches = [match for match in matches if _agrees(reading.marks[match.letters], match.marks)]
    starts, ends = script.word_bounds(reading.ids)
    words, runs_on = reading.spell(0 * chosen), reading.ids[ends] == script.SPACE
    matched = {match.word for match in matches}

    def is_introduced(word: int) -> bool:
        after_one = word > 0 and runs_on[word - 1] and (word - 1 in matched or words[word - 1] in _BEFORE_A_NAME)
        return bool(after_one or (runs_on[word] and (word + 1 in matched or words[word + 1] in _AFTER_A_NAME)))

    def is_ordinary(match: Match) -> bool:
        word = slice(starts[match.word], ends[match.word])
        stem, listed = np.arange(match.letters.start, match.letters.stop - 1), match.marks[:-1]
        if match.is_forced or len(match.marks) > _LONGEST_HOMOGRAPH or (listed == chosen[stem])[listed > 0].all():
            return False
        is_arabic = match.marks[-1] != script.SUKUN_ID and foreign.is_arabic(reading.ids[match.letters], match.marks)
        bars = _SURE_AGAINST_ARABIC if is_arabic and not is_introduced(match.word) else {}
        is_sure = shares[stem, chosen[stem]].prod() >= bars.get(len(match.marks), _SURE)
        return bool(is_sure) and foreign.is_arabic(reading.ids[word], chosen[word])

    return [match for match in matches if not is_ordinary(match)]


def _agrees(given: np.ndarray, marks: np.ndarray) -> bool:
    """Whether no letter has one vowel in `given` and another in `marks`."""
    first, second = (each - script.without_vowel(each) for each in (given, marks))
    return bool(((first == second) | (first == NO_MARK) | (second == NO_MARK)).all())
