"""Timed words from a recogniser's tokens. In a script without spaces, a word is a character or a syllable."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from warraq_core.documents.words import TimedWord
from warraq_core.languages.splitting import is_unspaced, units


def timed_words(
    tokens: Sequence[TimedWord], combine: Callable[[Iterable[float]], float] = math.prod
) -> list[TimedWord]:
    """Each token has whole characters, with its spaces. One that holds several words shares its time among them.

    `combine` makes a word's confidence from those of its tokens.
    """
    text = "".join(token.text for token in tokens)
    owners = [number for number, token in enumerate(tokens) for _ in token.text]
    times = [span for token in tokens for span in _letter_times(token)]
    words: list[TimedWord] = []
    for start, end in _spans(text):
        own = tokens[owners[start] : owners[end - 1] + 1]
        known = [token.confidence for token in own if token.confidence is not None]
        is_spaced = text[start - 1].isspace()
        is_telling = bool(words) and (not is_spaced or is_unspaced(words[-1].text + text[start:end]))
        confidence, spaced = combine(known) if known else None, is_spaced if is_telling else None
        words.append(
            TimedWord(text[start:end], times[start][0], times[end - 1][1], confidence, own[0].language, spaced)
        )
    return words


def _spans(text: str) -> Iterator[tuple[int, int]]:
    # A no-break space, as French has before a question mark, stays in its word.
    for run in re.finditer(r"\S+(?:[\u00a0\u202f]\S+)*", text):
        start = run.start()
        for unit in units(run.group()):
            yield start, start + len(unit)
            start += len(unit)


def _letter_times(token: TimedWord) -> Iterator[tuple[float, float]]:
    """Spaces take no time."""
    count, done = max(1, sum(not letter.isspace() for letter in token.text)), 0
    for letter in token.text:
        start = token.start + (token.end - token.start) * done / count
        done += not letter.isspace()
        yield start, token.end if done == count else token.start + (token.end - token.start) * done / count
