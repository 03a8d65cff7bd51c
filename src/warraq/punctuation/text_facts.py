"""What a punctuator's config learns from its training text: languages, scripts, common words and spellings."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import regex

from warraq.punctuation.config import PunctuatorConfig, WindowTaggerConfig
from warraq_core.languages.identification import Vocabulary, plain_words
from warraq_core.languages.scripts import main_scripts

_LETTERS = regex.compile(r"\p{L}+")
_COUNTED_CHARACTERS = 300_000
_COMMON_WORDS, _VOCABULARY_WORDS = 60, 100
_MOST_SPELLINGS, _SPELLING_SHARE = 300, 0.7


def learned_fields(config: PunctuatorConfig, texts: Mapping[str | None, str]) -> dict[str, Any]:
    """A tagger that reads both ways keeps what it knew of other languages."""
    counts = {language: Counter(plain_words(_spread_sample(text))) for language, text in texts.items()}
    learned: dict[str, Any] = {"spellings": config.spellings | _mixed_case(texts)} if config.is_tagger else {}
    if not isinstance(config, WindowTaggerConfig):
        total = sum(counts.values(), Counter[str]())
        # Words of one letter are left out: too many languages share them.
        common = [word for word, _ in total.most_common(_COMMON_WORDS) if len(word) > 1]
        return learned | {"scripts": main_scripts(total), "common_words": common}
    vocabularies = {language: _vocabulary(each) for language, each in counts.items() if language and each}
    return learned | {
        "languages": sorted({*config.languages, *vocabularies}),
        "scripts": sorted({*config.scripts, *(script for each in counts.values() for script in main_scripts(each))}),
        "vocabularies": vocabularies | config.vocabularies,
    }


def _spread_sample(text: str) -> str:
    if len(text) <= _COUNTED_CHARACTERS:
        return text
    return " ".join(text[start : start + _COUNTED_CHARACTERS // 100] for start in range(0, len(text), len(text) // 100))


def _vocabulary(counts: Counter[str]) -> Vocabulary:
    common = dict(counts.most_common(_VOCABULARY_WORDS))
    # A word that was met once or twice may never be met again.
    expected = sum(max(0, count - 2) for count in common.values())
    return Vocabulary(words=" ".join(common), share=round(expected / counts.total(), 3))


def _mixed_case(texts: Mapping[str | None, str]) -> dict[str, str]:
    """Words that are nearly always written in a way that no plain casing gives."""
    forms: Counter[str] = Counter()
    for text in texts.values():
        forms.update(_LETTERS.findall(text))
    totals: Counter[str] = Counter()
    for form, count in forms.items():
        totals[form.lower()] += count
    least = 3 if forms.total() < 1_000_000 else 5
    odd = [
        form
        for form, count in forms.most_common()
        if count >= max(least, _SPELLING_SHARE * totals[form.lower()])
        and any(map(str.isupper, form[1:]))
        and not form.isupper()
    ]
    return {form.lower(): form for form in odd[:_MOST_SPELLINGS]}
