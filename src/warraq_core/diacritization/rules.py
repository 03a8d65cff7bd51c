"""The forms that Arabic does not have, as a table that a whole text is checked against in a few look-ups.

A rule is broken by a letter's mark, given the mark before it and the letters around it. Each rule is one bit.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from warraq_core.diacritization import script
from warraq_core.diacritization.script import DAMMA, DAMMATAN, FATHA, FATHATAN, KASRA, KASRATAN, MARKS, SHADDA, SUKUN

NEVER = 1000.0
"""A cost that no probability outweighs. It is finite, since typed marks may leave no other way."""
RARE = 3.0
"""The cost of a form that only foreign or misspelt words have. A blend of two readings never leads them by so much."""
UNVOWELLED, CLUSTER = "a consonant with no vowel", "a consonant cluster"
NATIVE_CLUSTER = "a consonant cluster in an Arabic word"
"""Applies only to words that cannot be foreign, which the caller must tell."""
_REACH = 2


class Rule(NamedTuple):
    name: str
    letters: Mapping[int, str]
    """What may stand at each distance from the letter, for the rule to apply. A space is the word's edge."""
    marks: Sequence[str]
    before: Sequence[str] = MARKS
    cost: float = NEVER
    """In nats."""


def _but(letters: str) -> str:
    return "".join(letter for letter in f" {script.LETTERS}" if letter not in letters)


def _with(*vowels: str) -> list[str]:
    return [shadda + vowel for vowel in vowels for shadda in ("", SHADDA)]


def _other_than(*marks: str) -> list[str]:
    return [mark for mark in MARKS if mark not in marks]


_LETTER, _BARE, _STILL = script.LETTERS, [""], [SUKUN]
_DOUBLED, _TANWIN = MARKS[script.SHADDA_ID :], _with(FATHATAN, DAMMATAN, KASRATAN)
_A, _A_OR_I = _with(FATHA, FATHATAN), _with(FATHA, FATHATAN, KASRA)

_CLUSTERS = (
    Rule(CLUSTER, {-1: " ", 0: _but("ب")}, _STILL, cost=RARE),
    Rule(CLUSTER, {-1: " ", 0: "ب", 1: _but("ن")}, _STILL, cost=RARE),  # but بْنُ
    Rule(CLUSTER, {-1: " ", 0: "ب", 1: "ن", 2: _LETTER}, _STILL, cost=RARE),
    Rule(CLUSTER, {}, _STILL, _STILL, RARE),
)
RULES = (
    Rule(UNVOWELLED, {0: _but(" اىآويل"), 1: _LETTER}, _BARE),
    Rule(UNVOWELLED, {0: _but(" اىآوي"), -1: _LETTER, 1: " "}, _BARE),
    Rule(UNVOWELLED, {}, [SHADDA]),
    Rule(UNVOWELLED, {0: "ل", -1: _but("ال"), 1: _LETTER}, _BARE),
    Rule(UNVOWELLED, {0: "ل", 1: _but(f" {script.SUN_LETTERS}")}, _BARE),
    Rule(UNVOWELLED, {0: "وي", -1: " ", 1: _LETTER}, _BARE),
    Rule(UNVOWELLED, {0: "ي", -1: _but(" ا"), 1: _LETTER}, _BARE, _other_than(*_with(KASRA))),
    Rule(UNVOWELLED, {0: "ي", -1: _but(" ا"), 1: " "}, _BARE, _other_than(*_A_OR_I)),
    Rule(UNVOWELLED, {0: "و", -1: _but(" ار")}, _BARE, _other_than(*_with(DAMMA))),
    Rule(UNVOWELLED, {0: "و", -1: "ر", -2: _but("م")}, _BARE, _other_than(*_with(DAMMA))),
    Rule(UNVOWELLED, {0: "و", -1: "ر"}, _BARE, _other_than(*_with(DAMMA), KASRA, DAMMATAN, KASRATAN)),  # عَمْرٌو
    Rule(UNVOWELLED, {0: "وي", -1: "ه", -2: " ", 1: " "}, ["", SUKUN]),
    Rule(UNVOWELLED, {0: "وي", -1: "ا", -2: _but(" لوفبك")}, _BARE),  # but ايران, typed without its hamza
    Rule("a silent lam with no shadda after it", {-1: "ل", 0: script.SUN_LETTERS}, _other_than(*_DOUBLED), _BARE),
    Rule("shadda after sukun", {}, _DOUBLED, _STILL),
    Rule("misplaced shadda", {-1: " "}, _DOUBLED),
    Rule("misplaced shadda", {0: "ة"}, _DOUBLED),
    Rule("misplaced tanwin", {1: _LETTER, 2: _LETTER}, _TANWIN),
    Rule("misplaced tanwin", {1: _but(" اىي")}, _with(FATHATAN)),
    Rule("misplaced tanwin", {0: _but("ةهءأ"), 1: " "}, _with(FATHATAN)),
    Rule("misplaced tanwin", {1: _but(" و")}, _with(DAMMATAN, KASRATAN)),
    Rule("misplaced tanwin", {0: _but("ر"), 1: "و"}, _with(DAMMATAN, KASRATAN)),
    Rule("misplaced tanwin", {0: "وي"}, _other_than(""), _TANWIN),
    Rule("no fatha before alif", {0: _but(" اىآوبلم"), 1: "ا", 2: _but("ل")}, _other_than(*_A)),
    Rule("no fatha before alif", {0: _but(" اىآوبل"), 1: "ا", 2: "ل"}, _other_than(*_A), cost=RARE),  # عَبْدُاللَّهِ
    Rule("no fatha before alif", {0: "بل", 1: "ا", -1: _but(" وفأال")}, _other_than(*_A)),
    Rule("no fatha before alif", {0: "ب", 1: "ا"}, _other_than(*_A_OR_I)),
    Rule("no fatha before alif", {0: "ل", 1: "ا"}, _other_than(*_A_OR_I, SUKUN)),  # الْاسْوَاق, without its hamza
    Rule("no fatha before alif", {0: "م", 1: "ا", 2: _but("لئ")}, _other_than(*_A)),
    Rule("no fatha before alif", {0: "م", 1: "ا", 2: "ئ"}, _other_than(*_A_OR_I)),
    Rule("no fatha before alif", {0: "و", 1: "ا", 2: _LETTER}, _other_than(*_A)),
    Rule("no fatha before alif", {0: _but(" اىآ"), 1: "ى"}, _other_than(*_A_OR_I), cost=RARE),
    Rule("no fatha before ta marbuta", {0: _but(" اىآ"), 1: "ة"}, _other_than(*_with(FATHA)), cost=RARE),
    Rule("ya for alif maqsura", {0: "ي", 1: " "}, _BARE, _A, RARE),
    *_CLUSTERS,
    *(rule._replace(name=NATIVE_CLUSTER, cost=NEVER) for rule in _CLUSTERS),
)
_BITS = np.uint64(1) << np.arange(len(RULES), dtype=np.uint64)


