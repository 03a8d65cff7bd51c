"""Dates and times that are written in digits."""

import re

from warraq_core.diacritization.numbers.inflection import DEFINITE, GENITIVE, Case, Noun, declined, joined
from warraq_core.diacritization.numbers.nouns import MEASURES
from warraq_core.diacritization.numbers.numerals import cardinal, counted, ordinal
from warraq_core.diacritization.numbers.vocabulary import HIJRI_MONTH_NAMES, MONTH_NAMES

_PARTS_OF_HOUR = {15: "الرُّبْع", 20: "الثُّلُث", 30: "النِّصْف"}
_HIJRI_YEARS = range(1300, 1500)


def date(digits: str, era: str, case: Case) -> list[str]:
    """The day comes before the month, unless it cannot."""
    parts = re.split(r"\D", digits)
    day, month, year = map(int, reversed(parts) if len(parts[0]) == 4 else parts)
    if month > 12:
        day, month = month, day
    names = HIJRI_MONTH_NAMES if era == "ه" or (not era and year in _HIJRI_YEARS) else MONTH_NAMES
    return [*ordinal(day, case), "مِنْ", *names[month - 1].split(), "عَامَ", *cardinal(year, GENITIVE)]


def time(digits: str, case: Case, says_day_part: bool) -> list[str]:
    """By the twelve-hour clock. `says_day_part` if the text goes on to say morning or evening."""
    hour, minutes, seconds = [*map(int, digits.split(":")), 0, 0][:3]
    parts = [ordinal(hour % 12 or 12, case, feminine=True) if hour % 12 != 1 else [declined("الْوَاحِدَة", case, DEFINITE)]]
    if minutes in _PARTS_OF_HOUR and not seconds:
        parts.append([declined(_PARTS_OF_HOUR[minutes], case, DEFINITE)])
    elif minutes:
        parts.append(_count(minutes, MEASURES["دقيقة"], case))
    if seconds:
        parts.append(_count(seconds, MEASURES["ثانية"], case))
    day_part = ["لَيْلًا"] if hour in (0, 24) else ["ظُهْرًا"] if hour in (13, 14) else ["مَسَاءً"] if hour > 12 else []
    return joined(parts) + day_part * (not says_day_part)


def _count(number: int, noun: Noun, case: Case) -> list[str]:
    return noun.one(case) if number == 1 else counted(number, noun, case)
