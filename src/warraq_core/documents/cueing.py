"""Divides timed words into subtitle cues that keep within a subtitler's limits."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from warraq_core.documents.line_breaks import Atom, atoms_of, growing, wrap
from warraq_core.documents.words import LONG_PAUSE, TimedWord, ends_sentence, width
from warraq_core.errors import InputError

LONGEST_SECONDS = 7.0
_USUAL_SECONDS, _FLASH_SECONDS, _FRAME_SECONDS = 1.0, 0.2, 0.04
# Against 1 for each cue, so two sentences share one only to gain time.
_INNER_SENTENCE_COST = 2.5
_COST_OF_A_MISSING_SECOND = 20.0


@dataclass(frozen=True)
class CueLimits:
    """Characters are counted by their display width: two for a Chinese one, and none for a combining mark."""

    line_length: int = 42
    lines: int = 2
    reading_speed: float | None = None
    """In characters a second."""

    def __post_init__(self) -> None:
        if not (self.line_length >= 1 and self.lines >= 1):
            raise InputError(f"a cue needs room for text, not {self.lines} lines of {self.line_length} characters")
        if self.reading_speed is not None and not self.reading_speed > 0:
            raise InputError(f"the reading speed must be above 0, not {self.reading_speed}")

    def seconds_to_read(self, characters: int) -> float:
        return characters / self.reading_speed if self.reading_speed else 0.0


@dataclass(frozen=True)
class Subtitle:
    start: float
    end: float
    lines: tuple[str, ...]

    @property
    def characters(self) -> int:
        return sum(map(width, self.lines))


def make_cues(words: Sequence[TimedWord], limits: CueLimits, duration: float = math.inf) -> list[Subtitle]:
    """A cue comes up with its first word, and may stay on into the silence after its last, up to `duration`."""
    atoms = atoms_of(words)
    if not atoms:
        return []
    cues: list[Subtitle] = []
    # When a cue that ends with each atom has to go.
    deadlines = [*(atom.word.start for atom in atoms[1:]), max(duration, atoms[-1].word.end)]
    for first, end in _spans(atoms, deadlines, limits):
        start = max(atoms[first].word.start, cues[-1].end if cues else 0.0)
        lines = wrap(atoms[first:end], limits.line_length)
        # Rounded up, since a file holds milliseconds.
        needed = max(_USUAL_SECONDS, limits.seconds_to_read(sum(map(width, lines))) + 0.001)
        stop = min(max(atoms[end - 1].word.end, start + needed), deadlines[end - 1], start + LONGEST_SECONDS)
        cues.append(Subtitle(round(start, 3), round(max(stop, start + _FRAME_SECONDS), 3), lines))
    return cues


def _spans(atoms: Sequence[Atom], deadlines: Sequence[float], limits: CueLimits) -> Iterator[tuple[int, int]]:
    pauses = [end for end in range(1, len(atoms)) if deadlines[end - 1] - atoms[end - 1].word.end >= LONG_PAUSE]
    for first, end in pairwise([0, *pauses, len(atoms)]):
        passage = atoms[first:end], deadlines[first:end], limits
        # Where time is short however it is cut, a little more of it is not worth bad breaks.
        cuts = _cheapest_cuts(*passage, math.inf) or _cheapest_cuts(*passage, _COST_OF_A_MISSING_SECOND)
        yield from pairwise(first + cut for cut in cuts)


def _cheapest_cuts(atoms: Sequence[Atom], deadlines: Sequence[float], limits: CueLimits, haste: float) -> list[int]:
    """`haste` is the cost of each second of reading time that a cue lacks. Empty if every way costs infinity."""
    costs, starts = [0.0, *[math.inf] * len(atoms)], [0] * (len(atoms) + 1)
    closes = [ends_sentence(atom.word.text) for atom in atoms]
    for first, opening in enumerate(atoms):
        so_far = costs[first]
        for last, (characters, lines) in enumerate(growing(atoms, first, limits.line_length), first):
            atom = atoms[last]
            seconds = atom.word.end - opening.word.start
            if last > first and (lines > limits.lines or seconds > LONGEST_SECONDS):
                break
            fullness = min(1, max(characters / (limits.lines * limits.line_length), seconds / LONGEST_SECONDS))
            pause = min(max(deadlines[last] - atom.word.end, 0), LONG_PAUSE)
            room = min(deadlines[last] - opening.word.start, LONGEST_SECONDS)
            missing = max(_FLASH_SECONDS, limits.seconds_to_read(characters)) - room
            cost = so_far + 1 + fullness**2 + atom.break_cost * (1 - pause) + (haste * missing if missing > 0 else 0)
            if cost < costs[last + 1]:
                costs[last + 1], starts[last + 1] = cost, first
            so_far += _INNER_SENTENCE_COST * closes[last]
    cuts = [len(atoms)]
    while cuts[-1]:
        cuts.append(starts[cuts[-1]])
    return cuts[::-1] if costs[-1] < math.inf else []
