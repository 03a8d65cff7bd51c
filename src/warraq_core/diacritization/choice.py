"""From probabilities to the marks that are written."""

from typing import Literal

import numpy as np

from warraq_core.diacritization import foreign, rules, script
from warraq_core.diacritization.convention import settle_sukuns
from warraq_core.diacritization.linking import linking_vowels
from warraq_core.diacritization.reading import Reading
from warraq_core.diacritization.script import NO_MARK, SHADDA_ID, SUKUN_ID
from warraq_core.diacritization.search import best_readings

Endings = Literal["all", "pausal", "none"]

_ONLY = np.eye(len(script.MARKS), dtype=bool)
_HAS_KASRA = np.isin(script.MARKS, (script.KASRA, script.KASRATAN))
_FLOOR = 1e-12
_WORDS_AT_ONCE = 4000


def allowed_marks(reading: Reading) -> np.ndarray:
    """For each token, the classes that the script and the typed marks leave open."""
    ids, typed = reading.ids, reading.marks
    allowed = np.ones((len(ids), len(script.MARKS)), dtype=bool)
    # A letter on its own is an abbreviation or a label, unless it is a word of one letter.
    lone = script.first_letters(ids) & script.last_letters(ids) & ~script.is_one_of(ids, "وفبلكأ")
    allowed[script.is_one_of(ids, " اىآ") | lone, 1:] = False
    if typed.any():
        allowed[typed == SHADDA_ID] = script.HAS_SHADDA
        settled = (typed != NO_MARK) & ((typed != SHADDA_ID) | (reading.slots < 0))
        allowed[settled] = _ONLY[typed[settled]]
        allowed[(typed == SHADDA_ID) & script.is_one_of(ids, "اىآ"), SHADDA_ID + 1 :] = False
    return allowed


