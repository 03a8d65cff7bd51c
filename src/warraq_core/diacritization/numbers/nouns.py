"""What is known of the nouns that numbers count: units, currencies, and the gender of a plural's singular."""

# Lists of Arabic words are unreadable as literals, whose commas and quotes change direction.
# ruff: noqa: SIM905

import re
from dataclasses import replace

from warraq_core.diacritization.numbers.inflection import Noun
from warraq_core.diacritization.numbers.numerals import SCALES
from warraq_core.diacritization.reading import strip_marks

_SEATLESS = str.maketrans("أإآٱیک", "اااايك", "ـ\u0670")


def plain(word: str) -> str:
    """As a word is looked up: without marks, tatweel, or the hamza that many leave off an alif."""
    return strip_marks(word).translate(_SEATLESS)


def word_set(words: str) -> frozenset[str]:
    return frozenset(plain(words).split())


# A diptote plural has a long a in its second syllable, and then two consonants.
_DIPTOTE = re.compile("(?!.*(?:ات|ة)$)(?:..ا.ي?.|مواد|محال|حواس|دواب|اشياء|[^ا]..اء|ا...اء|اطباء)")
_FEMININE = word_set(
    "أرض دار حرب عين يد قدم سن نفس شمس بنت أم أخت بئر كأس ريح نار ذراع ساق أذن كف كتف فأس عصا عجوز عروس أنثى ذكرى "
    "دعوى فتوى شكوى صحراء إصبع كاميرا فيلا حامل"
)
# Singular, plural. These are vowelled here, since a number may ask for a form that the text does not have.
_MEASURES = """
    ثَانِيَة/ثَوَانٍ دَقِيقَة/دَقَائِق سَاعَة يَوْم/أَيَّام لَيْلَة/لَيَالٍ أُسْبُوع/أَسَابِيع شَهْر/أَشْهُر سَنَة/سَنَوَات عَام/أَعْوَام قَرْن/قُرُون
    مَرَّة دَرَجَة نُقْطَة/نِقَاط شَخْص/أَشْخَاص مِتْر/أَمْتَار كِيلُومِتْر سَنْتِيمِتْر مِلِّيمِتْر مِيل/أَمْيَال قَدَم/أَقْدَام بُوصَة هِكْتَار
    غِرَام جِرَام كِيلُوغْرَام كِيلُوجْرَام مِلِّيغْرَام طُنّ/أَطْنَان رِطْل/أَرْطَال لِتْر مِلِّيلِتْر بِرْمِيل/بَرَامِيل
    دُولَار سِنْت جُنَيْه بِنْس رِيَال دِينَار/دَنَانِير دِرْهَم/دَرَاهِم لِيرَة رُوبِل رُوبِيَّة يُوَان فْرَنْك شِيكِل يَنّ قِرْش/قُرُوش
    يُورُو/يُورُو كِيلُو/كِيلُو غِيغَابَايْت مِيغَابَايْت كِيلُووَاط مِيغَاوَاط هَلَلَة فَلْس/فُلُوس
"""
# The things that are counted most, and those whose singular cannot be told from their plural.
_THINGS = """
    رَجُل/رِجَال امْرَأَة/نِسَاء طِفْل/أَطْفَال وَلَد/أَوْلَاد بِنْت/بَنَات طَالِب/طُلَّاب طَالِبَة عُضْو/أَعْضَاء فَرْد/أَفْرَاد عَامِل/عُمَّال
    جُنْدِيّ/جُنُود ضَابِط/ضُبَّاط نَائِب/نُوَّاب وَزِير/وُزَرَاء طَبِيب/أَطِبَّاء رَاكِب/رُكَّاب قَتِيل/قَتْلَى جَرِيح/جَرْحَى مَرِيض/مَرْضَى
    كَاتِب/كُتَّاب قَاضِي/قُضَاة ضَحِيَّة/ضَحَايَا كِتَاب/كُتُب قَلَم/أَقْلَام صَفْحَة/صَفَحَات كَلِمَة جُزْء/أَجْزَاء فَصْل/فُصُول دَرْس/دُرُوس
    سُؤَال/أَسْئِلَة خَطَأ/أَخْطَاء بَيْت/بُيُوت مَنْزِل/مَنَازِل غُرْفَة/غُرَف شَقَّة/شُقَق طَابِق/طَوَابِق مَقْعَد/مَقَاعِد سَيَّارَة طَائِرَة
    سَفِينَة/سُفُن جِهَاز/أَجْهِزَة دَوْلَة/دُوَل مَدِينَة/مُدُن قَرْيَة/قُرًى مَدْرَسَة/مَدَارِس شَرِكَة نَادِي/أَنْدِيَة فَرِيق/فِرَق هَدَف/أَهْدَاف
    مُبَارَاة/مُبَارَيَات صَوْت/أَصْوَات حَالَة قِطْعَة/قِطَع نُسْخَة/نُسَخ صُورَة/صُوَر كُوب/أَكْوَاب مِلْعَقَة/مَلَاعِق حَبَّة بَيْضَة سَهْم/أَسْهُم
"""


