"""The `punctuation-restoration` pipeline."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from warraq.export.engine import Engine
from warraq.export.precision import Precision
from warraq.hub.pipeline import WarraqPipeline
from warraq.punctuation.lookahead import LookaheadScoring
from warraq.punctuation.model import PunctuationTagger, Punctuator
from warraq.punctuation.steps import make_decoder
from warraq_core.errors import InputError
from warraq_core.punctuation.decoder import WordTokens
from warraq_core.punctuation.documents import punctuate_texts
from warraq_core.punctuation.session import PunctuationSession, feed_many
from warraq_core.punctuation.stream import Stream, text_of
from warraq_core.punctuation.tagging import Tagging
from warraq_core.runtime.files import BUNDLED


class PunctuationPipeline(WarraqPipeline):
    """Takes a text, or the content of an SRT or VTT file, and gives the `text` with marks and capitals.

    Words in a script that the model does not know are left alone, and the result lists `unknown_scripts`.

    Options:
        lookahead: Subword tokens for a scorer, and words for a tagger.
        keep_case: Add marks only.
    """

    task_name = "punctuation-restoration"
    default_model = str(BUNDLED / "punctuator")
    loader = Punctuator
    option_names = ("lookahead", "keep_case")
    inputs_at_once = 32

    def __init__(self, model: Any, **kwargs: Any) -> None:
        if not isinstance(model, Punctuator):
            raise InputError(f"a {type(model).__name__} is not a punctuator")
        super().__init__(model, **kwargs)
        self.decider = (
            _tagging(self.model, self.precision)
            if model.config.is_tagger
            else LookaheadScoring(self.model, self.precision)
        )

    def run(self, inputs: list[Any], **options: Any) -> list[dict[str, Any]]:
        return punctuate_texts(self.decider, [text_of(item)[0] for item in inputs], **options)

    def session(self, **options: Any) -> PunctuationSession:
        """A live stream that the caller feeds, flushes and closes."""
        options = self._forward_params | self._sanitize_parameters(**options)[1]
        return PunctuationSession(self.decider, Stream(self.model.config, **options))

    def stream(self, words: Iterable[Any], **options: Any) -> Iterator[Any]:
        """Yields each word once it is final. See `PunctuationSession.feed` for what the items may be."""
        session = self.session(**options)
        for item in [words] if isinstance(words, str) else words:
            yield from session.flush() if item is None else session.feed(item)
        yield from session.close()

    def feed_many(self, sessions: Sequence[PunctuationSession], items: Sequence[Any]) -> list[list[Any]]:
        """Feeds each session its item, and runs the model once for all of them."""
        return feed_many(self.decider, sessions, items)


def _tagging(model: PunctuationTagger, precision: Precision) -> Tagging:
    decoder = make_decoder(model.pretrained, model.head.project, precision)
    example = np.zeros((7, model.head.offsets * model.config.head_size), dtype=np.float32)
    return Tagging(model.config, WordTokens.of(model.tokenizer), decoder, Engine(model.head, precision, (example,)))
