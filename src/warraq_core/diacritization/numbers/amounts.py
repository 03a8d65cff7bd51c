"""Quantities, with their separators, decimals, scale words, units and nouns."""

import re
from decimal import Decimal

from warraq_core.diacritization.numbers.figures import PERCENTS, Figure
from warraq_core.diacritization.numbers.inflection import ANNEXED, FREE, GENITIVE, Case, Noun, State, joined
from warraq_core.diacritization.numbers.nouns import COINS, CURRENCIES, UNITS
from warraq_core.diacritization.numbers.numerals import LIMIT, cardinal, counted, digit_by_digit, noun_after

POINT = "فَاصِلَةْ"


def value(figure: Figure, counts_things: bool = False) -> tuple[int, str]:
    """The whole part and the decimals. A scale word is multiplied in: 4.2 million is said as 4,200,000."""
    *groups, last = re.split(r"\D", figure.digits)
    separators = re.findall(r"\D", figure.digits)
    if not separators or _are_thousands(figure, groups, separators, last, counts_things):
        groups, last = [*groups, last], ""
    if figure.scale == 1:
        return int("".join(groups)), last
    whole, _, decimals = f"{Decimal(''.join(groups) + '.' + last) * figure.scale:f}".partition(".")
    return int(whole), decimals.rstrip("0")


def _are_thousands(figure: Figure, groups: list[str], separators: list[str], last: str, counts_things: bool) -> bool:
    if len(last) != 3 or separators[-1] == "٫" or separators[-1] != separators[0] or len(groups[0]) > 3:
        return False
    if groups[0].startswith("0") or figure.symbol in PERCENTS or (separators == ["."] and figure.symbol in COINS[3]):
        return False
    # 140.000 and 1.250 copies are thousands; 3.141 and 1.250 million are not.
    return separators != ["."] or (figure.scale == 1 and (last == "000" or counts_things))


def amount(
    figure: Figure, case: Case, noun: Noun | None, state: State, feminine: bool, counts_things: bool
) -> list[str]:
    """`feminine` is for a number with no noun of its own."""
    whole, decimals = value(figure, counts_things)
    noun = noun or CURRENCIES.get(figure.symbol) or UNITS.get(figure.symbol)
    if figure.symbol in CURRENCIES and not decimals.strip("0"):
        decimals = ""
    if whole >= LIMIT:
        words = digit_by_digit(str(whole)) + (noun.one(GENITIVE, state) if noun else [])
    elif noun and (coin := COINS.get(len(decimals), {}).get(figure.symbol)):
        parts = [(whole, noun), (int(decimals), coin)]
        words = joined([counted(number, each, case) for number, each in parts if number])
    elif decimals:
        is_number = len(decimals) < 3 and (decimals == "0" or decimals[0] != "0")
        before_noun = ANNEXED if noun and int(decimals) > 2 else FREE
        after = cardinal(int(decimals), case, state=before_noun) if is_number else digit_by_digit(decimals)
        words = [*cardinal(whole, case), POINT, *after]
        # Writers go by the whole part: 7.5 درجات, 91.3 دولارًا.
        words += noun_after(whole, noun, state) if noun else []
    elif noun:
        words = counted(whole, noun, case, state, figure.article)
    else:
        words = cardinal(whole, case, feminine, state if figure.article else FREE)
    return words + PERCENTS.get(figure.symbol, "").split()
