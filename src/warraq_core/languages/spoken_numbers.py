"""Whether two words belong to one number that is spelled out, by CLDR's rules for spelling numbers."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import pairwise

import regex

from warraq_core.languages.codes import language_code
from warraq_core.languages.splitting import pieces

_ROUND = (*range(1, 20), *range(20, 100, 10), *range(100, 1000, 100))
_SCALES = (10**3, 10**6, 10**9, 10**12)
_YEARS = (*range(1910, 2000, 10), *range(2011, 2021))
_BETWEEN_WORDS = regex.compile(r"[\s,\-]+")


def _split(text: str) -> list[str]:
    return [piece for word in _BETWEEN_WORDS.split(text.lower()) if word for piece in pieces(word)]


def _spellings(language: str) -> Iterator[list[str]]:
    from unicode_rbnf import FormatPurpose, RbnfEngine
    from unicode_rbnf.engine import RbnfError

    names = {language_code(name): name for name in reversed(RbnfEngine.get_supported_languages())}
    if language not in names:
        return
    engine = RbnfEngine.for_language(names[language])
    numbers: list[float] = [*range(100), *(100 + each for each in _ROUND), *(each + 0.5 for each in _ROUND)]
    numbers += [1 + digit / 10 for digit in range(1, 10)]
    numbers += [number for scale in _SCALES for each in _ROUND for number in (scale * each, 2 * scale + each)]
    for number in (*numbers, *_YEARS):
        purpose = FormatPurpose.YEAR if number in _YEARS else FormatPurpose.CARDINAL
        with suppress(RbnfError, ValueError):  # not every language has rules for years and fractions
            yield from map(_split, engine.format_number(number, purpose).text_by_ruleset.values())


class NumberGrammar:
    """Which word may follow which within a number. A link, such as "point", neither starts nor ends one."""

    def __init__(self, language: str) -> None:
        numbers = [words for words in _spellings(language) if words]
        self._pairs = {pair for words in numbers for pair in pairwise(words)}
        ends = {words[place] for words in numbers for place in (0, -1)}
        if language == "en":  # the rules leave out the British "and"
            self._pairs |= {("hundred", "and"), ("thousand", "and"), *(("and", word) for word in ends)}
        self._links = {word for pair in self._pairs for word in pair} - ends

    def joins(self, before: str, word: str, following: str, after: str) -> bool:
        """Whether a number runs on from `word` to `following`. The outer two are their neighbours, or empty."""
        if not self._follows(word, following):
            return False
        if word in self._links:
            return self._follows(before, word)
        if following in self._links:
            return self._follows(following, after)
        return after != word  # "one hundred, two hundred" are two

    def _follows(self, first: str, second: str) -> bool:
        return (first.rpartition("-")[2], second.partition("-")[0]) in self._pairs


number_grammar = cache(NumberGrammar)
