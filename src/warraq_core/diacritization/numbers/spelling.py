"""Puts each number's words in the place of its digits."""

import re
from collections.abc import Iterator

from warraq_core.diacritization.choice import Endings
from warraq_core.diacritization.draft import Replacement
from warraq_core.diacritization.marking import Score
from warraq_core.diacritization.numbers.figures import find_figures
from warraq_core.diacritization.numbers.inflection import CASE_VOWELS, Case, with_clitics
from warraq_core.diacritization.numbers.links import AND, is_negative, link_word
from warraq_core.diacritization.numbers.opinions import ask
from warraq_core.diacritization.numbers.speller import Speller

_ENDING = re.compile("[\u064b-\u0650\u0652]$|\u064b(?=[اى]$)")
_HYPHENATED = re.compile("[ء-\u0652]-")
_PLAIN_NOUN = re.compile(r"(?:ال|لل)[ء-ي]{2,}(?<![اويىف])(?<!ات|[وي]ن)(?= +\Z)")
_PAUSE = re.compile(r"[ \t\"«»“”()\[\]]*(?:[,،;؛:.!?؟\r\n]|\Z)")


def spell_numbers(text: str, score: Score, endings: Endings = "all") -> list[Replacement]:
    """Where `endings` wants none, the last letter is left bare, to be treated as any other word's."""
    figures = find_figures(text)
    speller = Speller(dict(zip(figures, ask(text, figures, score), strict=True)))
    replacements: list[Replacement] = []
    for figure in figures:
        words, end = speller.say(figure)
        start, words[0] = figure.start, with_clitics(figure.clitics, words[0])
        if endings == "none":
            words = [_ENDING.sub("", word) for word in words]
        elif endings == "pausal" and _PAUSE.match(text, end):
            words[-1] = _ENDING.sub("", words[-1])
        if figure.previous and (link := link_word(figure)):
            start = text.index(figure.link, figure.previous.end)
            words = [link + words[0], *words[1:]] if link == AND else [link, *words]
        elif figure.minus == "-" and not is_negative(figure):
            words[0] = f"-{words[0]}"
        elif _HYPHENATED.fullmatch(text, max(0, start - 2), start):
            start -= 1
        elif figure in speller.agreeing and endings != "none":
            replacements += _agreeing_ending(text, start, speller.cases[figure])
        is_spaced = bool(replacements) and replacements[-1].end == start and replacements[-1].text.endswith(" ")
        before = text[start - 1 : start] if start and not is_spaced else ""
        spaces = (" " * bool(re.match(r"[\w\u064b-\u0652%٪]", each)) for each in (before, text[end : end + 1]))
        replacements += _placed(text, start, end, " ".join(words).join(spaces))
    return replacements


def _placed(text: str, start: int, end: int, spelled: str) -> Iterator[Replacement]:
    """Each typed word gets its own share, so that a subtitle's line or a timed word keeps what was said in it."""
    typed = [(start + each.start(), start + each.end()) for each in re.finditer(r"\S+", text[start:end])]
    words = re.split(r"(?<=\S) (?=\S)", spelled)
    first = max(1, len(words) - len(typed) + 1)
    shares = [" ".join(words[:first]), *words[first:]]
    yield from (Replacement(*span, share) for span, share in zip(typed, shares, strict=False))
    if len(shares) < len(typed):
        yield Replacement(typed[len(shares) - 1][1], end, "")


def _agreeing_ending(text: str, start: int, case: Case) -> list[Replacement]:
    """The noun before an ordinal is given its ending too, or the model might choose another."""
    noun = _PLAIN_NOUN.search(text, max(0, start - 30), start)
    return [Replacement(noun.end() - 1, noun.end(), noun[0][-1] + CASE_VOWELS[case])] if noun else []