class Chooser:
    """Chooses a reading's marks: each letter's likeliest, or with `follows_rules` each word's likeliest possible ones.

    Args:
        kept: The tokens that keep exactly the marks they have, even none, if the rules let them.
        endings: What will be written, and so what a line needs in order to count as fully vowelled.
    """

    def __init__(
        self, reading: Reading, follows_rules: bool, kept: np.ndarray | None = None, endings: Endings = "all"
    ) -> None:
        ids, typed = reading.ids, reading.marks
        self.reading, self.follows_rules = reading, follows_rules
        self.allowed = allowed_marks(reading)
        self._rules = rules.rules_at(ids) if follows_rules else np.zeros(len(ids), np.uint64)
        if follows_rules:
            self.allowed[(ids == script.LETTER_ID["إ"]) & self.allowed[:, script.MARK_ID[script.KASRA]]] = _HAS_KASRA
        if follows_rules and typed.any():
            # A writer may stop on any word.
            self._rules[typed == SUKUN_ID] &= ~rules.bits_of(rules.CLUSTER, rules.NATIVE_CLUSTER)
            lacking = (rules.broken(self._rules, typed) & rules.bits_of(rules.UNVOWELLED)) > 0
            kept = self._finished_lines(lacking, endings) | (kept is not None and kept & ~lacking)
        if kept is not None:
            self.allowed[kept] = _ONLY[typed[kept]]

    def choose(self, probabilities: np.ndarray) -> np.ndarray:
        return self._spelled(self._best(probabilities)[0])

    def confidences(self, probabilities: np.ndarray) -> np.ndarray:
        """The probability that every letter of each word is right."""
        ids, best, shares = self.reading.ids, self._best(probabilities)[0], self.shares(probabilities)
        chosen = shares[np.arange(len(ids)), best]
        if self.follows_rules:
            # A sukun and the vowel that stands for it before a hamzat al-wasl are one reading.
            places = np.flatnonzero(script.ending_letters(ids) & (best != NO_MARK))
            for place, vowel in linking_vowels(self.reading, best, places):
                if best[place] in (vowel, SUKUN_ID):
                    chosen[place] = shares[place, vowel] + shares[place, SUKUN_ID]
        return self._per_word(chosen)

    def shares(self, probabilities: np.ndarray) -> np.ndarray:
        """The probabilities among the allowed classes."""
        weights = np.where(self.allowed, probabilities + _FLOOR, 0)
        return weights / weights.sum(1, keepdims=True)

    def likeliest_readings(self, probabilities: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each token's class in its word's `count` likeliest readings, and each word's probability in them.

        Both have a row for each rank. A word that has fewer possible readings has a probability of 0 in the rest.
        """
        starts, ends = script.word_bounds(self.reading.ids)
        best, weighed = self._best(probabilities)
        marks, scores = np.tile(best, (count, 1)), np.zeros((count, len(starts)))
        for first in range(0, len(starts), _WORDS_AT_ONCE):
            words = slice(first, first + _WORDS_AT_ONCE)
            places, found, found_scores = self._search(weighed, starts[words], ends[words], count)
            marks[:, places], scores[:, words] = found.T, found_scores.T
        chances = self._per_word(self.shares(probabilities)[np.arange(len(best)), marks])
        # A rare form counts for less, unless the best reading has it too.
        chances = np.minimum(chances, chances[0] * np.exp(scores - scores[0]))
        return np.stack([self._spelled(each, best) for each in marks]), chances

    def _per_word(self, chances: np.ndarray) -> np.ndarray:
        starts = np.flatnonzero(script.first_letters(self.reading.ids))
        return np.multiply.reduceat(chances, starts, axis=-1) if len(starts) else chances

    def _best(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The marks before they are spelled in the convention, and the probabilities that they were chosen by."""
        marks = np.where(self.allowed, probabilities, -1).argmax(1)
        if not self.follows_rules:
            return marks, probabilities
        marks = self._mended(marks, probabilities)
        if names := foreign.misplaced_tanwin(self.reading.ids, marks, probabilities):
            probabilities = probabilities.copy()
            probabilities[names] *= ~script.HAS_TANWIN
            marks = self._mended(marks, probabilities, names)
        return marks, probabilities

    def _mended(self, marks: np.ndarray, probabilities: np.ndarray, near: list[int] | None = None) -> np.ndarray:
        """Searches the words that break a rule, or else those that hold the places `near`."""
        faults = near or np.flatnonzero(rules.broken(self._rules, marks))
        if len(faults):
            starts, ends = script.word_bounds(self.reading.ids)
            faulty = np.unique(np.searchsorted(ends, faults))
            for first in range(0, len(faulty), _WORDS_AT_ONCE):
                words = faulty[first : first + _WORDS_AT_ONCE]
                places, found, _ = self._search(probabilities, starts[words], ends[words], 1)
                marks[places] = found[:, 0]
        return marks

    def _search(
        self, probabilities: np.ndarray, starts: np.ndarray, ends: np.ndarray, count: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        lengths = ends - starts
        places = np.arange(lengths.sum()) + np.repeat(ends - np.cumsum(lengths), lengths)
        own = np.where(self.allowed[places], np.log(probabilities[places].astype(np.float64) + _FLOOR), -np.inf)
        applying = self._rules[places]
        is_foreign = foreign.may_have_clusters(self.reading.ids[places], lengths)
        applying[np.repeat(is_foreign, lengths)] &= ~rules.bits_of(rules.NATIVE_CLUSTER)
        return places, *best_readings(own[:, None] - rules.costs(applying), lengths, count)

    def _spelled(self, marks: np.ndarray, neighbours: np.ndarray | None = None) -> np.ndarray:
        if not self.follows_rules:
            return marks
        return np.where(self.reading.marks == SUKUN_ID, marks, settle_sukuns(self.reading, marks, neighbours))

    def _finished_lines(self, lacking: np.ndarray, endings: Endings) -> np.ndarray:
        """The tokens of the lines that are fully vowelled already, where a bare letter is meant to be bare."""
        ids, typed, is_open = self.reading.ids, self.reading.marks, self.reading.slots >= 0
        has_no_room = script.is_letter(ids) & ~is_open & ((typed == NO_MARK) | (typed == SHADDA_ID))
        lacking = lacking & is_open & ~script.shifted(has_no_room, 1) & ~script.is_one_of(ids, "اىآ")
        if endings != "all":
            lacking &= ~script.ending_letters(ids)
        lines = np.cumsum(self.reading.ends_line) - self.reading.ends_line
        return ((np.bincount(lines, lacking) == 0) & (np.bincount(lines, typed) > 0))[lines]


def apply_endings(ids: np.ndarray, marks: np.ndarray, endings: Endings, before_pause: np.ndarray) -> np.ndarray:
    if endings == "pausal":
        return np.where(before_pause, script.pausal(ids, marks), marks)
    if endings == "none":
        return np.where(
            script.carries_ending(ids, marks) & ~script.first_letters(ids), script.without_vowel(marks), marks
        )
    return marks
