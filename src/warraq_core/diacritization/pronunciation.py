"""Respells a vowelled word as it is said: silent letters go, and unwritten vowels are written."""

import re
import unicodedata
from functools import lru_cache

from warraq_core.diacritization.reading import strip_marks

WASL, DAGGER_ALIF = "ٱ", "\u0670"
_DARK_LAM = "ڵ"

_PLAIN = str.maketrans("یک\u06e1\u08f0\u08f1\u08f2", "يك\u0652\u064b\u064c\u064d")
_UNSAID = re.compile("[ـػ-ؿ\u0653-\u065f\u06d6-\u06ed\u200c\u200d]")
_NAMES = (
    "أَلِفْ بَاءْ تَاءْ ثَاءْ جِيمْ حَاءْ خَاءْ دَالْ ذَالْ رَاءْ زَايْ سِينْ شِينْ صَادْ ضَادْ طَاءْ ظَاءْ عَيْنْ غَيْنْ فَاءْ قَافْ كَافْ لَامْ "
    "مِيمْ نُونْ هَاءْ وَاوْ يَاءْ أَلِفْ أَلِفْ أَلِفْ يَاءْ تَاءْ هَمْزَةْ"
)
_LETTER_NAMES = dict(zip("ابتثجحخدذرزسشصضطظعغفقكلمنهويأإٱىةء", _NAMES.split(), strict=True))

# In the rules, a, u and i are the vowels, A, U and I their tanwin, ~ is shadda, 0 is sukun and ` a dagger alif.
_SIGNS = str.maketrans("auiAUI~0`", "\u064e\u064f\u0650\u064b\u064c\u064d\u0651\u0652\u0670")
_AND = "(?:أa)?(?:[وف]a)?"
_CLITICS = f"{_AND}(?:[بل]i|[كل]a)?"
_ARTICLE = f"(?:{_CLITICS}[اٱ]ل|{_AND}ل[ia]ل)0?"
_SERVANT = f"{_CLITICS}عaب0د[aiu]"  # often typed as one word with the name that follows
_SUN = "[تثدذرزسشصضطظلن]"
_RULES = [
    (re.compile(pattern.translate(_SIGNS)), replacement.translate(_SIGNS))
    for pattern, replacement in [
        # One order of marks, and tanwin on the letter that it is said after. Its alif is silent.
        ("([auiAUI0`]+)~", r"~\1"),
        ("a?([اى])A$", r"A\1"),
        ("A[اى]$", "A"),
        ("ى`", "ى"),
        ("(?<=a)و`(?=ة)", "ا"),
        # Egyptian print has no dots under a final ya.
        ("(?<=i)ى|ى(?=[~aui0])", "ي"),
        ("إ(?![aiuAIU])", "إi"),
        ("^أ(?![aiu])", "أa"),
        # The name of God, with a dark lam unless it follows i.
        (f"^({_AND}(?:بi?|تa)?[اٱ]a?|{_SERVANT}ا|آ)ل0?ل~?a?`?(?=ه(?:[uai0]?|uم~a?)$)", rf"\1{_DARK_LAM}~`"),
        (f"^({_AND})لi?ل~a?`?(?=ه[i0]?$)", r"\1لiل~`"),
        (f"(?<=i)[اٱ]{_DARK_LAM}", "ل"),
        # Long vowels that are not written.
        (f"^({_CLITICS}ه)a?(?=ذ(?:a?ا$|iه|iي$|aان|aي0?ن)|ؤ|كa?ذa?ا$|ه[u]نaا$)", r"\1`"),
        (f"^({_AND}(?:[بل]i|كa)?(?:[بل]i|كa)?ذ)a?(?=لiك)", r"\1`"),
        (f"^({_AND}ل)a?(?=كiن)", r"\1`"),
        (f"^({_CLITICS}أu)ول[a`]*(?=ئ)", r"\1ل`"),
        (f"^({_CLITICS}أu)و(?=ل(?:uوا?$|iي$|aا[تء]))", r"\1"),
        (f"^((?:{_ARTICLE}|{_CLITICS})[إا]iل)a(?=ه)", r"\1`"),
        ("(ر~?aح0م)a(?=ن[aiuAIU0]?$)", r"\1`"),
        ("(س~?aم)a(?=وaات)", r"\1`"),
        (f"^({_CLITICS}إiس0[حم])a(?=ق|عiيل)", r"\1`"),
        (f"^({_CLITICS}ه)a(?=رuون)", r"\1`"),
        (f"^({_CLITICS})طaهa?$", r"\1ط`ه`"),
        ("(دaاوu)(?=د[aiu0]?$)", r"\1و"),
        # Letters that are not said.
        ("مi?ا(?=ئa?[ةت])(?<!مaا)", "مi"),
        (f"^({_CLITICS}عaم0ر[UIAuia0]?)و$", r"\1"),
        ("(?<=و)(0?)ا$", r"\1"),
        # Hamzat al-wasl: first, after a clitic, or after the article.
        ("^ا(?=[aiu]?[^aiu~0`](?:[0~]|[^aiu0~`]~)|a?ل[iu][اٱ])", WASL),
        (f"^({_AND}(?:بi|كa)|[وف]a|{_SERVANT})ا(?=ل(?:0[^0]|[^aiu0~`]~|~|[iu]ا)|{_DARK_LAM})", rf"\1{WASL}"),
        ("^([وف]a)ا(?!ك0س|ت0س|[وي])(?=[^aiu~0`]0[^aiu~0`][aiuAIU]|[تدطذصزثض]~[aiu].)", rf"\1{WASL}"),
        (f"^({_AND}[كل]a)ا(?=س0م|س0ت|ب0ن|ث0ن|ن0[^ت]|.0ت[aiu])", rf"\1{WASL}"),
        ("(?<=[iu])ا", WASL),
        (f"^{WASL}(?=ل(?:~|{_SUN}~|[iu]|0(?!ت[aui].{{3}}))|{_DARK_LAM})", f"{WASL}a"),
        (f"^{WASL}(?=.(?:0.u|~u))(?!س0مu(?!.{{4}})|ب0نu|م0رuؤ|(?:م0[شض]|ق0ض|ر0م|ج0ر|ئ0ت)uو)", f"{WASL}u"),
        (f"^{WASL}(?![aiu])", f"{WASL}i"),
        # The lam of the article before a sun letter.
        (f"({WASL}a?|^آ|^{_AND}ل[ia])ل0?(?={_SUN}~)", r"\1"),
        # An alif that a vowel follows has lost its hamza.
        ("^ا(?=لa[ىي]|ذa?ا|ل~aا$)", "إi"),
        ("^ا(?=[aiu])", "أ"),
        ("^اي(?![aiu0~])", "إiي"),
        ("^او(?![aiu0~])", "أuو"),
        ("^ا", "أa"),
    ]
]


@lru_cache(maxsize=1 << 16)
def as_spoken(word: str) -> str:
    """The word with ٱ for each hamzat al-wasl and a dagger alif for each unwritten long a.

    A first ٱ carries the vowel that is said after a pause. A bare letter on its own becomes its name.
    """
    word = _UNSAID.sub("", unicodedata.normalize("NFC", word)).translate(_PLAIN)
    if word in _LETTER_NAMES or strip_marks(word) in ("ا", WASL):
        return _LETTER_NAMES[word[0]]
    for pattern, replacement in _RULES:
        word = pattern.sub(replacement, word)
    return word
