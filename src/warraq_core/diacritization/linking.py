"""The vowel that takes the place of a sukun before a hamzat al-wasl, as in مِنَ الْبَيْتِ and قَالَتِ الْبِنْتُ."""

import re
from collections.abc import Iterator

import numpy as np

from warraq_core.diacritization import script
from warraq_core.diacritization.reading import Reading
from warraq_core.diacritization.script import DAMMA, FATHA, KASRA, MARK_ID
from warraq_core.diacritization.shapes import AND, shape, word_from, word_up_to

_ALIF, _LAM = script.LETTER_ID["ا"], script.LETTER_ID["ل"]
_JOINS = re.compile('[\\s"«“*_\u200b-\u200f\u202a-\u202e]*')

# A bare alif may be a hamza that was not typed, as in الى, ان or احمد, so only these shapes count.
_ARTICLE = "Al(?:o.|~a?[Vt]|C~|l|iA)"
_WASL = (
    "Ano(?:Ca(?:C[aiuo~]|A)|CiCa?A|CuC[i~])",  # verbs of form VII, and their nouns
    "A(?:[tTd]~|Cot[aiu]C|[SD]oT|zod)",  # forms VIII and X
    "A(?:som|bon|von|mor[aiu][>&}'])",
    "ACoC[aiu]C(?:o|uwA|iy)$",  # imperatives
)
# The first that a word fits, without its sukun. One that fits none is a foreign name, and keeps its sukun.
_ENDS = (
    (f"{AND}(?:l[oi])?[ytn>A][au]?(?:Hoku|kotu|Xotu|sohi|sa?Ahi|t~ahi|lohi|Ha?Aki)m", KASRA),  # no pronouns
    (f".*(?:[hkt]~?u|hi)m|.*awA|{AND}muV", DAMMA),
    (f"{AND}(?:[lbk>][aiu])?(?:C[aiu]C|lakin|C[ai]m~an)", KASRA),  # particles, and imperatives such as قُلْ
    (".*a[ty]", KASRA),  # the feminine verb, and the dual
    (f"{AND}(?:l[oi])?(?:[ytn>][au]w?|[A|])(?:C~?(?:[aiuo]|aA))*C~?[aiu]C", KASRA),  # jussives and imperatives
    (f"{AND}C(?:aC~i|aACi)C", KASRA),  # imperatives of forms II and III
)


def linking_vowels(
    reading: Reading, marks: np.ndarray, places: np.ndarray, neighbours: np.ndarray | None = None
) -> Iterator[tuple[int, int]]:
    """Those of `places` where a sukun would meet a hamzat al-wasl, each with the class of the vowel said instead.

    The following word is read with the marks of `neighbours`, if they are given.
    """
    ids = reading.ids
    ends = places + 1 + (ids[places + 1] == _ALIF)  # the alif of دَعَوْا is silent
    meets = (ids[ends] <= script.BRACKET) & (ids.take(ends + 1, mode="clip") == _ALIF)
    for place, end in zip(places[meets].tolist(), ends[meets].tolist(), strict=True):
        # Latin words and dashes are not among the tokens, but they part two words.
        if _JOINS.fullmatch(reading.text, reading.offsets[end], reading.offsets[end + 1]):
            word = word_up_to(place, ids, marks) + "A" * (end - place - 1)
            if vowel := _link(word, word_from(end + 1, ids, marks if neighbours is None else neighbours)):
                yield place, MARK_ID[vowel]
    for place in places[(ids[places] == _LAM) & (ends > places + 1)].tolist():
        if shape(*_WASL).match(word_from(place + 1, ids, marks)):  # الِاتِّحَاد
            yield place, MARK_ID[KASRA]


def _link(word: str, following: str) -> str | None:
    if not shape(_ARTICLE, *_WASL).match(following):
        return None
    if shape(f"{AND}(?:la)?min").fullmatch(word) and shape(_ARTICLE).match(following):
        return FATHA
    return next((vowel for pattern, vowel in _ENDS if shape(pattern).fullmatch(word)), None)
