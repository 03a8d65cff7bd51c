"""Which language a text is in, as far as a model's choice among its own languages needs to know."""

import math
import unicodedata
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, TypedDict

import regex

from warraq_core.languages.casing import lower
from warraq_core.languages.codes import language_code
from warraq_core.languages.splitting import is_unspaced, pieces

UNDETERMINED = "und"
# The identifier tells these apart, often wrongly. Each stands for the second, unless the model has it too.
_CLOSE_KIN = {"arz": "ar", "ary": "ar", "bs": "hr", "fuv": "ff", "hbo": "he", "nn": "nb", "pcm": "en", "sdh": "ckb"}
_CLOSE_KIN |= {"wuu": "zh", "yue": "zh"}
# These decide only where a few words fit many languages.
_PRIOR_ODDS = {"en": 5, "ar": 3, "es": 2, "fr": 1.5, "ru": 2, "hi": 2, "zh": 2}
_LOG_ODDS_OF_A_HIT, _ODDS_OF_THE_UNLISTED = 0.7, 0.2
_FEW_WORDS, _SURE_ON_FEW, _SURE_ON_MANY = 8, 0.95, 0.7
# Text of another kind than the training text has fewer of its common words, but not this few.
_LEAST_OF_SHARE = 0.45
_SAMPLES, _SAMPLE_CHARACTERS = 10, 200
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}']*")
_ARABIC_VOWELS = regex.compile(r"[\u064b-\u0652\u0670\u0640]")
_FOLLOWED_WORDS, _WORDS_BETWEEN_LOOKS = 100, 12


class Vocabulary(TypedDict):
    words: str
    """A language's commonest words, with spaces between."""
    share: float
    """How much of its text they make up."""


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


class LanguageFinder:
    """py3langid ranks 139 languages, and takes any other for one of them: Mboshi is Lingala, at 0.97.

    A model's own common words catch that, and find those of its languages that py3langid lacks.
    """

    def __init__(self, languages: Sequence[str] = (), vocabularies: Mapping[str, Vocabulary] = {}) -> None:
        self.languages = list(dict.fromkeys(map(language_code, languages)))
        self._common = {language_code(code): set(each["words"].split()) for code, each in vocabularies.items()}
        self._shares = {language_code(code): each["share"] for code, each in vocabularies.items()}

    def knows(self, language: str) -> bool:
        """A model that names no language is tried on any."""
        code = language_code(language)
        return not self.languages or code in self.languages or _CLOSE_KIN.get(code) in self.languages

    def find(self, words: Sequence[str], needs_evidence: bool = False) -> str:
        """One of the model's languages, another's code, or `UNDETERMINED`. The words are `plain_words`.

        Unless it `needs_evidence`, a short text gets the benefit of the doubt.
        """
        chances = self._chances(words)
        ((likeliest, chance),) = chances.most_common(1)
        if not self.languages:
            return likeliest if chance >= _SURE_ON_MANY else UNDETERMINED
        is_other = likeliest not in self.languages
        is_other &= chance >= (_SURE_ON_FEW if len(words) < _FEW_WORDS else _SURE_ON_MANY)
        hits = {code: sum(map(self._common.get(code, set()).__contains__, words)) for code in self.languages}

        def log_odds(code: str) -> float:
            odds = chances.get(code, chance * _ODDS_OF_THE_UNLISTED) * _PRIOR_ODDS.get(code, 1)
            return math.log(odds + 1e-30) + _LOG_ODDS_OF_A_HIT * hits[code]

        candidates = [code for code in self.languages if not is_other or code not in chances]
        best = max(candidates, key=log_odds, default=None)
        if best is not None:
            # With no words on record, nothing can be said against a language.
            least = _LEAST_OF_SHARE * self._shares.get(best, 0) * len(words)
            if hits[best] >= least - (0 if is_other or needs_evidence else 1.5 * math.sqrt(least)):
                return best
        return likeliest if is_other else UNDETERMINED

    def _chances(self, words: Sequence[str]) -> Counter[str]:
        chances: Counter[str] = Counter()
        for label, chance in _identifier().rank("".join(word if is_unspaced(word) else f" {word}" for word in words)):
            code = language_code(label)
            if label != "zxx":  # digits and signs, which any language has
                chances[code if code in self.languages else _CLOSE_KIN.get(code, code)] += chance
        return chances


class LanguageFollower:
    """The language of a stream's latest words, unless one is given."""

    def __init__(self, finder: LanguageFinder | None, language: str | None) -> None:
        self.language = language and language_code(language)
        self._finder = None if language else finder
        self._latest: deque[str] = deque(maxlen=_FOLLOWED_WORDS)
        self._count = 0

    def follow(self, word: str) -> str | None:
        if self._finder and (words := plain_words(word)):
            self._latest += words
            self._count += 1
            if self._count < _WORDS_BETWEEN_LOOKS or self._count % _WORDS_BETWEEN_LOOKS == 0:
                self.language = self._finder.find(list(self._latest))
        return self.language


def plain_words(text: str) -> list[str]:
    """In lower case, without signs, digits and Arabic vowels."""
    plain = _ARABIC_VOWELS.sub("", lower(unicodedata.normalize("NFC", text))).replace("’", "'")
    return [piece for word in _WORD.findall(plain) for piece in pieces(word)]


def sampled_words(text: str) -> list[str]:
    """A few hundred words from all through a long text."""
    if len(text) <= _SAMPLES * _SAMPLE_CHARACTERS:
        return plain_words(text)
    starts = range(0, len(text) - _SAMPLE_CHARACTERS, len(text) // _SAMPLES)
    return [word for start in starts for word in plain_words(text[start : start + _SAMPLE_CHARACTERS])[1:-1]]
