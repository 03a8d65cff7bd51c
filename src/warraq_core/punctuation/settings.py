"""What a punctuator needs of its config in order to run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from warraq_core.languages.codes import language_code
from warraq_core.languages.marks import Case, set_case


@dataclass(frozen=True)
class PunctuatorSettings:
    """`warraq.punctuation.config` describes the fields that a config has too."""

    model_type: str
    marks: list[str]
    languages: list[str]
    common_words: list[str]
    scripts: list[str]
    spellings: dict[str, str]
    lookahead: int
    max_lookahead: int
    context_tokens: int
    carried_tokens: int
    calibration: dict[str, Any]
    start_token: int = 0
    cache_shape: Sequence[int] = ()
    """Of the language model's keys and values: layers, 2, heads, and the size of a head."""

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Self:
        return cls(**{field.name: config[field.name] for field in fields(cls) if field.name in config})

    @property
    def is_tagger(self) -> bool:
        return self.model_type != "warraq_lookahead_scorer"

    def as_scored(self, core: str, starts_sentence: bool) -> str:
        """A word as a scorer's language model reads it."""
        return self.spellings.get(core) or (set_case(core, Case.CAPITAL) if starts_sentence else core)

    def alpha_and_tau(self, lookahead: int) -> tuple[float, float]:
        """A scorer's, for the nearest calibrated lookahead, and for the longer if two are as near."""
        nearest = min(self.calibration, key=lambda known: (abs(int(known) - lookahead), -int(known)))
        return self.calibration[nearest]["alpha"], self.calibration[nearest]["tau"]

    def knows(self, language: str | None, words: Sequence[str]) -> bool:
        """Whether the model is for `language` or, if there is no name to go by, for the language of `words`."""
        if language and self.languages:
            return language_code(language) in map(language_code, self.languages)
        common = [word for word in map(str.lower, words) if word in self.common_words]
        return len(common) >= 0.12 * len(words) and len(set(common)) >= min(5, 1 + len(words) // 15)
