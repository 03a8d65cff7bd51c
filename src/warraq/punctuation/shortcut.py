"""A punctuator's decider, from a `Shortcut` if there is one."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from tokenizers import Tokenizer

from warraq.export.shortcut import Shortcut
from warraq.hub.revisions import is_commit
from warraq_core.punctuation.decoder import Decoder, WordTokens
from warraq_core.punctuation.tagging import Tagging


def quick_decider(shortcut: Shortcut, load_pipeline: Callable[[], Any]) -> Any:
    if taken := shortcut.take():
        (step, head), (settings, tokenizer, start, shape) = taken
        tokens = WordTokens(Tokenizer.from_str(tokenizer), start)
        return Tagging(SimpleNamespace(**settings, is_tagger=True), tokens, Decoder(step, shape), head)
    pipeline = load_pipeline()
    decider, config = pipeline.decider, pipeline.model.config
    # Any other base could change without the tagger's own files showing it.
    if config.is_tagger and is_commit(config.language_model_revision):
        pipeline("0")  # opens the exports, with a word that is in no script
        facts = config.to_dict(), decider.tokens.backend.to_str(), decider.tokens.start, decider.decoder.shape
        shortcut.leave([decider.decoder.engine, decider.head], facts)
    return decider