@cache
def bits_of(*names: str) -> np.uint64:
    return _BITS[[rule.name in names for rule in RULES]].sum()


@cache
def _tables() -> tuple[dict[int, np.ndarray], np.ndarray]:
    """The rules that each token id leaves possible from each distance, and those that each pair of marks does."""
    distances = {distance for rule in RULES for distance in rule.letters}
    by_letter = {
        distance: _BITS @ np.array([script.letter_table(rule.letters.get(distance, _but(""))) for rule in RULES])
        for distance in distances
    }
    before = _BITS @ np.array([[mark in rule.before for mark in MARKS] for rule in RULES])
    own = _BITS @ np.array([[mark in rule.marks for mark in MARKS] for rule in RULES])
    return by_letter, before[:, None] & own


def rules_at(ids: np.ndarray) -> np.ndarray:
    """The rules that apply to each token, by the letters alone."""
    padded = np.zeros(len(ids) + 2 * _REACH, dtype=np.intp)
    padded[_REACH:-_REACH] = ids
    applying = np.full(len(ids), _BITS.sum())
    for distance, table in _tables()[0].items():
        applying &= table[padded[_REACH + distance :][: len(ids)]]
    return applying


def broken(applying: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The rules that each token's mark breaks."""
    return applying & _tables()[1][script.shifted(marks, 1), marks]


def costs(applying: np.ndarray) -> np.ndarray:
    """What each mark before, and each mark of its own, costs a token: of shape (tokens, classes, classes)."""
    kinds, kind_of = np.unique(applying, return_inverse=True)
    return np.stack([_costs(int(kind)) for kind in kinds])[kind_of]


@cache
def _costs(applying: int) -> np.ndarray:
    breaks = (_tables()[1][..., None] & _BITS & np.uint64(applying)) > 0
    # Whatever else is typed, a letter can take a vowel, so that no output is taken for a text that still needs some.
    return (breaks @ np.array([rule.cost * (10 if rule.name == UNVOWELLED else 1) for rule in RULES])).astype("f4")
