"""How each language writes a comma, a full stop and a question."""

from typing import NamedTuple

import regex


class Writing(NamedTuple):
    comma: str = ","
    period: str = "."
    question: str = "?"
    asking: str = ""
    """A second sign of a question, which goes on the word that opens it or that is asked about."""


_CHINESE, _DANDA = Writing("，", "。", "？"), Writing(period="।")
_BY_SCRIPT = {
    "Arabic": Writing("،", ".", "؟"),
    "Armenian": Writing(",", "։", "։", asking="՞"),
    "Bengali": _DANDA,
    "Devanagari": _DANDA,
    "Ethiopic": Writing("፣", "።"),
    "Greek": Writing(question=";"),
    "Gurmukhi": _DANDA,
    "Han": _CHINESE,
    "Khmer": Writing(period="។"),
    # A Burmese question is told by its last particle.
    "Myanmar": Writing("၊", "။", "။"),
    "Oriya": _DANDA,
}
_BY_LANGUAGE = {
    ("es", "Latin"): Writing(asking="¿"),
    ("fr", "Latin"): Writing(question="\u00a0?"),
    ("ja", "Han"): _CHINESE._replace(comma="、"),
    ("mr", "Devanagari"): Writing(),
    ("ur", "Arabic"): Writing("،", "۔", "؟"),
}
_LAST_ARMENIAN_VOWEL = regex.compile(r"(?ri)ու|[աեէիոօև]")


def writing_of(language: str | None, script: str | None) -> Writing:
    return _BY_LANGUAGE.get((language or "", script or "")) or _BY_SCRIPT.get(script or "", Writing())


def with_asking_sign(word: str, sign: str) -> str:
    """Spanish puts it before the word, inside any quotation mark. Armenian puts it on the stressed vowel."""
    if sign == "¿":
        return regex.sub(r"(?=[\p{L}\p{N}\p{Sc}¡])", sign, word, count=1)
    vowel = _LAST_ARMENIAN_VOWEL.search(word)
    return word[: vowel.end()] + sign + word[vowel.end() :] if vowel else word
