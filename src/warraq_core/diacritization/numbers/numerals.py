"""Cardinals, ordinals and fractions in every gender and case, with the noun that they count."""

# Lists of Arabic words are unreadable as literals, whose commas and quotes change direction.
# ruff: noqa: SIM905

from warraq_core.diacritization.numbers.inflection import (
    ACCUSATIVE,
    ANNEXED,
    DEFINITE,
    FREE,
    GENITIVE,
    NOMINATIVE,
    Case,
    Noun,
    State,
    declined,
    dual,
    is_invariable,
    joined,
    with_article,
)

_UNITS = dict(enumerate("صِفْر وَاحِد اثْن ثَلَاث أَرْبَع خَمْس سِتّ سَبْع ثَمَانِي تِسْع عَشْر".split()))
_TENS = dict(enumerate("عِشْر ثَلَاث أَرْبَع خَمْس سِتّ سَبْع ثَمَان تِسْع".split(), 2))
_ORDINALS = dict(enumerate("حَادِي ثَانِي ثَالِث رَابِع خَامِس سَادِس سَابِع ثَامِن تَاسِع عَاشِر".split(), 1))
_PART_NAMES = "نِصْف ثُلُث رُبْع خُمْس سُدْس سُبْع ثُمْن تُسْع عُشْر".split()
_PART_PLURALS = "أَنْصَاف أَثْلَاث أَرْبَاع أَخْمَاس أَسْدَاس أَسْبَاع أَثْمَان أَتْسَاع أَعْشَار".split()
_PARTS = dict(enumerate(map(Noun, _PART_NAMES, _PART_PLURALS), 2))
SCALES = {
    10**12: Noun("تِرِيلْيُون", "تِرِيلْيُونَات"),
    10**9: Noun("مِلْيَار", "مِلْيَارَات"),
    10**6: Noun("مِلْيُون", "مَلَايِين", diptote_plural=True),
    10**3: Noun("أَلْف", "آلَاف"),
}
LIMIT = 10**15


def cardinal(number: int, case: Case, feminine: bool = False, state: State = FREE) -> list[str]:
    """The number alone. `feminine` is the gender of what it counts, and an annexed one is about to name that."""
    parts = []
    for scale, noun in SCALES.items():
        times, number = divmod(number, scale)
        if times:
            last = state if not number or state == DEFINITE else FREE
            parts.append(_scaled(times, noun, case, last))
    hundreds, rest = divmod(number, 100)
    if hundreds:
        parts.append([_hundreds(hundreds, case, state if not rest or state == DEFINITE else FREE)])
    if rest or not parts:
        parts += _below_hundred(rest, case, feminine, state)
    return joined([[with_article(part[0]), *part[1:]] if state == DEFINITE else part for part in parts])


def counted(number: int, noun: Noun, case: Case, state: State = FREE, definite: bool = False) -> list[str]:
    """The number and its noun, whose state is `state`."""
    rest = number % 100
    if number and rest in (1, 2) and not definite and (noun.singular[-1] == "ى" or not is_invariable(noun.singular)):
        # One and two are said by the noun itself, also after hundreds: a thousand nights and a night.
        last = noun.one(case, state) if rest == 1 else noun.two(case, state)
        if number > 100:
            return joined([counted(number - rest, noun, case), last])
        if rest == 1 and state == FREE and not noun.tail:
            last += cardinal(1, case, noun.feminine)
        return last
    if number == 1 and not definite:
        return [*noun.one(case), *cardinal(1, case, noun.feminine)]
    words = cardinal(number, case, noun.feminine, ANNEXED)
    if definite:
        words[0] = with_article(words[0])
    return [*words, *noun_after(number, noun, state)]


def noun_after(number: int, noun: Noun, state: State = FREE) -> list[str]:
    """The form of the noun that the number's last words ask for."""
    if 3 <= number % 100 <= 10:
        return noun.several(state)
    return noun.one(ACCUSATIVE if number % 100 > 10 else GENITIVE, state)


def ordinal(number: int, case: Case, feminine: bool = False) -> list[str]:
    """With the article."""
    rest = number % 100
    if not rest:
        return cardinal(number, case, feminine, DEFINITE)
    if number > 100:
        return [*ordinal(rest, case, feminine), "بَعْدَ", *cardinal(number - rest, GENITIVE, state=DEFINITE)]
    if number == 1:
        return ["الْأُولَى" if feminine else declined("الْأَوَّل", case, DEFINITE)]
    tens, units = divmod(number, 10) if number > 10 else (0, number)
    stem = _ORDINALS.get(units, "") + "َة" * feminine
    if tens == 1:
        return [with_article(stem + "َ"), "عَشْرَةَ" if feminine else "عَشَرَ"]
    parts = [declined(stem, case, DEFINITE)] if units else []
    parts += [_tens(tens, case)] if tens else []
    return joined([[with_article(part)] for part in parts])


def fraction(numerator: int, denominator: int, case: Case, state: State = FREE) -> list[str]:
    """For halves to tenths."""
    part = _PARTS[denominator]
    return part.one(case, state) if numerator == 1 else counted(numerator, part, case, state)


def digit_by_digit(digits: str) -> list[str]:
    """Each in its pausal form, as a telephone number is dictated."""
    stems = ("اثْنَان" if digit == 2 else _unit_stem(digit, False) for digit in map(int, digits))
    return [stem + "ْ" for stem in stems]


def _scaled(times: int, scale: Noun, case: Case, state: State) -> list[str]:
    if times == 1:
        return scale.one(case, state)
    return counted(times, scale, case, FREE if state == DEFINITE else state)


def _hundreds(hundreds: int, case: Case, state: State) -> str:
    if hundreds < 3:
        return declined("مِئَة", case, state) if hundreds == 1 else dual("مِئَة", case, state)
    first = "ثَمَانِ" if hundreds == 8 else declined(_UNITS[hundreds], case, ANNEXED)
    return first + declined("مِئَة", GENITIVE, state)


def _below_hundred(number: int, case: Case, feminine: bool, state: State) -> list[list[str]]:
    tens, units = divmod(number, 10)
    if number <= 10:
        return [[_unit(number, case, feminine, state)]]
    if tens == 1:
        if units == 1:
            first = "إِحْدَى" if feminine else "أَحَدَ"
        else:
            first = _unit(units, case if units == 2 else ACCUSATIVE, feminine, ANNEXED)
        return [[first, "عَشْرَةَ" if feminine else "عَشَرَ"]]
    if not units:
        return [[_tens(tens, case)]]
    unit = "إِحْدَى" if units == 1 and feminine else _unit(units, case, feminine, FREE if state == ANNEXED else state)
    return [[unit], [_tens(tens, case)]]


def _unit(number: int, case: Case, feminine: bool, state: State) -> str:
    stem = _unit_stem(number, feminine)
    if number == 2:
        return dual(stem, case, state)
    return declined(stem, case, state)


def _unit_stem(number: int, feminine: bool) -> str:
    """Three to ten take the gender opposite to their noun's."""
    if number == 10 and not feminine:
        return "عَشَرَة"
    return _UNITS[number] + "َة" * (number > 0 and feminine == (number < 3))


def _tens(tens: int, case: Case) -> str:
    return _TENS[tens] + ("ُونَ" if case == NOMINATIVE else "ِينَ")
