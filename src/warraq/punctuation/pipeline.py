"""The `punctuation-restoration` pipeline."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from warraq.export.blueprint import Blueprint
from warraq.hub.pipeline import WarraqPipeline
from warraq.punctuation import model as models
from warraq.punctuation.export import punctuator_parts
from warraq_core.errors import InputError
from warraq_core.punctuation.punctuator import Punctuator
from warraq_core.punctuation.session import Item, PunctuationSession
from warraq_core.punctuation.stream import text_of
from warraq_core.runtime.names import DEFAULT_PUNCTUATOR


class PunctuationPipeline(WarraqPipeline[Punctuator]):
    """Takes a text, or the content of an SRT or VTT file, and gives the `text` with marks and capitals.

    Words in a script that the model does not know are left alone, and the result lists `unknown_scripts`.

    Options:
        lookahead: Subword tokens for a scorer, and words for a tagger.
        keep_case: Add marks only.
    """

    task_name = "punctuation-restoration"
    default_model = DEFAULT_PUNCTUATOR
    loader = models.Punctuator
    option_names = ("lookahead", "keep_case")
    inputs_at_once = 32

    def __init__(self, model: models.Punctuator, **kwargs: Any) -> None:
        if not isinstance(model, models.Punctuator):
            raise InputError(f"a {type(model).__name__} is not a punctuator")
        super().__init__(model, **kwargs)

    def parts(self) -> Blueprint:
        return punctuator_parts(self.model, self.precision)

    def assemble(self) -> Punctuator:
        return Punctuator(self.parts())

    def run(self, inputs: list[Any], **options: Any) -> list[dict[str, Any]]:
        return self.stage.punctuate([text_of(item)[0] for item in inputs], **options)

    def session(self, **options: Any) -> PunctuationSession:
        """A live stream that the caller feeds, flushes and closes. It keeps the weights that it started with."""
        return self.stage.session(**self.with_defaults(options))

    def stream(self, words: Iterable[Item | None], **options: Any) -> Iterator[Item]:
        """Yields each word once it is final. See `PunctuationSession.feed` for what the items may be."""
        return self.stage.stream([words] if isinstance(words, str) else words, **self.with_defaults(options))

    def feed_many(self, sessions: Sequence[PunctuationSession], items: Sequence[Item]) -> list[list[Item]]:
        """Feeds each session its item, and runs the model once for all of them."""
        return self.stage.feed_many(sessions, items)
