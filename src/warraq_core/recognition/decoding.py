"""From CTC scores to words with their times and confidences: greedily, or by beam search with an n-gram model."""

import heapq
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from warraq_core.documents.units import timed_words
from warraq_core.documents.words import TimedWord
from warraq_core.recognition.ngram import CharacterNgram

_BEAM = 24
_LEAST_LIKELY = 2e-3
_BEAM_RANGE = 1e-5

Path = tuple[tuple[int, int], ...]
"""Each token, and the frame where it starts."""


@dataclass(frozen=True)
class Alphabet:
    spellings: list[str]
    """What each token writes: a space for the word delimiter, and nothing for a special token."""
    blank: int

    @classmethod
    def of(cls, tokenizer: Any, size: int, blank: int | None = None) -> "Alphabet":
        delimiter = getattr(tokenizer, "word_delimiter_token", None)
        tokens = [token or "" for token in tokenizer.convert_ids_to_tokens(list(range(size)))]
        silent = set(tokenizer.all_special_tokens) - {delimiter}
        spellings = [" " if token == delimiter else "" if token in silent else token for token in tokens]
        return cls([each.replace("▁", " ") for each in spellings], tokenizer.pad_token_id if blank is None else blank)


def decode(
    probabilities: np.ndarray, alphabet: Alphabet, frame_seconds: float, ngram: CharacterNgram | None = None
) -> list[TimedWord]:
    best = probabilities.argmax(1)
    if ngram is None:
        onsets = np.flatnonzero((best != alphabet.blank) & (np.diff(best, prepend=-1) != 0))
        path = tuple(zip(best[onsets].tolist(), onsets.tolist(), strict=True))
    else:
        path = beam_search(probabilities, alphabet, ngram)

    tokens = []
    for (token, start), (_, limit) in zip(path, (*path[1:], (0, len(best))), strict=False):
        end = start + 1
        while end < limit and best[end] == token:
            end += 1
        if spelling := alphabet.spellings[token]:
            peak = float(probabilities[start:end, token].max())
            tokens.append(TimedWord(spelling, start * frame_seconds, end * frame_seconds, peak))
    return timed_words(tokens)


def beam_search(probabilities: np.ndarray, alphabet: Alphabet, ngram: CharacterNgram, width: int = _BEAM) -> Path:
    """Prefix search. A hypothesis has the mass of its paths that end in a blank, and of those that do not."""
    delimiter, bonus = alphabet.spellings.index(" "), math.exp(ngram.bonus)
    beam: dict[tuple[int, ...], list[Any]] = {(): [1.0, 0.0, ngram.start(delimiter), ()]}
    for frame, row in enumerate(probabilities.tolist()):
        likely = [token for token, value in enumerate(row) if value >= _LEAST_LIKELY and alphabet.spellings[token]]
        grown = {
            tokens: [(blank + voiced) * row[alphabet.blank], voiced * row[tokens[-1]] if tokens else 0.0, *rest]
            for tokens, (blank, voiced, *rest) in beam.items()
        }
        for tokens, (blank, voiced, context, frames) in beam.items() if likely else ():
            following = ngram.probabilities(context)
            for token in likely:
                before = blank if tokens and tokens[-1] == token else blank + voiced
                mass = before * row[token] * float(following[token]) ** ngram.weight * bonus
                entry = grown.setdefault((*tokens, token), [0.0, 0.0, ngram.extend(context, token), ()])
                if mass >= entry[0] + entry[1]:
                    entry[3] = (*frames, frame)
                entry[1] += mass
        ranked = heapq.nlargest(width, grown.items(), key=lambda item: item[1][0] + item[1][1])
        top = max(ranked[0][1][0] + ranked[0][1][1], 1e-300)
        kept = [ranked[0], *(item for item in ranked[1:] if item[1][0] + item[1][1] > _BEAM_RANGE * top)]
        beam = {tokens: [blank / top, voiced / top, *rest] for tokens, (blank, voiced, *rest) in kept}

    def finished(tokens: tuple[int, ...]) -> float:
        blank, voiced, context, _ = beam[tokens]
        return (blank + voiced) * float(ngram.probabilities(context)[delimiter]) ** ngram.weight

    tokens = max(beam, key=finished)
    return tuple(zip(tokens, beam[tokens][3], strict=True))
