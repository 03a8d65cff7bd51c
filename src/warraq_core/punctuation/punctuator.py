"""The punctuation stage."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tokenizers import Tokenizer

from warraq_core.documents.document import Document
from warraq_core.punctuation.decoder import Decoder, WordTokens
from warraq_core.punctuation.documents import punctuate_texts
from warraq_core.punctuation.encoding import WindowEncoder
from warraq_core.punctuation.lookahead import LookaheadScoring
from warraq_core.punctuation.session import Item, PunctuationSession, feed_many
from warraq_core.punctuation.settings import PunctuatorSettings
from warraq_core.punctuation.stream import Decider, Stream
from warraq_core.punctuation.tagging import Tagging
from warraq_core.punctuation.windows import WindowTagging
from warraq_core.runtime.runner import Parts


class Punctuator:
    """The options of each method are those of a `Stream`."""

    def __init__(self, parts: Parts) -> None:
        self.settings = PunctuatorSettings(**parts.settings)
        self.decider = _decider(self.settings, parts)

    def punctuate(self, texts: Sequence[str | Document], **options: Any) -> list[dict[str, Any]]:
        return punctuate_texts(self.decider, texts, **options)

    def session(self, **options: Any) -> PunctuationSession:
        return PunctuationSession(self.decider, Stream(self.settings, **options))

    def stream(self, items: Iterable[Item | None], **options: Any) -> Iterator[Item]:
        session = self.session(**options)
        for item in items:
            yield from session.flush() if item is None else session.feed(item)
        yield from session.close()

    def feed_many(self, sessions: Sequence[PunctuationSession], items: Sequence[Item]) -> list[list[Item]]:
        return feed_many(self.decider, sessions, items)


def _decider(settings: PunctuatorSettings, parts: Parts) -> Decider:
    tokenizer = Tokenizer.from_buffer(parts.file("tokenizer.json"))
    if settings.reads_both_ways:
        encoder = WindowEncoder(tokenizer, settings.start_token, settings.end_token, settings.marks)
        return WindowTagging(settings, encoder, parts.runner("tagger"))
    tokens, decoder = WordTokens(tokenizer, settings.start_token), Decoder(parts.runner("step"), settings.cache_shape)
    if settings.is_tagger:
        return Tagging(settings, tokens, decoder, parts.runner("head"))
    return LookaheadScoring(settings, tokens, decoder)
