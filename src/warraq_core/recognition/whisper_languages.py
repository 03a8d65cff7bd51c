"""Which of Whisper's languages a piece is in, and where in it the language changes."""

from collections.abc import Callable, Iterator, Mapping
from itertools import groupby

import numpy as np

from warraq_core.audio.speech import Speech
from warraq_core.errors import InputError
from warraq_core.languages.codes import language_code

Odds = Mapping[str, float]
"""Each language's probability, by Whisper's own code."""

_TURN_PAUSE_SECONDS, _SHORTEST_TURN_SECONDS = 0.5, 1.5
_DOUBT, _CLOSE = 250, 0.2
# Speech that Whisper cannot place gets odds for many languages, and often none for the right one.
_UNPLACED_SHARE = 0.1


def whisper_code(asked: str, known: Mapping[str, int], names: Mapping[str, str]) -> str:
    """For a language's code or its English name."""
    plain = asked.strip("<|>").lower()
    if (code := names.get(plain, plain)) in known:
        return code
    if found := [each for each in known if language_code(each) == language_code(code)]:
        return found[0]
    raise InputError(f"Whisper does not know the language {asked!r}; train a recogniser for it")


def likeliest(odds: Odds, seconds: float, expected: str | None) -> list[str]:
    """The likeliest language, and any close second. The shorter the speech, the more it takes to leave the expected."""
    advantage = 2 + _DOUBT / max(seconds, 1) ** 2
    unplaced = _UNPLACED_SHARE * (1 - max(odds.values()))
    weights = {code: advantage * max(share, unplaced) if code == expected else share for code, share in odds.items()}
    best = sorted(weights, key=weights.__getitem__, reverse=True)[:2]
    return [code for code in best if weights[code] >= _CLOSE * weights[best[0]]]


def change_of_language(
    speech: Speech, language: str, odds_between: Callable[[float, float], Odds], odds_alone: Callable[[Speech], Odds]
) -> int | None:
    """The stretch at which turns in another language start or end.

    `odds_between` is cheap and rough, and only raises a suspicion: a needless cut costs the words their context.
    """

    def is_foreign(odds: Odds, part: Speech) -> bool:
        return likeliest(odds, part.spoken_seconds, language)[0] != language

    turns = list(_turns(speech))
    if len(turns) < 2:
        return None
    suspects = {turn for turn in turns if is_foreign(odds_between(*speech.joints[list(turn)]), speech.part(*turn))}
    for run in (list(run) for is_suspect, run in groupby(turns, suspects.__contains__) if is_suspect):
        first, end = run[0][0], run[-1][1]
        if run != turns and is_foreign(odds_alone(part := speech.part(first, end)), part):
            return first or end
    return None


def _turns(speech: Speech) -> Iterator[tuple[int, int]]:
    """Runs of stretches between clear pauses, each long enough to judge."""
    first = 0
    for end in (np.flatnonzero(speech.pauses >= _TURN_PAUSE_SECONDS) + 1).tolist():
        if min(speech.part(first, end).spoken_seconds, speech.part(end).spoken_seconds) >= _SHORTEST_TURN_SECONDS:
            yield first, end
            first = end
    yield first, len(speech.stretches)