def _listed(entry: str) -> Noun:
    singular, _, plural = entry.partition("/")
    plural = plural or singular.removesuffix("َة") + "َات"
    feminine = singular.endswith("ة") or plain(singular) in _FEMININE
    return Noun(singular, plural, feminine, bool(_DIPTOTE.fullmatch(plain(plural))))


_NOUNS = {plain(noun.singular): noun for noun in map(_listed, _MEASURES.split())}
_BY_SINGULAR = {plain(noun.singular): noun for noun in map(_listed, _THINGS.split())}
_BY_PLURAL = {plain(noun.plural): noun for noun in _BY_SINGULAR.values()}
_BY_SINGULAR |= {f"{word}ا": noun for word, noun in _BY_SINGULAR.items() if word[-1] != "ة"}
MEASURES = {
    **{plain(noun.plural): noun for noun in _NOUNS.values()},
    **{f"{word}ا": noun for word, noun in _NOUNS.items() if word[-1] not in "ةو"},
    **_NOUNS,
    "ثواني": _NOUNS["ثانية"],
    "ليالي": _NOUNS["ليلة"],
    "شهور": replace(_NOUNS["شهر"], plural="شُهُور"),
    "سنين": replace(_NOUNS["سنة"], plural="سِنِينَ"),
}
DURATIONS = {
    word for word, noun in MEASURES.items() if plain(noun.singular) in word_set("دقيقة ساعة يوم ليلة أسبوع شهر سنة عام")
}
SCALE_WORDS = {
    plain(word): scale for scale, noun in SCALES.items() for word in (noun.singular, noun.singular + "ا", noun.plural)
} | dict.fromkeys(("بليون", "بليونا", "بلايين"), 10**9)
SCALE_WORDS |= dict.fromkeys(("ترليون", "ترليونا", "ترليونات"), 10**12)


def _symbols(table: dict[str, str]) -> dict[str, Noun]:
    """Each meaning is a noun above, and perhaps its adjective."""
    meanings = {symbols: meaning.partition(" ") for symbols, meaning in table.items()}
    return {
        plain(symbol): replace(_NOUNS[noun], adjective=adjective)
        for symbols, (noun, _, adjective) in meanings.items()
        for symbol in symbols.split()
    }


CURRENCIES = _symbols(
    {
        **{"$ US$ USD": "دولار", "€ EUR": "يورو", "£ GBP": "جنيه إِسْتَرْلِينِيّ", "¥ JPY": "ين", "CNY": "يوان", "﷼": "ريال"},
        **{"ر.س SAR": "ريال سُعُودِيّ", "ر.ق QAR": "ريال قَطَرِيّ", "د.إ AED": "درهم إِمَارَاتِيّ", "ج.م EGP": "جنيه مِصْرِيّ"},
        **{"د.ك KWD": "دينار كُوَيْتِيّ", "د.أ JOD": "دينار أُرْدُنِيّ", "₺": "ليرة", "₽": "روبل", "₹": "روبية", "₪": "شيكل"},
        **{"د.ب BHD": "دينار بَحْرَيْنِيّ", "د.ع IQD": "دينار عِرَاقِيّ", "د.ت TND": "دينار تُونِسِيّ", "د.ل LYD": "دينار لِيبِيّ"},
        **{"د.ج DZD": "دينار جَزَائِرِيّ", "د.م MAD": "درهم مَغْرِبِيّ", "ر.ع OMR": "ريال عُمَانِيّ", "ر.ي YER": "ريال يَمَنِيّ"},
        **{"ل.ل LBP": "ليرة لُبْنَانِيّ", "ل.س SYP": "ليرة سُورِيّ"},
    }
)
COINS = {
    2: _symbols({"$ US$ USD € EUR": "سنت", "£ GBP": "بنس", "ر.س SAR": "هللة", "ج.م EGP": "قرش", "د.إ AED": "فلس"}),
    3: _symbols({"د.ك KWD د.ب BHD د.أ JOD": "فلس"}),
}
"""What so many decimals of a currency count."""
UNITS = _symbols(
    {
        **{"كم كلم km": "كيلومتر", "م m": "متر", "سم cm": "سنتيمتر", "مم ملم mm": "مليمتر", "مل ml": "مليلتر"},
        **{"كغ كغم kg": "كيلوغرام", "كجم كلغ": "كيلوجرام", "غ غم": "غرام", "جم": "جرام", "ملغ ملجم مغ mg": "مليغرام"},
        **{"كم2 كم² كلم2 كلم² km2 km²": "كيلومتر مُرَبَّع", "م2 م² m2 m²": "متر مُرَبَّع", "م3 م³ m3 m³": "متر مُكَعَّب"},
        **{"°": "درجة", "°م °C ℃": "درجة مِئَوِيّ", "GB": "غيغابايت", "MB": "ميغابايت", "kW": "كيلوواط", "MW": "ميغاواط"},
    }
)
UNITS |= dict.fromkeys(("كم/س", "كلم/س", "كم/ساعة", "km/h"), replace(_NOUNS["كيلومتر"], tail="فِي السَّاعَةِ"))
UNITS |= {"°F": replace(_NOUNS["درجة"], tail="فِهْرَنْهَايْتْ")}
_ADJECTIVES = {
    plain(adjective) + ending: adjective
    for adjective in (
        *filter(None, (noun.adjective for noun in (*CURRENCIES.values(), *UNITS.values()))),
        *"أَمْرِيكِيّ أَمِيرْكِيّ كَنَدِيّ أُسْتُرَالِيّ سُوِيسْرِيّ تُرْكِيّ سُودَانِيّ يَابَانِيّ صِينِيّ بَحْرِيّ ضَوْئِيّ كَامِل جَدِيد كَبِير صَغِير إِضَافِيّ".split(),
    )
    for ending in ("", "ا", "ة")
}

