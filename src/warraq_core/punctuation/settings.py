"""What a punctuator needs of its config in order to run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

from warraq_core.languages.identification import LanguageFinder, Vocabulary
from warraq_core.languages.marks import USUAL_MARKS, Case, set_case

# What `common_words` make up of a text, at the least.
_COMMON_SHARE = 0.25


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
    vocabularies: dict[str, Vocabulary] = field(default_factory=dict)
    language_biases: dict[str, list[float]] = field(default_factory=dict)
    start_token: int = 0
    end_token: int = 0
    cache_shape: Sequence[int] = ()
    """Of a causal model's keys and values: layers, 2, heads, and the size of a head."""

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Self:
        return cls(**{field.name: config[field.name] for field in fields(cls) if field.name in config})

    @property
    def is_tagger(self) -> bool:
        return self.model_type != "warraq_lookahead_scorer"

    @property
    def reads_both_ways(self) -> bool:
        return self.model_type == "warraq_window_tagger"

    @property
    def writes_local_marks(self) -> bool:
        """Whether the marks stand for each language's own. Any that the user chose are written as they are."""
        return self.reads_both_ways and tuple(self.marks) == USUAL_MARKS

    def as_scored(self, core: str, starts_sentence: bool) -> str:
        """A word as a scorer's language model reads it."""
        return self.spellings.get(core) or (set_case(core, Case.CAPITAL) if starts_sentence else core)

    def _calibration_near(self, lookahead: int) -> Any:
        """That of the nearest calibrated lookahead, and of the longer if two are as near."""
        nearest = min(self.calibration, key=lambda known: (abs(int(known) - lookahead), -int(known)))
        return self.calibration[nearest]

    def alpha_and_tau(self, lookahead: int) -> tuple[float, float]:
        values = self._calibration_near(lookahead)
        return values["alpha"], values["tau"]

    def biases(self, words_ahead: int, language: str | None) -> list[float]:
        """What is added to a tagger's logit for each mark."""
        shared = self._calibration_near(words_ahead) if self.calibration else [0.0] * (1 + len(self.marks))
        own = self.language_biases.get(language or "")
        return [sum(pair) for pair in zip(shared, own, strict=True)] if own else shared

    @cached_property
    def finder(self) -> LanguageFinder | None:
        """None if the model names no language, or is a scorer, whose language model may know many more."""
        if not self.languages or not self.is_tagger:
            return None
        only = {self.languages[0]: Vocabulary(words=" ".join(self.common_words), share=_COMMON_SHARE)}
        return LanguageFinder(self.languages, self.vocabularies or (only if self.common_words else {}))

    def knows(self, language: str) -> bool:
        return self.finder is None or self.finder.knows(language)
