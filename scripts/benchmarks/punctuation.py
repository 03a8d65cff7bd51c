"""The punctuators beside plain scoring, and beside a token classifier in the stock pipeline."""

from collections.abc import Callable
from statistics import mean, quantiles
from typing import Any

from benchmarks.measuring import Inputs, Timing, timed

_LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M"
_FILE_WORDS, _LIVE_WORDS = 20_000, 500
# As deepmultilingualpunctuation cuts its input.
_CHUNK_WORDS, _OVERLAP_WORDS = 230, 5


def _ours(model: str | None = None) -> Any:
    from warraq.punctuation.pipeline import PunctuationPipeline

    punctuate = PunctuationPipeline.load(model)
    punctuate("so that the model is ready")
    return punctuate


def _word_by_word(name: str, feed: Callable[[Any], Any], words: list[Any]) -> Timing:
    seconds, _ = timed(feed, words[1:], words[0])
    return Timing(name, mean(seconds), f"95th percentile {1000 * quantiles(seconds, n=20)[-1]:.0f} ms")


def live(inputs: Inputs) -> Timing:
    return _word_by_word("Warraq", _ours().session().feed, inputs.english(4 * _LIVE_WORDS))


def scoring(inputs: Inputs) -> Timing:
    return _word_by_word("Warraq", _ours(_LANGUAGE_MODEL).session().feed, inputs.english(_LIVE_WORDS))


def scoring_plain(inputs: Inputs) -> Timing:
    """The same work as the scorer's, with the same bound on the context. Only the time is kept."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

    model = AutoModelForCausalLM.from_pretrained(_LANGUAGE_MODEL, dtype=torch.float32)
    encode, cache = AutoTokenizer.from_pretrained(_LANGUAGE_MODEL).encode, DynamicCache()

    def scores(ids: list[int]) -> Any:
        return model(torch.tensor([ids]), cache=cache).logits.log_softmax(-1)

    @torch.inference_mode()
    def decide(words: tuple[str, ...]) -> None:
        if cache.get_seq_length() > 160:
            cache.crop(24 - cache.get_seq_length())
        scores(encode(f" {words[0]}"))
        for mark in ("", ",", ".", "?"):
            candidate = (encode(mark) + encode(f" {words[1]} {words[2]}")[:2])[:-1]
            scores(candidate)
            cache.crop(-len(candidate))

    words = inputs.english(_LIVE_WORDS // 3)
    return _word_by_word("one fp32 pass a candidate", decide, list(zip(words, words[1:], words[2:], strict=False)))


def _whole_file(name: str, punctuate: Callable[[str], Any], inputs: Inputs) -> Timing:
    (seconds,), _ = timed(punctuate, [" ".join(inputs.english(_FILE_WORDS))], "hello how are you")
    return Timing(name, seconds, f"{_FILE_WORDS / seconds:,.0f} words a second")


def file(inputs: Inputs) -> Timing:
    return _whole_file("Warraq", _ours(), inputs)


def file_classifier(inputs: Inputs) -> Timing:
    from transformers import pipeline

    classify = pipeline("token-classification", "dslim/bert-base-NER", ignore_labels=[])

    def punctuate(text: str) -> list[Any]:
        words = text.split()
        starts = range(0, len(words), _CHUNK_WORDS - _OVERLAP_WORDS)
        return [classify(" ".join(words[start : start + _CHUNK_WORDS])) for start in starts]

    return _whole_file("BERT-base, stock pipeline", punctuate, inputs)
