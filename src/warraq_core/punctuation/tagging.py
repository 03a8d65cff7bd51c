"""The tagger's decisions, the same whether a text arrives whole or word by word."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from warraq_core.languages.marks import Case
from warraq_core.punctuation.decoder import Decoder, Job, WordTokens, extended
from warraq_core.punctuation.settings import PunctuatorSettings
from warraq_core.punctuation.stream import Stream
from warraq_core.punctuation.words import Word
from warraq_core.runtime.batching import groups
from warraq_core.runtime.runner import Runner

# Keys and values are dropped as soon as their block is full, so this bounds memory.
_JOBS_AT_ONCE = 24


@dataclass
class _Memory:
    block: list[int]
    """The tokens since the model last started afresh."""
    past: np.ndarray | None = None
    states: deque[np.ndarray] = field(default_factory=deque)
    """One for each waiting word that has been read."""
    latest: Word | None = None


class Tagging:
    """`decoder` gives each word's state, and `head` runs the `TaggerHead` on those."""

    def __init__(self, settings: PunctuatorSettings, tokens: WordTokens, decoder: Decoder, head: Runner) -> None:
        self.settings, self.tokens, self.decoder, self.head = settings, tokens, decoder, head
        self.on_decision: Callable[[Word, np.ndarray], None] | None = None

    def advance(self, streams: Sequence[Stream]) -> None:
        work = [(stream, job) for stream in streams for job in self._jobs(stream)]
        for group in groups(work, _JOBS_AT_ONCE):
            for (stream, job), (states, added) in zip(group, self.decoder.run([job for _, job in group]), strict=True):
                stream.memory.states += list(states)
                stream.memory.past = extended(job.past, added)
        for stream in streams:
            self._decide(stream)

    def _jobs(self, stream: Stream) -> list[Job]:
        memory = stream.memory = stream.memory or _Memory([self.tokens.start])
        past, jobs = memory.past, []
        asked: list[int] = []
        seen = 0 if past is None else past.shape[3]
        for word in islice(stream.waiting, len(memory.states), None):
            # A typed mark is read with the word after it, since it may itself arrive as a later token.
            typed = memory.latest is not None and memory.latest.typed
            mark = self.tokens.of_piece(stream.marks.spellings[memory.latest.mark]) if typed else ()  # type: ignore[union-attr]
            added = (*mark, *self.tokens.of_word(word.core))
            if len(memory.block) + len(added) > self.settings.context_tokens:
                jobs.append(Job(past, memory.block[seen:], asked))
                carried = memory.block[max(1, len(memory.block) - self.settings.carried_tokens) :]
                memory.block, past, seen, asked = [self.tokens.start, *carried], None, 0, []
            memory.block.extend(added)
            asked.append(len(memory.block) - seen - 1)
            memory.latest = word
        return [job for job in (*jobs, Job(past, memory.block[seen:], asked)) if job.asked]

    def _decide(self, stream: Stream) -> None:
        states = stream.memory.states
        count = len(states) - (0 if stream.draining else stream.lookahead)
        if count <= 0:
            return
        lookaheads = np.minimum(stream.lookahead, len(states) - 1 - np.arange(count))
        logits = self.head(np.stack(states))[0][np.arange(count), lookaheads]
        labels = len(stream.marks)
        biases = np.array([self.settings.calibration.get(str(k), [0.0] * labels) for k in range(stream.lookahead + 1)])
        cases = logits[:, labels:].argmax(1).tolist()
        for number, scores in enumerate((logits[:, :labels] + biases[lookaheads]).tolist()):
            word = stream.waiting[0]
            word.case = Case(cases[number])
            if self.on_decision:
                self.on_decision(word, logits[number, :labels])
            states.popleft()
            stream.decide(scores)
