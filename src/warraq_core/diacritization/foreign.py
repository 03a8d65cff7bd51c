"""Tells foreign names from Arabic words by their shape, as far as a shape can."""

import numpy as np

from warraq_core.diacritization import script
from warraq_core.diacritization.shapes import AND, shape, word_up_to

_SURE = 0.99
_CLITICS = f"(?:>a)?{AND}(?:[bl]i|[kl]a)?"
# The stems of nouns that decline, up to their last letter. A doubled one is written once there.
_NOUNS = (
    "C[aiu](?:Co|C[aiu]|[Awy])?C",  # عِلْم, رَجُل, بَاب, يَد
    "C(?:[aiu]CaA|aCiy|[au]Cuw|uCayo|aAC[ai]|aACuw)C",  # كِتَاب, كَرِيم, دُرُوس, كَاتِب, قَانُون
    "C(?:[aiu]C~aA|iC~iy|[au]C~uw|[iu]C~[aiu]|ay~i|aw~a)C",  # نَجَّار, سِكِّين, سُلَّم, سَيِّد
    "C(?:[aiu]Co|iy|uw)C(?:[aiu]|aA)C",  # مَكْتَب, دِرْهَم, مِفْتَاح, دِينَار, أَقْلَام
    "C(?:[au]CoCuw|[ai]CoCiy)C",  # مَكْتُوب, صُنْدُوق, تَعْلِيم
    r"CaCaCaAn|\|(?:C(?:aA|[aiu]))?C|C(?:a|uCo)\|C",  # فَيَضَان, آثَار, قُرْآن
    "mu(?:sota|no|ta|Cota|Co[Td]a|C~a)?(?:Ca(?:A|C~?a?|Co)?|Co)?(?:C~?(?:[ai]|aA|iy))?C|muCoCaCiC",  # participles
    "taCa(?:A|Co)?(?:C~?u)?C",  # تَعَلُّم, تَعَاوُن, تَحَدٍّ
    "[A<]i?(?:Co|y|soti(?:Co|y)?|CoCi|C~i)?CaAC",  # اجْتِمَاع, اسْتِعْمَال
    "A(?:CoC(?:[aiu]|aA|uw)?C|C[aiu]?o?C)",  # ابْن, امْرُؤ, and those typed without their hamza
    ".*(?:aAt|p|iy|yaA'|}iV)",  # endings that make any stem an Arabic word
    # Loans that decline like Arabic nouns.
    "fiylom|taAriyx|baronaAmaj|namuwVaj|duwlaAr|.iloyuwn|barolamaAn|fayolasuwf|.*(?:mitor|goraAm|giraAm)",
)
_NOUN = f"{_CLITICS}(?:{'|'.join(_NOUNS)})"
_OTHER_WORDS = (
    f"{AND}C[aiu](?:C~?[aiu]|Co|[Awy]|C~?a?A|CoCa|ACa|wCi|C[aiu]C[ao])?[^aiuoN~]",  # particles and past verbs
    f"{AND}[ytn>][au](?:Co?C~?[aiu]|Ca?C~[ai]|C(?:uw|iy|aA)|C[aiu])[^aiuoN~]",  # present verbs
    f"{_CLITICS}(?:Alo?C~?|Al)(?:[aiu](?:Co|C[aiu]|[Awy])?C)",  # short nouns with the article
)
# Of 4,552 names with a cluster in modern training text, 19 have one of these.
_ARABIC_SOUNDS = "حعضظءؤ"


def misplaced_tanwin(ids: np.ndarray, marks: np.ndarray, probabilities: np.ndarray) -> list[int]:
    """The letters with a tanwin that is not certain, in a word that has the shape of no Arabic noun."""
    places = np.flatnonzero(script.HAS_TANWIN[marks] & (ids != script.LETTER_ID["ة"]))
    doubtful = places[probabilities[places] @ script.HAS_TANWIN < _SURE].tolist()
    return [place for place in doubtful if not shape(_NOUN).fullmatch(word_up_to(place, ids, marks))]


def may_have_clusters(ids: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """For words whose letters are given end to end, which could be foreign names.

    Those have none of Arabic's own sounds, and are written with a vowel letter unless they are long, like تشرشل.
    """
    starts = np.cumsum(lengths) - lengths
    vowels = script.is_one_of(ids, "اآأإوي")
    is_clitic = script.is_one_of(ids[starts], "وف")
    vowels[starts[is_clitic]] = False
    is_spelled_out = np.logical_or.reduceat(vowels, starts) | (lengths - is_clitic > 4)
    return is_spelled_out & ~np.logical_or.reduceat(script.is_one_of(ids, _ARABIC_SOUNDS), starts)


def is_arabic(ids: np.ndarray, marks: np.ndarray) -> bool:
    """Whether one word, whatever its ending, has the shape of an Arabic noun, verb or particle."""
    return bool(shape(_NOUN, *_OTHER_WORDS).fullmatch(word_up_to(len(ids) - 1, ids, marks)))
