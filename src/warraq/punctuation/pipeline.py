"""The `punctuation-restoration` pipeline."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from warraq.export.blueprint import Blueprint
from warraq.hub.pipeline import WarraqPipeline
from warraq.punctuation import model as models
from warraq.punctuation.export import punctuator_parts
from warraq_core.documents.document import Document
from warraq_core.errors import InputError
from warraq_core.punctuation.punctuator import Punctuator
from warraq_core.punctuation.session import Item, PunctuationSession, passage_of
from warraq_core.runtime.names import DEFAULT_PUNCTUATOR


class PunctuationPipeline(WarraqPipeline[Punctuator]):
    """Takes a text, or the content of a file such as SRT, and gives the `text` with marks and capitals.

    The result has the `language`. What the model does not know is left alone, and named in `unknown_languages` or
    `unknown_scripts`.

    Options:
        language: A language code. It is found if not given. If given, the text is punctuated whatever the model knows.
        lookahead: Subword tokens for a scorer, and words for a tagger. Without it a whole text is read both ways.
        keep_case: Add marks only.
    """

    task_name = "punctuation-restoration"
    default_model = DEFAULT_PUNCTUATOR
    loader = models.Punctuator
    option_names = ("language", "lookahead", "keep_case")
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
        return self.stage.punctuate(
            [item if isinstance(item, Document) else passage_of(item).text for item in inputs], **options
        )

    def session(self, **options: Any) -> PunctuationSession:
        """A live stream that the caller feeds, flushes and closes. It keeps the weights that it started with."""
        return self.stage.session(**self.with_defaults(options))

    def stream(self, words: Iterable[Item | None], **options: Any) -> Iterator[Item]:
        """Yields each word once it is final. See `PunctuationSession.feed` for what the items may be."""
        return self.stage.stream([words] if isinstance(words, str) else words, **self.with_defaults(options))

    def feed_many(self, sessions: Sequence[PunctuationSession], items: Sequence[Item]) -> list[list[Item]]:
        """Feeds each session its item, and runs the model once for all of them."""
        return self.stage.feed_many(sessions, items)
