"""Tells Arabic from the other languages that are written in its script, sentence by sentence."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

LANGUAGE_NAMES = {"fa": "Persian", "ur": "Urdu", "ps": "Pashto", "ckb": "Kurdish", "ug": "Uyghur", "sd": "Sindhi"}
"""A language that is none of these is `und`."""

_OWN_LETTERS = {"ur": "ٹڈڑںےۓۂہ", "ps": "ټځڅډړږښګڼۍ", "ckb": "ڕڵێ", "ug": "ۇۈۋ", "sd": "ٻٺٽٿڀڃڄڇڊڌڍڏڙڦڪڱڳڻ"}
# Common words that Arabic lacks, spelled with its yeh and kaf, as many people type them.
_OWN_WORDS = {
    "fa": "را از است اين براي كرد كرده كردم كردي كردن كردند كرديم كرديد بود بودم بودي بوده بودند بوديم خود شدم شدن "
    "شدند شما شود شوند كنم كنيد كنيم كنند دارد دارم دارند داريد داريم ندارد ندارم نداره داشت داشته داشتم آنها اگر "
    "بايد نبايد چه چي چرا چند چون چيز چيزي چيست چطور چطوري چقدر خواهد خواهم خواهند باشد باشند باشيد باشم هست هستم "
    "هستي هستند هستيد هستيم نيست نيستم نيستند ديگر ديگه آيا خيلي هيچ گفت گفتم گفته نيز پيش پس بيشتر برخي دوست كجا "
    "كجاست امروز ديروز فردا اينجا آنجا اينكه بسيار خوب خوبي خوبم خوبه ايشان هميشه هنوز شايد رفتم رفتي رفتند آمد آمدم "
    "آمده دهد هاي هايي اند مي نمي كه در كسي خانه يك يكي زندگي ممنونم متشكرم خداحافظ ببخشيد "
    "هرگز دوباره وقتي هفته بزرگ بچه پدر مادرم پدرم برادر خواهر پسر دختر پول آقا آب آن اون چگونه كدام",
    "ur": "اور كا كو كيا ايك كوئي ليكن گيا گئي اپني كرنا كرتا سكتا آپ",
    "ps": "په لپاره هغه هغوي سره لري كوي وروسته",
    "ckb": "بوو بوون زياتر دواي كاتي",
    "ug": "ياخشي يوق ئيدي بولسا قانداق بولدي",
}
_ARABIC_WORDS = (
    "في لا كان كانت هذا هذه ذلك تلك عن لم لن هو ثم ولا مع قد وقد فقد لقد وهو وهي وكان فيه فيها عليه عليها كما لكن "
    "ولكن لها له لي بها وفي هل كنت حيث وما منها منه قال فقال وقال قالت لك ومن عند هناك شيء ليس كيف ماذا لماذا نحن "
    "ليسوا لست  حول دون نحو بينما ايضا كذلك كانوا معي معك معه معها لدي لديك لديه عليك عندي بك "
    "يكون تكون منذ عندما خلال يمكن نعم يجب انا انت الى الي على اذا انه مش عشان اللي ده دي يا"
)
_WORDS = dict.fromkeys(_ARABIC_WORDS.split(), "ar") | {
    word: language for language, words in _OWN_WORDS.items() for word in words.split()
}
# These are also Arabic words, in a dialect or without their hamza, or Persian ones.
_DOUBTFUL = {"در", "مي", "كه", "اين", "است", "كرد", "كردي", "بود", "خود", "يك", "هاي", "خانه", "سره", "فردا", "آمد"}
_DOUBTFUL |= {"شما", "خيلي", "كسي", "اور", "كا", "كو", "كيا", "آنها", "براي", "ده", "دي", "يا", "له", "هو", "آب", "آن"}
_PERSIAN_VERB = re.compile(
    r"ن?مي(?:كن|كرد|شو|شد|باش|خواه|خواست|خوا|توان|تون|دان|دون|گو|گوي|گفت|گير|رو|رفت|خور|ده|آي|بين|رس|فهم|زن)"
    r"(?:م|د|ه|يم|يد|ند)|(?:ن|بر|نمي|مي)?(?:كرد|بود|داشت|گفت|گشت|گرفت|خواست|توانست|خواه|گذاشت)(?:م|يم|يد|ند|ه)"
    r"|ن(?:كرد|بود|داشت|گفت|خواهد|دارد|داريم|دارند|كنيد)|.{2,}هاي"
)
_ARABIC_SHAPE = re.compile(r"(?:[وفبك]?ال|و?لل)(?!بته$|ان$|له$)...|[وفبلسك]?[أإ]|.*ة|.*ِ.*[َُ]|.*[َُ].*ِ")
_LIKELY_ARABIC = re.compile("[أؤ]|...(?:وا|هما|تني)$")
_LIKELY_OTHER = re.compile("[یک]|^ئ..|ى[ب-ي].*ى")
# Arabs write the sounds of foreign names and of dialects with these.
_NAME_LETTERS = set("پچژگڤڥڨڭݣھ")
_ARABIC_LETTERS = {*map(chr, range(0x621, 0x64B)), *"ٮٯٱٲٳڡڢڧۥۦ"}
_UNMARKED = dict.fromkeys([0x640, 0x200C, *range(0x64B, 0x653)])
_PLAIN = _UNMARKED | str.maketrans("یک", "يك")
_WORD = re.compile("[ء-\u065f\u066e-\u06d3\u06d5-\u06ef\u06fa-\u06ff\u0750-\u077f\u08a0-\u08ff\ufb50-\ufefc\u200c]+")
_SENTENCE = re.compile(r"[^\r\n.!?؟۔]+")


class Stretch(NamedTuple):
    start: int
    end: int
    language: str


def other_languages(text: str) -> list[Stretch]:
    """The sentences in Arabic script that are not Arabic. A dialect is Arabic, and so is a sentence with a name.

    One that shows too little either way goes with the rest of its line or of the text, and alone counts as Arabic.
    """
    scored = [
        (sentence.span(), _score(words))
        for sentence in _SENTENCE.finditer(text)
        if (words := _WORD.findall(sentence[0]))
    ]
    foreign, arabic = sum(score >= 1 for _, score in scored), sum(score <= -1 for _, score in scored)
    if not foreign:
        return []
    least = -2.5 if foreign >= 4 * arabic else 3 if arabic >= 9 * foreign else 1
    spans, line = [], list[tuple[tuple[int, int], float]]()
    for number, (span, score) in enumerate(scored, start=1):
        line.append((span, score))
        if number == len(scored) or re.search(r"[\r\n]", text[span[1] : scored[number][0][0]]):
            whole = sum(score for _, score in line)
            spans += [span for span, score in line if (whole if -1 < score < 1 else score) >= least]
            line = []
    names = [_language(text[start:end]) for start, end in spans]
    # A short sentence may lack its language's own letters, or hold a word of another's.
    counts = Counter(filter(None, names))
    usual = max(counts, key=counts.__getitem__) if counts else _unnamed(text)
    return [
        Stretch(*span, name if name and 10 * counts[name] >= counts[usual] else usual)
        for span, name in zip(spans, names, strict=True)
    ]


@lru_cache(maxsize=1 << 16)
def _foreignness(typed: str) -> float:
    """Positive for another language and negative for Arabic. One common word outweighs the letters of two."""
    word = unicodedata.normalize("NFKC", typed).strip("\u200c")
    plain = word.translate(_PLAIN)
    letters = {letter for letter in plain if letter.isalpha()} - _ARABIC_LETTERS
    if language := _WORDS.get(plain):
        weight = 2.0 if plain not in _DOUBTFUL or (language != "ar" and plain != word.translate(_UNMARKED)) else 0.7
        return -weight if language == "ar" else weight
    if "\u200c" in word or _PERSIAN_VERB.fullmatch(plain):
        return 2.0
    if letters - _NAME_LETTERS:
        return 1.0
    if _ARABIC_SHAPE.match(plain) or _ARABIC_SHAPE.match(word) or (plain[:1] == "و" and _WORDS.get(plain[1:]) == "ar"):
        return -2.0
    if _LIKELY_ARABIC.search(plain):
        return -0.7
    return 1.0 if _LIKELY_OTHER.search(word) else 0.45 * bool(letters)


def _score(words: list[str]) -> float:
    score = sum(map(_foreignness, words))
    if 1 <= score < 4 and any("ی" in word or "ک" in word for word in words):
        # Where the other words are typed with Arabic's yeh and kaf, the one with Persian's is a name.
        score -= 0.5 * sum(not _foreignness(word) and ("ي" in word or "ك" in word) for word in words)
    return score


def _language(sentence: str) -> str | None:
    words = [_WORDS.get(word) for word in _WORD.findall(sentence.translate(_PLAIN))]
    votes = {
        language: 3 * sum(map(sentence.count, _OWN_LETTERS.get(language, ""))) + words.count(language)
        for language in LANGUAGE_NAMES
    }
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def _unnamed(text: str) -> str:
    letters = set(filter(str.isalpha, "".join(filter(_WORD.match, set(text))).translate(_PLAIN)))
    return "fa" if letters - _ARABIC_LETTERS <= set("پچژگۀ") else "und"
