"""Configurations of the punctuators."""

from dataclasses import field
from typing import Any, ClassVar

from warraq.hub.pretrained import WarraqConfig
from warraq_core.errors import InputError
from warraq_core.languages.marks import USUAL_MARKS, MarkSet
from warraq_core.punctuation.settings import PunctuatorSettings

CASE_WEIGHT = 0.3
_ENGLISH_I = ("I", "I'm", "I've", "I'll", "I'd")
_COMMON_ENGLISH = "the and to of that it you we is for this have with are not be they what but was which were by or as"


class PunctuatorConfig(WarraqConfig):
    """
    Args:
        language_model: Hub id or folder of the frozen pretrained model.
        language_model_revision: Its revision on the Hub.
        language_model_layers: How many of its layers are used, or None for all.
        has_adapter: Whether a LoRA adapter is saved in `adapter/`.
        marks: The marks to write. At least one must end a sentence.
        languages: Language codes. A tagger leaves text in any other language alone.
        common_words: The commonest words of a causal model's language, by which it is recognised.
        scripts: The Unicode scripts that it was trained on. Words in others are left alone.
        spellings: Words that are always cased one way, such as "iPhone".
        public_words: Those of the words learned from text that many transcripts hold, and so may be published.
        lookahead: The default lookahead.
        context_tokens: The most tokens that the model holds. When they are used up it starts again from
        carried_tokens: this many of the latest.
    """

    is_tagger: ClassVar[bool] = False

    language_model: str = "HuggingFaceTB/SmolLM2-135M"
    language_model_revision: str | None = None
    language_model_layers: int | None = None
    has_adapter: bool = False
    marks: list[str] = field(default_factory=lambda: list(USUAL_MARKS))
    languages: list[str] = field(default_factory=lambda: ["en"])
    common_words: list[str] = field(default_factory=lambda: _COMMON_ENGLISH.split())
    scripts: list[str] = field(default_factory=lambda: ["Latin"])
    spellings: dict[str, str] = field(default_factory=lambda: {word.lower(): word for word in _ENGLISH_I})
    public_words: list[str] = field(default_factory=list)
    lookahead: int = 2
    context_tokens: int = 160
    carried_tokens: int = 24

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        if not MarkSet(self.marks).endings or len(set(self.marks)) < len(self.marks):
            raise InputError(f"the marks must differ, and one must end a sentence: {' '.join(self.marks)}")
        if not 0 <= 2 * self.carried_tokens <= self.context_tokens:
            raise InputError("carried_tokens may be at most half of context_tokens")

    def public_changes(self) -> dict[str, Any]:
        from warraq.punctuation.public_words import without_rare_words

        return without_rare_words(self.to_dict(), PunctuatorConfig().to_dict())

    def settings(self) -> PunctuatorSettings:
        return PunctuatorSettings.of(self.to_dict() | {"max_lookahead": self.max_lookahead})


class LookaheadScorerConfig(PunctuatorConfig):
    """Weighted lookahead scoring. `lookahead` counts subword tokens.

    Args:
        calibration: `alpha` and `tau` for each lookahead. The default is for the untuned SmolLM2-135M.
    """

    model_type = "warraq_lookahead_scorer"
    max_lookahead: ClassVar[int] = 16

    calibration: dict[str, dict[str, float]] = field(
        default_factory=lambda: {"0": {"alpha": 1.0, "tau": -1.6}, "2": {"alpha": 0.5, "tau": 0.0}}
    )


class PunctuationTaggerConfig(PunctuatorConfig):
    """A one-pass causal tagger. `lookahead` counts words.

    Args:
        max_lookahead: The head is trained for every lookahead up to this.
        head_size: The width of the head.
        calibration: For each lookahead, what is added to each mark's logit.
    """

    model_type = "warraq_punctuation_tagger"
    is_tagger: ClassVar[bool] = True

    max_lookahead: int = 4
    head_size: int = 256
    calibration: dict[str, list[float]] = field(default_factory=dict)


class WindowTaggerConfig(PunctuatorConfig):
    """An encoder that reads windows of words both ways. `lookahead` counts words, and binds only live streams.

    Args:
        max_lookahead: The head is told how many words it sees ahead, up to this.
        head_size: The width of the head.
        calibration: For each lookahead, what is added to each mark's logit. Whole texts use `max_lookahead`'s.
        language_biases: What is added to that for a language.
        vocabularies: Each language's commonest `words`, and the `share` of its text that they make up.
        context_tokens: The size of a window.
        carried_tokens: How many tokens before its word a live window holds. A text's windows overlap by as many.
    """

    model_type = "warraq_window_tagger"
    is_tagger: ClassVar[bool] = True

    language_model: str = "FacebookAI/xlm-roberta-base"
    languages: list[str] = field(default_factory=list)
    common_words: list[str] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)
    context_tokens: int = 128
    carried_tokens: int = 32
    max_lookahead: int = 8
    head_size: int = 384
    language_biases: dict[str, list[float]] = field(default_factory=dict)
    vocabularies: dict[str, dict[str, Any]] = field(default_factory=dict)
    calibration: dict[str, list[float]] = field(default_factory=dict)
