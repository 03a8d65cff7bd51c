"""From CTC scores to timed words: greedily, or by beam search with an n-gram model or terms."""

import heapq
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from warraq_core.documents.units import timed_words
from warraq_core.documents.words import TimedWord
from warraq_core.recognition.ngram import CharacterNgram
from warraq_core.recognition.terms import Terms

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
        tokens = tokenizer.convert_ids_to_tokens(list(range(size)))
        return cls(_spellings(tokens, tokenizer), tokenizer.pad_token_id if blank is None else blank)

    @classmethod
    def of_vocabulary(cls, vocabulary: Mapping[str, int], tokenizer: Any, size: int) -> "Alphabet":
        """One of several that the tokenizer holds. Each numbers its special tokens in its own way."""
        tokens = {number: token for token, number in vocabulary.items()}
        blank = vocabulary.get(tokenizer.pad_token, tokenizer.pad_token_id)
        return cls(_spellings(map(tokens.get, range(size)), tokenizer), blank)


def writes_phonemes(tokenizer: object) -> bool:
    return hasattr(tokenizer, "phonemize")


def _spellings(tokens: Iterable[str | None], tokenizer: Any) -> list[str]:
    delimiter = getattr(tokenizer, "word_delimiter_token", None)
    silent = set(tokenizer.all_special_tokens) - {delimiter}
    # A phoneme may have several letters, so only spaces tell where one ends.
    form = " {} " if writes_phonemes(tokenizer) else "{}"
    spellings = [
        "" if not token or token in silent else " " if token == delimiter else form.format(token.replace("▁", " "))
        for token in tokens
    ]
    return [each.lower() for each in spellings] if getattr(tokenizer, "do_lower_case", False) else spellings


def decode(
    probabilities: np.ndarray,
    alphabet: Alphabet,
    frame_seconds: float,
    ngram: CharacterNgram | None = None,
    terms: Terms | None = None,
) -> list[TimedWord]:
    """A piece in which no term is found is decoded as if none had been listed."""
    if terms is not None:
        favoured = beam_search(probabilities, alphabet, ngram, terms=terms)
        if words := terms.as_listed(_words(favoured, probabilities, alphabet, frame_seconds)):
            return words
    if ngram is None:
        best = probabilities.argmax(1)
        onsets = np.flatnonzero((best != alphabet.blank) & (np.diff(best, prepend=-1) != 0))
        path = tuple(zip(best[onsets].tolist(), onsets.tolist(), strict=True))
    else:
        path = beam_search(probabilities, alphabet, ngram)
    return _words(path, probabilities, alphabet, frame_seconds)


def _words(path: Path, probabilities: np.ndarray, alphabet: Alphabet, frame_seconds: float) -> list[TimedWord]:
    best, tokens = probabilities.argmax(1), []
    for (token, start), (_, limit) in zip(path, (*path[1:], (0, len(best))), strict=False):
        end = start + 1
        while end < limit and best[end] == token:
            end += 1
        if spelling := alphabet.spellings[token]:
            peak = float(probabilities[start:end, token].max())
            tokens.append(TimedWord(spelling, start * frame_seconds, end * frame_seconds, peak))
    return timed_words(tokens)


def beam_search(
    probabilities: np.ndarray,
    alphabet: Alphabet,
    ngram: CharacterNgram | None,
    width: int = _BEAM,
    terms: Terms | None = None,
) -> Path:
    """Prefix search. A hypothesis has the mass of its paths that end in a blank, and of those that do not."""
    delimiter, bonus = (alphabet.spellings.index(" "), math.exp(ngram.bonus)) if ngram else (0, 1.0)
    beam: dict[tuple[int, ...], list[Any]] = {(): [1.0, 0.0, ngram.start(delimiter) if ngram else 0, Terms.start, ()]}
    for frame, row in enumerate(probabilities.tolist()):
        likely = [token for token, value in enumerate(row) if value >= _LEAST_LIKELY and alphabet.spellings[token]]
        grown: dict[tuple[int, ...], list[Any]] = {
            tokens: [(blank + voiced) * row[alphabet.blank], voiced * row[tokens[-1]] if tokens else 0.0, *rest]
            for tokens, (blank, voiced, *rest) in beam.items()
        }
        for tokens, (blank, voiced, context, state, frames) in beam.items() if likely else ():
            following = ngram.probabilities(context) if ngram else np.ones(0)
            for token in likely:
                mass = (blank if tokens and tokens[-1] == token else blank + voiced) * row[token]
                if ngram:
                    mass = mass * float(following[token]) ** ngram.weight * bonus
                reached, gain = terms.step(state, alphabet.spellings[token]) if terms else (state, 0.0)
                mass *= math.exp(gain)
                entry = grown.setdefault(
                    (*tokens, token), [0.0, 0.0, ngram.extend(context, token) if ngram else 0, reached, ()]
                )
                if mass >= entry[0] + entry[1]:
                    entry[4] = (*frames, frame)
                entry[1] += mass
        ranked = heapq.nlargest(width, grown.items(), key=lambda item: item[1][0] + item[1][1])
        top = max(ranked[0][1][0] + ranked[0][1][1], 1e-300)
        kept = [ranked[0], *(item for item in ranked[1:] if item[1][0] + item[1][1] > _BEAM_RANGE * top)]
        if terms:  # the beginnings of terms must not crowd out what is best if none of them is finished
            kept.append(max(grown.items(), key=lambda item: sum(item[1][:2]) * math.exp(-terms.lent(item[1][3]))))
        beam = {tokens: [blank / top, voiced / top, *rest] for tokens, (blank, voiced, *rest) in kept}

    def finished(tokens: tuple[int, ...]) -> float:
        blank, voiced, context, state, _ = beam[tokens]
        ending = float(ngram.probabilities(context)[delimiter]) ** ngram.weight if ngram else 1.0
        return (blank + voiced) * ending * math.exp(terms.last_gain(state) if terms else 0.0)

    tokens = max(beam, key=finished)
    return tuple(zip(tokens, beam[tokens][4], strict=True))
