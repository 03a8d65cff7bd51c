"""Weighted lookahead scoring: S(a) = alpha * log P(a | prefix) + (1 - alpha) * log P(next K tokens | prefix, a).

The probability of no mark is what the marks leave, and its lookahead is conditioned on that.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise

import numpy as np

from warraq_core.errors import InputError
from warraq_core.languages.marks import NOTHING, MarkSet
from warraq_core.punctuation.decoder import Decoder, Job, WordTokens, extended
from warraq_core.punctuation.settings import PunctuatorSettings
from warraq_core.punctuation.stream import Stream
from warraq_core.punctuation.words import Word

# With fewer streams, a pass costs its weights' trip from memory whatever it holds, and one pass beats two.
_STREAMS_WORTH_PRUNING = 3


def choose(priors: np.ndarray, lookaheads: np.ndarray, alpha: float, tau: float) -> np.ndarray:
    """The label of each boundary, from its two log-probabilities for every action, in the last dimension."""
    scores = alpha * priors + (1 - alpha) * lookaheads
    scores[..., NOTHING] += tau
    return scores.argmax(-1)


@dataclass
class _Memory:
    prefix: list[int]
    past: np.ndarray | None = None


@dataclass
class _Boundary:
    """The decision after a stream's first waiting word."""

    stream: Stream
    continuations: dict[int, tuple[int, ...]]
    """The lookahead tokens after each action still in play."""
    priors: np.ndarray = field(default_factory=lambda: np.zeros(0))
    lookaheads: dict[int, float] = field(default_factory=dict)


class LookaheadScoring:
    def __init__(self, settings: PunctuatorSettings, tokens: WordTokens, decoder: Decoder) -> None:
        self.settings, self.tokens, self.decoder = settings, tokens, decoder
        pieces = [self.tokens.of_piece(mark) for mark in MarkSet(self.settings.marks).spellings[1:]]
        if any(len(piece) != 1 for piece in pieces):
            raise InputError("the scorer needs a language model that has one token for each mark; train a tagger")
        self.mark_tokens = [piece[0] for piece in pieces]
        self.on_decision: Callable[[Word, np.ndarray], None] | None = None
        """Given each word's priors and lookahead scores. Setting it turns pruning off."""

    def advance(self, streams: Sequence[Stream]) -> None:
        while boundaries := [boundary for stream in streams if (boundary := self._next_boundary(stream))]:
            prunes = len(boundaries) >= _STREAMS_WORTH_PRUNING and self.on_decision is None
            self._score(boundaries, lambda label, prunes=prunes: label == NOTHING or not prunes)  # type: ignore[misc]
            if prunes:
                self._score([each for each in boundaries if self._prune(each)], lambda label: label != NOTHING)
            for boundary in boundaries:
                self._decide(boundary)

    def _next_boundary(self, stream: Stream) -> _Boundary | None:
        if not stream.waiting:
            return None
        word, ahead = stream.waiting[0], list(islice(stream.waiting, 1, 1 + stream.lookahead))
        after = {ended: self._continuation(ahead, ended, stream.lookahead) for ended in (False, True)}
        if min(map(len, after.values())) < stream.lookahead and not stream.draining:
            return None
        memory = stream.memory = stream.memory or _Memory([self.tokens.start])
        added = self.tokens.of_word(self.settings.as_scored(word.core, stream.writer.starts_sentence))
        if len(memory.prefix) + len(added) > self.settings.context_tokens:
            carried = memory.prefix[max(1, len(memory.prefix) - self.settings.carried_tokens) :]
            memory.prefix, memory.past = [self.tokens.start, *carried], None
        memory.prefix.extend(added)
        return _Boundary(stream, {label: after[label in stream.marks.endings] for label in stream.allowed_marks(word)})

    def _continuation(self, words: Sequence[Word], starts_sentence: bool, count: int) -> tuple[int, ...]:
        spelled = (self.settings.as_scored(word.core, starts_sentence and word is words[0]) for word in words)
        return tuple(islice(chain.from_iterable(map(self.tokens.of_word, spelled)), count))

    def _score(self, boundaries: Sequence[_Boundary], wanted: Callable[[int], bool]) -> None:
        """One pass: the prefix's new tokens, and a branch from its end for each wanted action."""
        plans = [self._plan(each, [label for label in each.continuations if wanted(label)]) for each in boundaries]
        outputs = self.decoder.run([job for job, _ in plans])
        for boundary, (job, rows), (scores, added) in zip(boundaries, plans, outputs, strict=True):
            memory = boundary.stream.memory
            if fresh := len(memory.prefix) - job.seen:
                memory.past = extended(job.past, added[:, :, :, :fresh])
                marks = scores[0, 1:].astype(np.float64)
                boundary.priors = np.append(np.log(max(1 - np.exp(marks).sum(), 1e-12)), marks)
            for label, numbers in rows.items():
                given = boundary.priors[NOTHING] if label == NOTHING and numbers else 0
                boundary.lookaheads[label] = min(0.0, float(scores[numbers, 0].sum()) - given)

    def _plan(self, boundary: _Boundary, labels: Sequence[int]) -> tuple[Job, dict[int, list[int]]]:
        """The job, and which rows of its scores add up to each action's lookahead."""
        memory = boundary.stream.memory
        tokens = memory.prefix[0 if memory.past is None else memory.past.shape[3] :]
        parents, root = list(range(-1, len(tokens) - 1)), len(tokens) - 1
        asked, targets = ([root], [0]) if tokens else ([], [])
        rows: dict[int, list[int]] = {}
        for label in labels:
            continuation = boundary.continuations[label]
            branch = continuation if label == NOTHING else (self.mark_tokens[label - 1], *continuation)
            rows[label], parent = [], root
            if label == NOTHING and continuation:
                rows[label], targets[0] = [0], continuation[0]
            for token, following in pairwise(branch):
                parents.append(parent)
                parent = len(tokens)
                tokens.append(token)
                rows[label].append(len(asked))
                asked.append(parent)
                targets.append(following)
        return Job(memory.past, tokens, asked, parents, [[target, *self.mark_tokens] for target in targets]), rows

    def _prune(self, boundary: _Boundary) -> bool:
        """Drops the marks that could not win even with a certain lookahead. Returns whether any needs scoring."""
        alpha, tau = self.settings.alpha_and_tau(boundary.stream.lookahead)
        if NOTHING in boundary.lookaheads:
            bar = alpha * boundary.priors[NOTHING] + (1 - alpha) * boundary.lookaheads[NOTHING] + tau
            for label in [label for label in boundary.continuations if label != NOTHING]:
                if alpha * boundary.priors[label] <= bar:
                    del boundary.continuations[label]
        return any(tokens for label, tokens in boundary.continuations.items() if label != NOTHING)

    def _decide(self, boundary: _Boundary) -> None:
        stream, word = boundary.stream, boundary.stream.waiting[0]
        labels = range(len(stream.marks))
        priors = np.where([label in boundary.continuations for label in labels], boundary.priors, -1e30)
        lookaheads = np.array([boundary.lookaheads.get(label, 0.0) for label in labels])
        word.mark = int(choose(priors, lookaheads, *self.settings.alpha_and_tau(stream.lookahead)))
        if self.on_decision:
            self.on_decision(word, np.stack([priors, lookaheads]))
        if word.mark != NOTHING:
            stream.memory.prefix.append(self.mark_tokens[word.mark - 1])
        stream.settle()