# Plurals whose shape does not show their singular's gender.
_FEMININE_PLURALS = word_set(
    "دول مدن غرف صور قرى قطع نسخ سفن جزر صحف لجان حصص قصص سور جمل خطط نقط شقق علب تهم فرص لعب قمم أمم أسر كتل "
    "سلع نسب فتن مهن منح رتب قيم بقع جثث شعب حيل عبر عقد تحف قبل طرق دور حروب عيون أيد أيدي آبار كؤوس رياح أسنان أنفس "
    "أذرع أصابع أراض أراضي نساء نسوة بنات أخوات أمهات مدارس مناطق مراحل معارك محاكم مزارع مقابر مسائل مشاكل مهام "
    "مواد مراتب مطابع مجازر مواهب منافع مصالح محافظ ملاحم مآذن تجارب أغان أغاني أوراق أشجار أزهار أفكار أدوات "
    "ألعاب ضحايا قضايا هدايا خلايا زوايا مزايا وصايا سرايا مرايا قواعد عواصم قوائم قوافل فوائد جوائز دوائر موائد "
    "كوارث بواخر بوارج عواصف ظواهر طوائف نواح ضواح قنابل سلاسل صفائح أساطير أرجل خيام"
)
_MASCULINE_PLURALS = word_set(
    "مؤتمرات مطارات قرارات مستشفيات مستويات منتديات ملتقيات منتخبات مشروعات موضوعات مجالات محركات مؤشرات مختبرات "
    "معسكرات مخيمات مستودعات مجمعات منتجعات منتجات مكونات مجلدات مسلسلات مهرجانات قطاعات نشاطات طلبات سباقات لقاءات "
    "خيارات مسارات حسابات ملفات بيانات بلاغات إطارات قطارات حمامات خزانات مولدات مفاعلات محلات ممرات مقرات فيروسات "
    "حيوانات نباتات كائنات جنرالات فيديوهات أصوات أبيات أموات أوقات خطابات شعارات نزاعات صراعات معدلات مقترحات مصطلحات "
    "متغيرات مستندات سندات سجلات عيارات جوازات تيارات لقاحات علاجات فيتامينات بروتينات أوسكارات "
    "زبائن ضمائر"
)
# The plural of a derived verbal noun: اجتماعات, استثمارات, انفجارات, إجراءات, تعديلات, تحديات, تدخلات.
_OF_VERBAL_NOUN = re.compile("(?:ا(?!تفاقي).{2,4}ا[^ي]|است..ا.|ت..ي.|ت.[^ا].|ت.ا..)ات")
_BROKEN_PLURAL = re.compile("ا..ا.|ا..ة|..ا.ي?.|...اء|ا...اء|[^م].و.")
# Active participles such as راعي and محامي. Any other final ya is doubled, as in مصري.
_DEFECTIVE = re.compile("(?!عادي|مالي|مادي)(?:.ا.ي|م[^ث]ا[^ل]ي|مشتري|مفتي|مغني|متلقي|مربي|تحدي)")
_LOANS = word_set("كاميرا فيلا ميغا غيغا جيجا ميجا بيتزا قضايا ضحايا هدايا خلايا زوايا مزايا وصايا سرايا مرايا")
# Nouns that start like a preposition or "and" before another word.
_WITHOUT_CLITIC = word_set(
    "وزير وزراء وزارة وزارات وحدة وحدات وظيفة وظائف ورقة ورقات وثيقة وثائق وفاة وفيات ولد وجبة وجبات وسيلة وسائل وكالة "
    "وكالات وكيل وكلاء وفد وصية وصايا وصفة وصفات ورشة وردة وردات وجه وجهة وجهات واقعة وقائع وسام ولاية ولايات بطاقة "
    "بطاقات بناية بنايات بئر بنت بعثة بعثات لقاء لقاءات لجان لواء لص بذرة بركة"
)


