"""Decides how each number is said: as a count, a year, a day, a rank or a time, and in which case."""

import re
from dataclasses import replace

from warraq_core.diacritization.numbers import amounts, calendar, links, nouns, numerals, syntax, vocabulary
from warraq_core.diacritization.numbers.figures import ERAS, Figure
from warraq_core.diacritization.numbers.inflection import (
    ACCUSATIVE,
    ANNEXED,
    DEFINITE,
    FREE,
    GENITIVE,
    NOMINATIVE,
    Case,
    Noun,
    declined,
)
from warraq_core.diacritization.numbers.opinions import Opinion
from warraq_core.diacritization.numbers.vocabulary import OPERATORS, has_article, is_among
from warraq_core.diacritization.reading import strip_marks

_DAY_PARTS = {"ص": "صَبَاحًا", "م": "مَسَاءً"}
_CASE_AFTER = dict.fromkeys((links.TO, links.AGAINST, OPERATORS["×"], OPERATORS["÷"]), GENITIVE) | {
    OPERATORS["="]: ACCUSATIVE
}


class Speller:
    """Takes a text's numbers in order, since one may share the case of the last."""

    def __init__(self, opinions: dict[Figure, Opinion]) -> None:
        self.opinions = opinions
        self.cases: dict[Figure, Case] = {}
        self.agreeing: set[Figure] = set()
        self.last: Figure | None = None

    def say(self, figure: Figure) -> tuple[list[str], int]:
        """The words, and the end of the text that they stand for."""
        case = self.cases[figure] = self._case(figure)
        self.last = figure
        if figure.kind in ("dialled", "version"):
            return _dictated(figure), figure.end
        if figure.kind == "date":
            return calendar.date(figure.digits, figure.symbol, case) + ERAS.get(figure.symbol, "").split(), figure.end
        if figure.kind == "time" or _is_hour(figure):
            return self._time(figure, case), figure.end
        if syntax.is_day(figure):
            return _day(figure, case)
        if (feminine := syntax.year_gender(figure)) is not None:
            case = NOMINATIVE if not figure.before and not figure.clitics else GENITIVE
            era = ERAS.get(figure.symbol, "").split()
            return numerals.cardinal(figure.integer or 0, case, feminine) + era, figure.end
        noun = self._noun(figure)
        if noun is None and (words := self._describing(figure, case)):
            return words, figure.end
        if noun is None:
            return self._quantity(figure, case, None), figure.end
        if _wants_singular(figure) and nouns.lacks_singular(figure.word_after()):
            return _some_of(figure, case), figure.after[0].end
        # The adjective must follow a noun that changes its number. A plural of people would need one of its own.
        is_unit = figure.word_after() in nouns.MEASURES and noun != nouns.MEASURES["شخص"]
        if (is_unit or figure.integer in (1, 2)) and (described := nouns.described(noun, figure.word_after(1))):
            return self._quantity(figure, case, described), figure.after[1].end
        return self._quantity(figure, case, noun), figure.after[0].end

    def _case(self, figure: Figure) -> Case:
        if (link := links.link_word(figure)) in _CASE_AFTER:
            return _CASE_AFTER[link]
        if figure.in_brackets and figure.previous is None and syntax.is_aside(figure):
            return NOMINATIVE
        if (case := syntax.governed_case(figure)) is not None:
            return case
        is_joined = figure.clitics == "و" or figure.word_before() == "او"
        if figure.previous is not None or (is_joined and self.last and _is_near(self.last, figure)):
            return self.cases[figure.previous or self.last or figure]
        if links.link_word(figure.next) == links.AGAINST:  # a score tells how a match was won
            return ACCUSATIVE
        opinion = self.opinions[figure]
        counts = self._noun(figure) or self._counts_later(figure)
        return GENITIVE if not counts and syntax.is_name(figure, opinion) else opinion.case

    def _agree(self, figure: Figure, case: Case) -> Case:
        self.cases[figure] = case
        if figure.previous is None and not figure.clitics:
            self.agreeing.add(figure)
        return case

    def _noun(self, figure: Figure) -> Noun | None:
        opinion = self.opinions[figure]
        if not syntax.takes_noun(figure, opinion):
            return None
        word = figure.word_after()
        plural = figure.kind == "amount" and 3 <= amounts.value(figure, _counts_things(figure))[0] % 100 <= 10
        plural = word.endswith("ات") or (plural and (figure.integer is not None or nouns.looks_plural(word)))
        noun = nouns.typed_noun(figure.after[0].typed, plural, opinion.doubled)
        # A decimal keeps the writer's choice of singular or plural, since the grammar has no rule for it.
        return replace(noun, plural=noun.singular) if _is_decimal(figure) and not nouns.looks_plural(word) else noun

    def _time(self, figure: Figure, case: Case) -> list[str]:
        if is_among(figure.word_before(), frozenset(["ساعة"])):
            case = self._agree(figure, syntax.adjective_case(figure, 0, self.opinions[figure]))
        elif not figure.symbol and _is_no_clock(figure):
            return [word for part in figure.digits.split(":") for word in numerals.cardinal(int(part), case)]
        said = bool(figure.symbol) or any(word.plain in vocabulary.DAY_PARTS for word in figure.after[:2])
        return calendar.time(figure.digits, case, said) + _DAY_PARTS.get(figure.symbol, "").split()

    def _describing(self, figure: Figure, case: Case) -> list[str] | None:
        """The 65th anniversary, or the 27 states."""
        if not (number := figure.integer) or figure.symbol:
            return None
        first = syntax.chain(figure, forward=False)[-1]
        back, stem = syntax.described_noun(first) or (-1, "")
        is_rank = back == 0 and is_among(stem, vocabulary.ORDERED) and has_article(first.word_before())
        if not figure.article and not (is_rank and number < 1000 and not self._counts_later(figure)):
            return None
        if not stem:
            is_age = figure.word_after() == "من" and figure.word_after(1).startswith(("عمر", "العمر"))
            return numerals.ordinal(number, case, is_age) if figure.word_after() == "من" else None
        case = self._agree(figure, syntax.adjective_case(first, back, self.opinions[first]))
        if nouns.looks_plural(stem) and not is_among(stem, vocabulary.ORDERED):
            return numerals.cardinal(number, case, nouns.is_feminine(stem, plural=True), DEFINITE)
        return numerals.ordinal(number, case, nouns.is_feminine(stem, plural=False))

    def _counts_later(self, figure: Figure) -> Noun | None:
        """The noun at the end of a range, which its first number counts too."""
        for each in syntax.chain(figure, forward=True)[1:]:
            if each.scale > 1:
                return numerals.SCALES[1000]
            if noun := self._noun(each) or nouns.UNITS.get(each.symbol) or nouns.CURRENCIES.get(each.symbol):
                return noun
        return None

    def _quantity(self, figure: Figure, case: Case, noun: Noun | None) -> list[str]:
        state = DEFINITE if figure.article and not noun else FREE
        if noun and not noun.adjective:
            state = syntax.noun_state(figure, self.opinions[figure])
        if figure.kind == "fraction":
            noun = noun or nouns.UNITS.get(figure.symbol)
            numerator, denominator = map(int, figure.digits.split("/"))
            words = numerals.fraction(
                numerator, denominator, case, ANNEXED if noun or has_article(figure.word_after()) else FREE
            )
            return words + (noun.one(GENITIVE, state) if noun else [])
        later = None if noun else self._counts_later(figure)
        feminine = later.feminine if later else syntax.is_some_of_feminine(figure)
        words = amounts.amount(figure, case, noun, state, feminine, bool(noun) and _counts_things(figure))
        return ["سَالِبْ", *words] if links.is_negative(figure) else words


