"""The punctuators beside plain scoring, and beside a token classifier in the stock pipeline."""

from collections.abc import Callable
from statistics import mean, median, quantiles
from typing import Any

from benchmarks import peers
from benchmarks.measuring import LANGUAGE_MODEL, Inputs, Timing, peak, punctuation_f1, timed

_SENTENCE_WORDS = 15


def _ours(model: str | None = None) -> Any:
    from warraq.punctuation.pipeline import PunctuationPipeline

    punctuate = PunctuationPipeline.load(model)
    punctuate("so that the model is ready")
    return punctuate


def _word_by_word(name: str, seconds: list[float], written: list[str], reference: str) -> Timing:
    slow = f"95th percentile {1000 * quantiles(seconds, n=20)[-1]:.0f} ms"
    return Timing(name, mean(seconds), peak(), f"{punctuation_f1(' '.join(written), reference)}; {slow}")


def _session(inputs: Inputs, source: str, model: str | None = None) -> Timing:
    session = _ours(model).session()
    seconds, finals = timed(session.feed, inputs.text(f"{source}.bare.txt").split(), "")
    written = [word for words in (*finals, session.close()) for word in words]
    return _word_by_word("Warraq", seconds, written, inputs.text(f"{source}.txt"))


def live(inputs: Inputs) -> Timing:
    return _session(inputs, "words-1000")


def scoring(inputs: Inputs) -> Timing:
    return _session(inputs, "words-200", LANGUAGE_MODEL)


def scoring_plain(inputs: Inputs) -> Timing:
    """The scorer's formula, settings and bound on the context, with a forward pass for each candidate."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

    from warraq import LookaheadScorerConfig

    config, words = LookaheadScorerConfig().settings(), inputs.text("words-200.bare.txt").split()
    model = AutoModelForCausalLM.from_pretrained(LANGUAGE_MODEL, dtype=torch.float32)
    tokenizer, cache = AutoTokenizer.from_pretrained(LANGUAGE_MODEL), DynamicCache()
    marks = {"": [], **{mark: tokenizer.encode(mark) for mark in config.marks}}
    prefix, written, (alpha, tau) = [tokenizer.bos_token_id], ["."], config.alpha_and_tau(config.lookahead)

    def encode(text: list[str], before: str) -> list[int]:
        scored = (
            config.as_scored(word, number == 0 and before.endswith((".", "?"))) for number, word in enumerate(text)
        )
        return tokenizer.encode("".join(f" {word}" for word in scored))

    def scores(ids: list[int]) -> Any:
        return model(torch.tensor([ids]), cache=cache).logits[0].log_softmax(-1)

    @torch.inference_mode()
    def decide(place: int) -> None:
        if len(prefix) + len(added := encode([words[place]], written[-1])) > config.context_tokens:
            prefix[1:] = prefix[-config.carried_tokens :]
            cache.crop(-cache.get_seq_length())
        prefix.extend(added)
        first, totals = scores(prefix[cache.get_seq_length() :])[-1], {}
        unmarked = (1 - sum(first[ids].exp().sum() for ids in marks.values())).log()
        for mark, ids in marks.items():
            branch = ids + encode(words[place + 1 : place + 3], mark)[: config.lookahead]
            prior, joint = first[ids[0]] if ids else unmarked, first[branch[:1]].sum()
            if branch[1:]:
                joint = joint + scores(branch[:-1])[range(len(branch) - 1), branch[1:]].sum()
                cache.crop(1 - len(branch))
            totals[mark] = alpha * prior + (1 - alpha) * (joint - prior) + tau * (not mark)
        written.append(words[place] + (best := max(totals, key=totals.__getitem__)))
        prefix.extend(marks[best])

    seconds, _ = timed(decide, range(1, len(words)), 0)
    return _word_by_word("one fp32 pass a candidate", seconds, written[1:], inputs.text("words-200.txt"))


def _texts(name: str, punctuate: Callable[[str], str], inputs: Inputs, whole: bool, scored: bool) -> Timing:
    source = "words-20000" if whole else "words-1000"
    words = inputs.text(f"{source}.bare.txt").split()
    size = len(words) if whole else _SENTENCE_WORDS
    seconds, written = timed(punctuate, [" ".join(words[at : at + size]) for at in range(0, len(words), size)], "hello")
    megabytes, notes = peak(), [f"{len(words) / sum(seconds):,.0f} words a second"]
    if scored:
        notes.insert(0, punctuation_f1(" ".join(written), inputs.text(f"{source}.txt")))
    return Timing(name, median(seconds), megabytes, "; ".join(notes))


def text(inputs: Inputs, size: str) -> Timing:
    punctuate = _ours()
    return _texts("Warraq", lambda given: punctuate(given)["text"], inputs, size == "file", scored=size == "file")


def text_peer(inputs: Inputs, size: str) -> Timing:
    return _texts("BERT-base, stock pipeline", peers.classifier(), inputs, size == "file", scored=False)
