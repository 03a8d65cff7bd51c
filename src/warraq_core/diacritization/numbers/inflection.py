"""The case endings of nouns and adjectives."""

from dataclasses import dataclass
from enum import Enum, IntEnum

from warraq_core.diacritization.script import DAMMA, DAMMATAN, FATHA, FATHATAN, KASRA, KASRATAN, SUKUN


class Case(IntEnum):
    NOMINATIVE = 0
    ACCUSATIVE = 1
    GENITIVE = 2


class State(Enum):
    FREE = "takes tanwin"
    ANNEXED = "governs the next word"
    DEFINITE = "has the article"


NOMINATIVE, ACCUSATIVE, GENITIVE = Case
FREE, ANNEXED, DEFINITE = State
CASE_VOWELS = (DAMMA, FATHA, KASRA)
TANWINS = (DAMMATAN, FATHATAN, KASRATAN)
SUN_LETTERS = "تثدذرزسشصضطظلن"


@dataclass(frozen=True)
class Noun:
    """Each form lacks its ending. One that the text gave may lack other marks, which the model then adds."""

    singular: str
    plural: str
    feminine: bool = False
    """The singular's gender, which is the one that a number follows."""
    diptote_plural: bool = False
    adjective: str = ""
    """In the masculine singular, as in square metre."""
    tail: str = ""
    """Words that follow unchanged, as in kilometre per hour."""
    declines: bool = True

    def one(self, case: Case, state: State = FREE) -> list[str]:
        adjective = self._adjective(self.feminine)
        return self._phrase(declined(self.singular, case, state), adjective and declined(adjective, case))

    def two(self, case: Case, state: State = FREE) -> list[str]:
        adjective = self._adjective(self.feminine)
        return self._phrase(dual(self.singular, case, state), adjective and dual(adjective, case))

    def several(self, state: State = FREE) -> list[str]:
        """Always genitive, as after three to ten."""
        word, adjective = declined(self.plural, GENITIVE, state, self.diptote_plural), self._adjective(True)
        return self._phrase(word if self.declines else self.plural, adjective and declined(adjective, GENITIVE))

    def _adjective(self, feminine: bool) -> str:
        return self.adjective and self.adjective + (FATHA + "ة") * feminine

    def _phrase(self, word: str, adjective: str) -> list[str]:
        return f"{word} {adjective} {self.tail}".split()


def is_invariable(stem: str) -> bool:
    """Whether it ends in a long a or u, or has its ending already. The waw of عُضْو is a consonant."""
    return stem.endswith(("ا", "ى", "و", *CASE_VOWELS, *TANWINS, SUKUN)) and not stem.endswith(SUKUN + "و")


def declined(stem: str, case: Case, state: State = FREE, diptote: bool = False) -> str:
    if is_invariable(stem):
        return stem
    if stem.endswith(KASRA + "ي") and case != ACCUSATIVE:  # قَاضٍ, الْقَاضِي
        return stem[:-2] + KASRATAN if state == FREE else stem
    if state != FREE:
        return stem + CASE_VOWELS[case]
    if diptote:
        return stem + (DAMMA if case == NOMINATIVE else FATHA)
    return stem + TANWINS[case] + "ا" * (case == ACCUSATIVE and not stem.endswith(("ة", "اء", "أ")))


def dual(stem: str, case: Case, state: State = FREE) -> str:
    stem = stem[:-1] + {"ة": "ت", "ى": "ي"}.get(stem[-1], stem[-1])
    if case == NOMINATIVE:
        return stem + ("َا" if state == ANNEXED else "َانِ")
    return stem + ("َيْ" if state == ANNEXED else "َيْنِ")


def with_article(word: str) -> str:
    if word[0] == "ا":
        return "الِ" + word
    return f"ال{word[0]}\u0651{word[1:]}" if word[0] in SUN_LETTERS else "الْ" + word


def with_clitics(clitics: str, word: str) -> str:
    """`clitics` are bare letters, such as وب."""
    if clitics.endswith("ل") and word.startswith("ال"):
        word = word[1:]
    return "".join(letter + (KASRA if letter in "بل" else FATHA) for letter in clitics) + word


def joined(parts: list[list[str]]) -> list[str]:
    """The words of the parts, with "and" between them."""
    return [
        ("وَ" if number and not place else "") + word
        for number, part in enumerate(parts)
        for place, word in enumerate(part)
    ]
