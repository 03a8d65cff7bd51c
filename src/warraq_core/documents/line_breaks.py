"""Where a subtitle's text may be broken, and how well it reads there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import regex

from warraq_core.documents.units import timed_words
from warraq_core.documents.words import TimedWord, ends_clause, ends_sentence, joined, space_between, width
from warraq_core.languages.splitting import is_unspaced

_NEVER_FIRST = regex.compile(r"[\p{Pe}\p{Pf}\p{Terminal_Punctuation}\p{lb=NS}\p{lb=CJ}…%](?![\p{Latin}\p{Cyrillic}])")
_NEVER_LAST = regex.compile(r"[\p{Ps}\p{Pi}¿¡]+")
_SPACES_PHRASES = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
# Hiragana mostly ends Japanese words, and a run of katakana is mostly one word.
_JAPANESE_JOINT = regex.compile(r"\p{Hiragana}\P{Hiragana}")
_JAPANESE_WORD = regex.compile(r".\p{Hiragana}|[\p{Katakana}ー]\p{Katakana}")
_AT_CLAUSE, _BETWEEN_WORDS, _MAYBE_IN_WORD, _IN_WORD = 0.1, 0.8, 1.0, 1.6
_STRANDING = 0.5


@dataclass(frozen=True)
class Atom:
    """A word with the marks that must stay on its line."""

    word: TimedWord
    width: int
    space: int
    """The width of what parts it from the one before."""
    break_cost: float
    """Of a break after it."""


def atoms_of(words: Sequence[TimedWord]) -> list[Atom]:
    glued: list[TimedWord] = []
    for word in chain.from_iterable(map(_units, words)):
        if glued and (_NEVER_FIRST.match(word.text) or _NEVER_LAST.fullmatch(glued[-1].text)):
            # A mark by itself is not spoken, so its time says nothing.
            is_spoken = any(map(str.isalnum, word.text))
            glued[-1] = replace(glued[-1], text=joined([glued[-1], word]), end=(word if is_spoken else glued[-1]).end)
        else:
            glued.append(word)
    spaces = [0, *map(len, map(space_between, glued, glued[1:]))]
    costs = [*map(_break_cost, glued, glued[1:]), 0.0]
    return [Atom(word, width(word.text), spaces[place], costs[place]) for place, word in enumerate(glued)]


def _units(word: TimedWord) -> list[TimedWord]:
    """A chunk from elsewhere may hold a whole phrase."""
    if word.text.split() == [word.text] and not is_unspaced(word.text):
        return [word]
    return [unit if place else replace(unit, spaced=word.spaced) for place, unit in enumerate(timed_words([word]))]


def _break_cost(before: TimedWord, after: TimedWord) -> float:
    if ends_sentence(before.text):
        return 0.0
    if ends_clause(before.text):
        return _AT_CLAUSE
    joint = before.text[-1] + after.text[0]
    if space_between(before, after):
        cost = _AT_CLAUSE if len(_SPACES_PHRASES.findall(joint)) == 2 else _BETWEEN_WORDS
    elif _JAPANESE_WORD.match(joint) or _SPACES_PHRASES.match(joint):
        cost = _IN_WORD
    else:
        cost = _BETWEEN_WORDS if _JAPANESE_JOINT.match(joint) else _MAYBE_IN_WORD
    return cost + _STRANDING * ends_clause(after.text)


def growing(atoms: Sequence[Atom], first: int, line_length: int) -> Iterator[tuple[int, int]]:
    """As each atom from `first` on is added: the width of them all, and the fewest lines that hold them."""
    total = used = atoms[first].width
    lines = 1
    yield total, lines
    for place in range(first + 1, len(atoms)):
        added = atoms[place].space + atoms[place].width
        fits = used + added <= line_length
        total, used, lines = total + added, used + added if fits else atoms[place].width, lines + (not fits)
        yield total, lines


def wrap(atoms: Sequence[Atom], line_length: int) -> tuple[str, ...]:
    """On the fewest lines, of like length, broken where it reads best."""
    # For the text from each atom on: the number of lines, their cost, and where each ends.
    best: dict[int, tuple[int, float, tuple[int, ...]]] = {len(atoms): (0, 0.0, ())}
    for first in reversed(range(len(atoms))):
        choices = []
        for end, (used, lines) in enumerate(growing(atoms, first, line_length), first + 1):
            if lines > 1:
                break
            count, cost, ends = best[end]
            choices.append((count + 1, cost + 3 * (used / line_length) ** 2 + atoms[end - 1].break_cost, (end, *ends)))
        best[first] = min(choices)
    ends = best[0][2]
    return tuple(joined([atom.word for atom in atoms[first:end]]) for first, end in zip((0, *ends), ends, strict=False))