def is_known(word: str) -> bool:
    """Whether the plain word is a noun that is listed here."""
    known = (
        MEASURES,
        _BY_SINGULAR,
        _BY_PLURAL,
        _FEMININE,
        _FEMININE_PLURALS,
        _MASCULINE_PLURALS,
        _WITHOUT_CLITIC,
        _LOANS,
    )
    return any(word in each or (word.endswith("ا") and word[:-1] in each) for each in known)


def lacks_singular(word: str) -> bool:
    """Whether the plain word is surely a plural, and one whose singular is not listed."""
    if word in MEASURES or word in _BY_PLURAL or word in _BY_SINGULAR:
        return False
    return word in _FEMININE_PLURALS or word in _MASCULINE_PLURALS or bool(re.fullmatch("...+ات|م...+[وي]ن", word))


def looks_plural(word: str) -> bool:
    if word in MEASURES:
        return not word.startswith(plain(MEASURES[word].singular)) or word.endswith("ات")
    if word in _BY_SINGULAR:
        return False
    listed = word in _BY_PLURAL or word in _FEMININE_PLURALS or word in _MASCULINE_PLURALS
    return listed or word.endswith(("ات", "ون", "ين")) or bool(_BROKEN_PLURAL.fullmatch(word))


def is_feminine(word: str, plural: bool) -> bool:
    """The gender of the plain word's singular."""
    if word in MEASURES:
        return MEASURES[word].feminine
    if plural and word in _BY_PLURAL:
        return _BY_PLURAL[word].feminine
    if word in _MASCULINE_PLURALS:
        return False
    if word in _FEMININE or (plural and word in _FEMININE_PLURALS):
        return True
    if word.endswith("ات") and len(word) > 3:
        return not _OF_VERBAL_NOUN.fullmatch(word)
    # A plural in ta marbuta has a masculine singular: أجهزة, قضاة, أساتذة.
    return bool(re.fullmatch("..ائ.", word)) if plural else word.endswith("ة") and word != "خليفة"


def described(noun: Noun, word: str) -> Noun | None:
    """With the plain word as its adjective, if that is a listed one."""
    return replace(noun, adjective=_ADJECTIVES[word]) if word in _ADJECTIVES else None


def typed_noun(typed: str, plural: bool, doubled: bool) -> Noun:
    """A noun of the text, in the one form that the text has. `doubled` gives its last consonant a shadda."""
    word = plain(typed)
    if word in MEASURES:
        return MEASURES[word]
    first, second = (_BY_PLURAL, _BY_SINGULAR) if plural else (_BY_SINGULAR, _BY_PLURAL)
    if typed == strip_marks(typed) and (listed := first.get(word) or second.get(word)):
        return listed
    stem = typed
    if typed[-1].isalpha() and "\u064b" not in typed:
        if typed.endswith("ا") and not plural and word not in _LOANS and word not in _FEMININE:
            stem, word = typed[:-1], word[:-1]
            stem = stem[:-1] + "\u0652و" if re.fullmatch("..و", stem) else stem
        if plural and re.fullmatch("...+[وي]ن", word) and not _DIPTOTE.fullmatch(word):
            stem = f"{strip_marks(stem)[:-2]}ينَ"
        elif plural and word.endswith("ي"):  # no case shows on لاعبي or كراسي
            return Noun(stem, stem, is_feminine(word, plural), declines=False)
        elif stem[-1] == "ي" and _DEFECTIVE.fullmatch(word):
            stem = stem[:-1].removesuffix("\u0650") + "\u0650ي"
        elif stem[-1] == "ي" or (doubled and stem[-1].isalpha()):
            stem += "\u0651"
    elif found := re.fullmatch("(.*?)(\u0651?)(?:\u064b(\u0651?)ا?|ا\u064b)", typed):
        stem = found[1] + "\u0651" * bool(found[2] or found[3] or doubled)
        word = plain(stem)
    return Noun(stem, stem, is_feminine(word, plural), plural and bool(_DIPTOTE.fullmatch(word)))
