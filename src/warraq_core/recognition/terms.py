"""A user's names and terms in a CTC alphabet: what favours them in the search, and writes them as listed."""

import logging
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import regex

from warraq_core.documents.units import timed_words
from warraq_core.documents.words import TimedWord, joined, width
from warraq_core.languages.casing import lower
from warraq_core.languages.splitting import is_unspaced

logger = logging.getLogger(__name__)

# In nats. A short term is easily heard by chance, and no term may overrule sound that is clear.
_BONUS_PER_LETTER, _MOST_BONUS = 0.8, 6.0
_SEPARATORS = regex.compile(r"[[\s\p{P}]--[#%&@]]+", regex.V1)
_AROUND = regex.compile(r"(\p{P}*).*?(\p{P}*)", regex.S)
_SHORTEST_RUN_TOGETHER = 4


class Terms:
    """Follows a text through the list. Its state is the longest end of the text that begins a term."""

    start = " "

    def __init__(self, terms: Sequence[str], spellings: Sequence[str]) -> None:
        self._letters = set(unicodedata.normalize("NFD", lower("".join(spellings))))
        self._listed: dict[str, str] = {}
        unspellable = []
        for term in terms:
            key = self._fold(term).strip()
            if not key or not self._letters.issuperset(key.replace(" ", "")):
                unspellable.append(term)
                continue
            self._listed.setdefault(key, term)
            if " " not in term and len(together := key.replace(" ", "")) >= _SHORTEST_RUN_TOGETHER:
                self._listed.setdefault(together, term)
        if unspellable:
            named = ", ".join(unspellable[:5]) + (", ..." if unspellable[5:] else "")
            logger.warning("The model's alphabet cannot spell %d of the vocabulary: %s", len(unspellable), named)
        # A term is made of whole words, where the script shows them.
        self._whole = {
            " " * (not is_unspaced(key[0])) + key + " " * (not is_unspaced(key[-2:])) for key in self._listed
        }
        self._bonuses = {"": 0.0, " ": 0.0}
        for key in self._whole:
            letters = 0
            for end, letter in enumerate(key, start=1):
                letters += width(letter) * letter.isalnum()
                self._bonuses[key[:end]] = min(_MOST_BONUS, _BONUS_PER_LETTER * max(0, letters - 1))
                letters *= key[:end] not in self._whole
        self.step = lru_cache(maxsize=100_000)(self._step)

    def _fold(self, text: str) -> str:
        """Without case, punctuation, and the accents that the model cannot write."""
        letters = unicodedata.normalize("NFD", lower(text))
        kept = "".join(letter for letter in letters if letter in self._letters or not unicodedata.combining(letter))
        return _SEPARATORS.sub(" ", kept)

    def _step(self, state: str, spelling: str) -> tuple[str, float]:
        """The next state, and the gain. A bonus is lent letter by letter, and kept only if the term is finished."""
        gain = -self.lent(state)
        for letter in self._fold(spelling):
            if letter == " " and state.endswith(" "):
                continue
            text = state + letter
            ends = [text[first:] for first in range(len(text) + 1) if text[first:] in self._bonuses]
            state = ends[0]
            gain += next((self._bonuses[end] for end in ends if end in self._whole), 0.0)
        return state, gain + self.lent(state)

    def lent(self, state: str) -> float:
        return 0.0 if state in self._whole else self._bonuses[state]

    def last_gain(self, state: str) -> float:
        state, gain = self.step(state, " ")
        return gain - self.lent(state)

    def as_listed(self, words: Sequence[TimedWord]) -> list[TimedWord] | None:
        """None if they hold no term."""
        written: list[TimedWord] = []
        first, has_term = 0, False
        while first < len(words):
            end, term = self._longest(words, first)
            written += _rewritten(words[first:end], term) if term else words[first:end]
            first, has_term = end, has_term or bool(term)
        return written if has_term else None

    def _longest(self, words: Sequence[TimedWord], first: int) -> tuple[int, str | None]:
        found: tuple[int, str | None] = first + 1, None
        for end in range(first + 1, len(words) + 1):
            key = self._fold(joined(words[first:end])).strip()
            if not key or (key not in self._bonuses and f" {key}" not in self._bonuses):
                break
            if key in self._listed and self._fold(words[end - 1].text).strip():
                found = end, self._listed[key]
        return found


def _rewritten(heard: Sequence[TimedWord], term: str) -> list[TimedWord]:
    """With the marks that the model put around it."""
    text = joined(heard)
    opening, closing = _AROUND.fullmatch(text).groups()
    spelled = opening + term.removeprefix(opening).removesuffix(closing) + closing
    least = min((word.confidence for word in heard if word.confidence is not None), default=None)
    words = timed_words([TimedWord(spelled, heard[0].start, heard[-1].end, least)])
    if len(words) == len(heard):
        words = [replace(before, text=word.text) for before, word in zip(heard, words, strict=True)]
    words[0] = replace(words[0], spaced=heard[0].spaced)
    return [replace(word, keeps_case=text.isupper()) for word in words]
