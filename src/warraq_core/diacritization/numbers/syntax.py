"""A number's part in its sentence: its case, the noun that it counts, and whether it is a year, a day or a rank."""

import re
from itertools import takewhile

from warraq_core.diacritization import script
from warraq_core.diacritization.numbers import nouns
from warraq_core.diacritization.numbers import vocabulary as words
from warraq_core.diacritization.numbers.figures import ERAS, Figure
from warraq_core.diacritization.numbers.inflection import ACCUSATIVE, ANNEXED, FREE, GENITIVE, NOMINATIVE, Case, State
from warraq_core.diacritization.numbers.opinions import Opinion
from warraq_core.diacritization.numbers.vocabulary import has_article, is_among, is_function_word

_PRONOUN = re.compile("(?<=...)(?:ها|هم|ه)$")
_LONGEST_CHAIN = 50


def chain(figure: Figure, forward: bool) -> list[Figure]:
    """The figure and those that are linked to it on one side."""
    linked = [figure]
    while len(linked) < _LONGEST_CHAIN and (other := linked[-1].next if forward else linked[-1].previous):
        linked.append(other)
    return linked


def governed_case(figure: Figure, back: int = 0) -> Case | None:
    """The case that the word before leaves no doubt about. `back` words are passed over first."""
    word, earlier = figure.word_before(back), figure.before[back + 1 : back + 3]
    unjoined = {word, re.sub("^[وف]", "", word)}
    if not back and figure.clitics[-1:] in tuple("بلك"):
        return GENITIVE
    if not back and figure.clitics:
        return None
    if not word or word in ".!؟?":
        return NOMINATIVE
    if unjoined & words.GOVERN_ACCUSATIVE or (word == "العمر" and earlier[:1] == ["من"]):
        return ACCUSATIVE
    is_subject = "كان" in unjoined and figure.word_after() not in nouns.MEASURES and bool(figure.after)
    if not back and (is_subject or unjoined & words.GOVERN_NOMINATIVE) and not _is_duration(figure):
        return NOMINATIVE
    if words.MEASURED.fullmatch(word.removeprefix("و")):
        has_verb = any(re.fullmatch("و?[يت]?(?:بلغت?|تجاوزت?|ناهزت?)|و?كانت?|البالغة?", each) for each in earlier[:1])
        return ACCUSATIVE if has_verb else NOMINATIVE
    if is_among(word, words.PREPOSITIONS | words.ANNEXING) and not has_article(word) and word not in ("لمن", "كمن"):
        return GENITIVE
    clause = takewhile(lambda each: each.isalpha() and each not in ("و", "ان"), figure.before[:6])
    return ACCUSATIVE if not back and any(map(words.AMOUNTS_TO.fullmatch, clause)) else None


def _is_duration(figure: Figure) -> bool:
    """As in "he works eight hours", where the verb's subject is not the number."""
    is_verb = figure.word_before().removeprefix("و") in ("يعيش", "يعمل", "بقي", "تبقى", "حضر", "فيه", "فيها", "هناك")
    return is_verb and figure.word_after() in nouns.DURATIONS


def is_name(figure: Figure, opinion: Opinion) -> bool:
    """Whether a number that counts nothing completes the name before it, as in Voyager 1."""
    word = figure.word_before()
    if is_among(word, words.LABELS) or looks_like_year(figure):
        return True
    is_verb = bool(re.fullmatch("و?[يت]...?|.{3,5}(?:ت|وا)", word)) or (
        opinion.case_before == ACCUSATIVE and len(word) < 5
    )
    is_bare = figure.kind == "amount" and figure.scale == 1 and not figure.symbol and not figure.clitics
    is_share = figure.word_after().startswith(("من", "اخر", "بالم")) or figure.word_after(1) in ("المئة", "المائة")
    return is_bare and word.isalpha() and not (is_verb or is_share or is_function_word(word))


def adjective_case(figure: Figure, back: int, opinion: Opinion) -> Case:
    """That of the noun `back` words before, which the number agrees with."""
    noun = figure.word_before(back)
    if re.match("[وف]?(?:بال|كال|لل)", noun) or (_PRONOUN.search(noun) and re.match("[وف]?[بل]", noun)):
        return GENITIVE
    case = governed_case(figure, back + 1)
    if case is not None:
        return case
    # With nothing to govern it, the hour is an adverb of time.
    return ACCUSATIVE if noun == "الساعة" or _PRONOUN.search(figure.word_before()) else opinion.case_before


def year_gender(figure: Figure) -> bool | None:
    """Whether a year is feminine, as it is after سنة. None if nothing shows that this is a year."""
    for each in chain(figure, forward=False):
        if each.integer is None or (each.symbol and each.symbol not in ERAS) or each.word_after() in nouns.MEASURES:
            return None
        if each is not figure and (figure.integer or 0) < 100 and figure.link not in (*words.DASHES, "/"):
            return None
        word = each.word_before()
        named = next((form for form in words.bare_forms(word) if form in words.YEAR_WORDS), None)
        is_count = has_article(word) and not looks_like_year(each) and not each.symbol
        if named and each.word_before(1) not in ("هذا", "هذه", "كل") and not is_count:
            return words.YEAR_WORDS[named]
        after_month = word in words.MONTHS or (each.word_before(1) in words.MONTHS and has_article(word))
        if each.integer >= 100 and after_month:
            return False
    eras = (each for each in chain(figure, forward=True) if each.symbol)
    return False if (dated := next(eras, None)) and _is_era(dated) else None


