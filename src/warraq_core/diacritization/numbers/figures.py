"""Finds the numbers of a text, each with the signs that belong to it and the words around it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from warraq_core.diacritization.numbers import vocabulary
from warraq_core.diacritization.numbers.nouns import CURRENCIES, MEASURES, SCALE_WORDS, UNITS, plain

Kind = Literal["amount", "date", "time", "fraction", "version", "dialled"]

PERCENTS = {"%": "فِي الْمِئَةِ", "٪": "فِي الْمِئَةِ", "‰": "فِي الْأَلْفِ", "؉": "فِي الْأَلْفِ"}
ERAS = {"م": "لِلْمِيلَادِ", "ه": "لِلْهِجْرَةِ", "ق.م": "قَبْلَ الْمِيلَادِ", "ق م": "قَبْلَ الْمِيلَادِ", "ق. م": "قَبْلَ الْمِيلَادِ"}

_MARKS = "\u064b-\u0652\u0670ـ"
_LETTER = "ء-غف-يٱ-ۓ"
_GAP = "[ \u00a0\u202f\u2009\u200e\u200f\u061c]"
_DIGIT = "[0-9٠-٩۰-۹]"
_RUN = re.compile(
    # A telephone number starts with + or 0, and may have spaces in it.
    rf"(?<![0-9٠-٩۰-۹.,٫])(?:\+|(?=[0٠۰]{_DIGIT}))(?={_DIGIT}(?:[ -]?{_DIGIT}){{7}})"
    rf"(?:{_DIGIT}+(?:[ -]{_DIGIT}{{2,}})*)(?![/.:]?{_DIGIT})"
    # Any other digits with separators between them, or a fraction in one character.
    rf"|{_DIGIT}+(?:(?:[-–.,،٫٬ر:/]|[\u00a0\u202f\u2009](?={_DIGIT}{{3}}\b)| (?=[0٠]{{3}}\b)){_DIGIT}+)*"
    "|[¼½¾⅓⅔]"
)
_DAY, _MONTH = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])"
_SHAPES: dict[Kind, re.Pattern[str]] = {
    "date": re.compile(
        rf"(?:{_DAY}([-/.]){_MONTH}\1|{_MONTH}([-/.]){_DAY}\2)[12]\d{{3}}|[12]\d{{3}}([-/.]){_MONTH}\3{_DAY}"
        rf"|{_DAY}/{_MONTH}/\d\d"
    ),
    "time": re.compile(r"(?:[01]?\d|2[0-4])(?::[0-5]\d){1,2}"),
    "dialled": re.compile(r"\+.*|0\d[\d -]{6,}|0\d\d+|\d{16,}|\d{3}-\d{3}-\d{4}"),
    "amount": re.compile(r"\d+(?:[.,٫]\d+)?|[1-9]\d{0,2}(?:,\d{3})+(?:[.٫]\d+)?|[1-9]\d{0,2}(?:\.\d{3})+(?:[,٫]\d+)?"),
    "fraction": re.compile(r"|".join(rf"[1-{part - 1}]/{part}" for part in range(2, 11))),
    "version": re.compile(r"\d+(?:\.\d+){2,}"),
}
_SIGNS = "|".join(map(re.escape, sorted([*CURRENCIES, *PERCENTS], key=len, reverse=True)))
_LEAD = re.compile(
    rf"(?:(?<![{_LETTER}{_MARKS}])(?P<clitics>(?:[وف][{_MARKS}]*)?(?:[بلك][{_MARKS}]*)?)"
    rf"(?P<article>(?:ال|(?<=[لِ])ل)[{_MARKS}]*)?(?:(?<=[{_LETTER}{_MARKS}])(?<![فك])(?<!فل){_GAP})?)?"
    rf"(?P<minus>−|(?<![^\s(ـ])-)?(?:(?P<symbol>{_SIGNS}){_GAP}?)?\Z"
)
_SYMBOLS = sorted({*CURRENCIES, *PERCENTS, *UNITS, *ERAS, "ص"}, key=len, reverse=True)
_SYMBOL = re.compile(
    rf"{_GAP}*({'|'.join(re.escape(each).replace('ا', '[اأإ]') for each in _SYMBOLS)})ـ*"
    rf"(?:(?<![^\W\d])|(?![\w{_MARKS}]))"
)
_WORD = re.compile(rf"{_GAP}*([{_LETTER}][{_LETTER}{_MARKS}]*)")
_TOKEN = re.compile(rf"[{_LETTER}][{_LETTER}{_MARKS}]*|\w+|[^\s\"«»“”()\[\]\u200e\u200f\u061c]")
_ANY_LETTER = re.compile(r"[^\W\d_¼½¾⅓⅔]")
_CONTEXT = 120


class Word(NamedTuple):
    typed: str
    start: int
    end: int

    @property
    def plain(self) -> str:
        return plain(self.typed)


@dataclass(eq=False)
class Figure:
    """`text[start:end]` runs from its clitics to its unit."""

    start: int
    end: int
    kind: Kind
    digits: str
    """Western ones, with their separators."""
    clitics: str = ""
    article: bool = False
    minus: str = ""
    scale: int = 1
    is_complete: bool = False
    """Its scale word has tanwin, and so governs no noun."""
    symbol: str = ""
    before: list[str] = field(default_factory=list)
    """The plain words and signs of its line, nearest first."""
    after: list[Word] = field(default_factory=list)
    """The Arabic words that follow with nothing between."""
    in_brackets: bool = False
    link: str = ""
    """What joins it to the `previous` one in a range or a list."""
    previous: "Figure | None" = None
    next: "Figure | None" = None

    @property
    def integer(self) -> int | None:
        """Its value, if it is only digits, as a day or a year is."""
        return int(self.digits) if self.kind == "amount" and self.digits.isdigit() and self.scale == 1 else None

    def word_before(self, back: int = 0) -> str:
        return self.before[back] if back < len(self.before) else ""

    def word_after(self, ahead: int = 0) -> str:
        return self.after[ahead].plain if ahead < len(self.after) else ""


def find_figures(text: str) -> list[Figure]:
    """Digits that belong to a Latin word, or stand among such words, are left out."""
    figures: list[Figure] = []
    for run in _RUN.finditer(text):
        floor = figures[-1].end if figures else 0
        if run.start() < floor or _is_foreign(text, *run.span()):
            continue
        for start, end, kind, digits in _parts(run[0], run.start()):
            figure = Figure(start, end, kind, digits)
            _take_lead(figure, text, figures[-1].end if figures else 0)
            _take_trail(figure, text)
            _take_context(figure, text, figures[-1] if figures else None)
            if figures:  # its clitics and its currency are no words of the last one's
                figures[-1].after = [word for word in figures[-1].after if word.end <= figure.start]
            figures.append(figure)
    return figures


def context_bounds(text: str, start: int, end: int) -> tuple[int, int]:
    """Some whole words of the same line on each side."""
    before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT // 2]
    before = re.split(r"[\r\n]", before.partition(" ")[2] if start > _CONTEXT else before)[-1]
    after = re.split(r"[\r\n]", after.rpartition(" ")[0] if len(after) == _CONTEXT // 2 else after)[0]
    return start - len(before), end + len(after)


def _parts(run: str, offset: int) -> Iterator[tuple[int, int, Kind, str]]:
    """A run that is no one number is cut at its loosest separator."""
    digits = "".join(str(unicodedata.digit(each)) if each.isdecimal() else each for each in run)
    digits = unicodedata.normalize("NFKC", digits).translate(str.maketrans("⁄،٬ر–", "/,,٫-"))
    digits = digits if digits[0] in "+0" else digits.replace(" ", ",")
    kind = next((kind for kind, shape in _SHAPES.items() if shape.fullmatch(digits)), None)
    is_list = re.fullmatch(r"(?:19|20)\d\d,\d+|\d{4},\d{4}", digits)
    if kind and not is_list:
        too_long = kind == "amount" and len(re.sub(r"\D", "", digits.partition(".")[0])) > 15
        yield offset, offset + len(run), "dialled" if too_long else kind, digits
        return
    separator = next(filter(None, (re.search(each, run) for each in ("[-–]", "/", ":", "[,،]", r"\D"))))
    for part in run.split(separator[0]):
        yield from _parts(part, offset)
        offset += len(part) + 1


def _is_foreign(text: str, start: int, end: int) -> bool:
    left, right = context_bounds(text, start, end)
    symbol = _SYMBOL.match(text, end)
    before, after = re.sub(rf"(?:{_SIGNS}) ?\Z", "", text[left:start]), text[symbol.end() if symbol else end : right]
    if re.search(r"[A-Za-z_]-?\Z", before) or re.match(r"[A-Za-z_]", after):
        return True
    nearest = [*_ANY_LETTER.findall(before)[-1:], *_ANY_LETTER.findall(text[end:right] if not symbol else after)[:1]]
    is_arabic = [bool(re.match(f"[{_LETTER}ـ\ufb50-\ufefc]", letter)) for letter in nearest]
    return bool(nearest) and not any(is_arabic)


def _take_lead(figure: Figure, text: str, floor: int) -> None:
    lead = _LEAD.search(text, max(floor, figure.start - 24), figure.start)
    if lead is None:
        return
    figure.start, figure.clitics, figure.article = lead.start(), plain(lead["clitics"] or ""), bool(lead["article"])
    figure.minus, figure.symbol = lead["minus"] or "", lead["symbol"] or ""


def _take_trail(figure: Figure, text: str) -> None:
    while figure.kind == "amount" and (word := _WORD.match(text, figure.end)) and plain(word[1]) in SCALE_WORDS:
        figure.scale, figure.end = figure.scale * SCALE_WORDS[plain(word[1])], word.end()
        figure.is_complete = plain(word[1]).endswith("ا")
    if not figure.symbol and (symbol := _SYMBOL.match(text, figure.end)):
        name = plain(symbol[1])
        fitting = {"time": ("م", "ص"), "date": ERAS, "amount": _SYMBOLS, "fraction": UNITS}.get(figure.kind, ())
        if name in fitting and (name != "ص" or figure.kind == "time" or (figure.integer or 13) <= 12):
            figure.symbol, figure.end = name, symbol.end()


def _take_context(figure: Figure, text: str, last: Figure | None) -> None:
    left, _ = context_bounds(text, figure.start, figure.end)
    figure.before = [plain(token) or token for token in reversed(_TOKEN.findall(text, left, figure.start))]
    figure.in_brackets = text[left : figure.start].rstrip().endswith(("(", "["))
    end = figure.end
    while len(figure.after) < 3 and (word := _WORD.match(text, end)):
        figure.after.append(Word(word[1], *word.span(1)))
        end = word.end()
    if last is not None and last.end >= left:
        between = text[last.end : figure.start].strip()
        if figure.kind == "fraction" and last.integer and not between:  # 2½
            figure.clitics = figure.clitics or "و"
        link = plain(between) or between or figure.clitics
        # A colon and a space end a heading or a label, and give no ratio.
        if link in vocabulary.LINKS and (link != ":" or not text[figure.start - 1].isspace() or text[last.end] == " "):
            figure.link, figure.previous, last.next = link, last, figure
    if figure.kind == "amount" and _is_dialled(figure):
        figure.kind = "dialled"


def _is_dialled(figure: Figure) -> bool:
    if figure.previous is not None and figure.link == "-":
        return figure.previous.kind == "dialled"
    if figure.integer is None or figure.symbol or figure.word_after() in MEASURES:
        return False
    is_named = any(vocabulary.is_among(word, vocabulary.DIALLED) for word in figure.before[:3])
    is_number = any(vocabulary.is_among(word, frozenset(["رقم"])) for word in figure.before[:2])
    return len(figure.digits) >= (3 if is_named and is_number else 6 if is_named or is_number else 16)
