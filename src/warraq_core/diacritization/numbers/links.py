"""The signs before and between numbers: ranges, scores, sums and minus."""

from warraq_core.diacritization.numbers import nouns, syntax
from warraq_core.diacritization.numbers.figures import PERCENTS, Figure
from warraq_core.diacritization.numbers.vocabulary import DASHES, OPERATORS

AND, TO, AGAINST = "وَ", "إِلَى", "مُقَابِلَ"


def link_word(second: Figure | None) -> str:
    """What is said for the sign between a number and the one before it, if anything."""
    if second is None or (first := second.previous) is None or second.clitics:
        return ""
    if second.link in OPERATORS:
        return OPERATORS[second.link]
    if second.link not in (*DASHES, ":") or first.kind != second.kind or first.kind == "dialled":
        return ""
    if any(each.link == "=" for each in syntax.chain(second, forward=True)):
        return OPERATORS["÷" if second.link == ":" else "−"]
    if first.link in DASHES or (second.next and second.next.link in DASHES):
        return ""
    if first.word_before().endswith("بين") and second.link != ":":
        return AND
    if first.integer is None or second.integer is None or first.integer > 200 or syntax.is_day(second):
        return TO if second.link != ":" else ""
    has_unit = second.symbol or second.word_after() in nouns.MEASURES
    is_score = first.integer >= second.integer or (syntax.is_score(first) and not has_unit)
    return AGAINST if is_score and (second.link != ":" or syntax.is_score(first)) else TO


def is_negative(figure: Figure) -> bool:
    """A hyphen before a number may also open an aside or an item of a list."""
    if figure.minus != "-":
        return bool(figure.minus)
    is_measure = figure.symbol in PERCENTS or figure.symbol[:1] in ("°", "℃") or figure.word_after().startswith("درج")
    return bool(figure.before) and (is_measure or syntax.governed_case(figure) is not None) and not figure.article