def _day(figure: Figure, case: Case) -> tuple[list[str], int]:
    day, month = numerals.ordinal(figure.integer or 0, case), figure.word_after()
    if month == "ذو":
        return [*day, "مِنْ", "ذِي"], figure.after[0].end
    return day + ["مِنَ" if has_article(month) else "مِنْ"] * (month in vocabulary.MONTHS), figure.end


def _wants_singular(figure: Figure) -> bool:
    return figure.integer is not None and figure.integer > 0 and not 3 <= figure.integer % 100 <= 10


def _some_of(figure: Figure, case: Case) -> list[str]:
    """Twenty of the universities: a plural may follow any number in this way."""
    plural = re.sub("ون$", "ين", strip_marks(figure.after[0].typed))
    number = numerals.cardinal(figure.integer or 0, case, nouns.is_feminine(figure.word_after(), plural=True))
    return [*number, "مِنَ", "ال" + (f"{plural}َ" if plural.endswith("ين") else declined(plural, GENITIVE, DEFINITE))]


def _dictated(figure: Figure) -> list[str]:
    groups = re.findall(r"\d+", figure.digits)
    if figure.kind == "dialled":
        spoken = "، ".join(" ".join(numerals.digit_by_digit(group)) for group in groups)
        return ["زَائِدْ"] * figure.digits.startswith("+") + spoken.split()
    said = (
        numerals.digit_by_digit(each) if len(each) != 2 or each[0] == "0" else numerals.cardinal(int(each), GENITIVE)
        for each in groups
    )
    return " نُقْطَةْ ".join(map(" ".join, said)).split()


def _is_hour(figure: Figure) -> bool:
    is_named = is_among(figure.word_before(), frozenset(["ساعة"])) and has_article(figure.word_before())
    is_said = figure.word_after() in ("صباحا", "مساء", "ظهرا", "فجرا", "عصرا", "ليلا") or figure.symbol == "ص"
    fits = figure.integer is not None and figure.integer <= 24 and figure.symbol in ("", *_DAY_PARTS)
    return fits and (is_said or (is_named and figure.word_after() not in nouns.MEASURES))


def _is_no_clock(figure: Figure) -> bool:
    """A verse, or a minute of play."""
    return any(is_among(word, nouns.word_set("دقيقة آية سورة إصحاح نتيجة نسبة زمن")) for word in figure.before[:2])


def _is_near(first: Figure, second: Figure) -> bool:
    return second.start - first.end < 30 and not {".", "!", "؟", ""} & {second.word_before(back) for back in range(2)}


def _counts_things(figure: Figure) -> bool:
    return figure.word_after() not in nouns.MEASURES or figure.digits.endswith("00")


def _is_decimal(figure: Figure) -> bool:
    return figure.kind == "amount" and bool(amounts.value(figure, _counts_things(figure))[1])