def _is_era(figure: Figure) -> bool:
    if figure.symbol != "م":
        return figure.symbol in ERAS
    is_time = (figure.integer or 0) > 100 and figure.word_before().removeprefix("و") in ("في", "منذ", "ت")
    return (is_time or looks_like_year(figure)) and not any(is_among(word, words.LENGTHS) for word in figure.before[:4])


def looks_like_year(figure: Figure) -> bool:
    return len(figure.digits) == 4 and 1000 < (figure.integer or 0) <= 2100


def is_day(figure: Figure) -> bool:
    for each in chain(figure, forward=True):
        if not 1 <= (each.integer or 0) <= 31 or each.symbol:
            return False
        month = each.word_after(each.word_after() == "من")
        if month in words.MONTHS and (month != "صفر" or not is_score(each)):
            return True
        if each.word_after() == "من" and month in ("الشهر", "شهر"):
            return True
    return False


def is_aside(figure: Figure) -> bool:
    """Whether a number in brackets is no part of the sentence, as an age is."""
    return not is_day(figure) and governed_case(figure) is None and len(figure.after) < 2


def is_some_of_feminine(figure: Figure) -> bool:
    """Three of the women."""
    noun = figure.word_after(1)
    return (
        figure.word_after() == "من"
        and noun.startswith("ال")
        and nouns.looks_plural(noun[2:])
        and nouns.is_feminine(noun[2:], plural=True)
    )


def is_score(figure: Figure) -> bool:
    is_ratio = is_among(figure.word_before(), frozenset(["نسبة"]))
    return not is_ratio and any(is_among(word, words.SCORES) for word in figure.before[:8])


def described_noun(figure: Figure) -> tuple[int, str] | None:
    """The noun that a number with the article describes, past any adjectives: how far back, and its bare form."""
    found = None
    for back, word in enumerate(figure.before[:3]):
        if is_function_word(word) or not (has_article(word) or _PRONOUN.search(word) or found):
            break
        stem = words.bare_forms(word)[-1] if has_article(word) else _PRONOUN.sub("", word)
        stem = re.sub("(?<!ا)ت$", "ة", stem) if _PRONOUN.search(word) and not has_article(word) else stem
        if is_among(stem, words.ORDERED) or (nouns.looks_plural(stem) and stem != "اعضاء"):
            return back, stem
        if not (has_article(word) or _PRONOUN.search(word)):
            break
        found = back, stem
        if not has_article(word) or not re.search("ية?$|^اعضاء$", stem):
            break
    return found


def takes_noun(figure: Figure, opinion: Opinion) -> bool:
    """Whether the next word is what the number counts."""
    word, number = figure.word_after(), figure.integer
    if len(word) < 2 or figure.symbol or figure.kind not in ("amount", "fraction") or is_function_word(word):
        return False
    if figure.is_complete or re.fullmatch("...+(?:ها|هم)", word):
        return False
    if is_among(figure.word_before(), words.LABELS) or word in words.MONTHS:
        return word in nouns.MEASURES and not is_among(figure.word_before(), frozenset(["رقم"]))
    is_time = looks_like_year(figure) and figure.word_before().removeprefix("و") in ("في", "منذ", "حتى", "بحلول")
    if nouns.is_known(word):
        return not is_time or word in nouns.MEASURES
    clitic = {"ب": script.KASRA, "ل": script.KASRA, "و": script.FATHA}.get(word[0])
    if has_article(word) or clitic == opinion.first_vowel or is_time:
        return False
    if word.endswith("ا") and (number is None or number % 100 > 10) and not word.endswith(("ها", "وا", "ما")):
        return not looks_like_year(figure) or opinion.noun > 0.5
    if looks_like_year(figure) and (number or 0) % 100:
        return opinion.noun > 0.9
    is_plural = number is not None and 3 <= number % 100 <= 10
    has_noun_shape = word.endswith(("ة", "ات")) or bool(re.fullmatch("م..+[ىي]", word))
    return opinion.noun > 0.05 or has_noun_shape or (is_plural and nouns.looks_plural(word))


def noun_state(figure: Figure, opinion: Opinion) -> State:
    """Annexed if another noun belongs to the counted one, as in three hours of work."""
    noun, following = figure.word_after(), figure.word_after(1)
    if not following or is_function_word(following) or re.match("و|[بك]ال|لل|ال[ذت]ي", following):
        return FREE
    is_adjective = bool(re.search("ية?$|يا$", following))
    return ANNEXED if opinion.annexed and not noun.endswith("ا") and not is_adjective else FREE
