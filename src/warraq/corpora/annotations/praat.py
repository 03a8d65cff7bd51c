"""Praat's TextGrid files, in their long, short and chronological forms."""

import re
from collections import deque
from pathlib import Path

from warraq.corpora.annotations.tiers import Tier, Utterance
from warraq_core.documents.text import read_text
from warraq_core.errors import InputError

# Praat reads only the strings and the free-standing numbers; all else is comment. praatio's reader differs from it
# on exponents and encodings, and prints to standard output.
_TOKEN = re.compile(r'"((?:[^"]|"")*+)"|!.*|\[[^\]\n]*\]|(?<![^\s=])([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?!\S)')
_PAUSES = ("<p:>", "<sil>", "<eps>", "{sl}", "sp")
Interval = tuple[float, float, str]


class _Tokens:
    def __init__(self, text: str) -> None:
        found = (match.groups() for match in _TOKEN.finditer(text) if match.lastindex)
        self.rest = deque(float(number) if number else string.replace('""', '"') for string, number in found)

    def at_number(self) -> bool:
        return bool(self.rest) and isinstance(self.rest[0], float)

    def number(self) -> float:
        if not self.at_number():
            raise ValueError
        return float(self.rest.popleft())

    def string(self) -> str:
        if not self.rest or self.at_number():
            raise ValueError
        return str(self.rest.popleft())

    def entry(self, kind: str) -> Interval:
        start = self.number()
        return start, self.number() if kind == "IntervalTier" else start, self.string()


def read_textgrid(path: Path, encoding: str | None = None) -> list[Tier]:
    with path.open("rb") as file:
        if file.read(12) == b"ooBinaryFile":
            raise InputError(f"{path} is a binary TextGrid; in Praat, choose Save as text file")
    tokens = _Tokens(read_text(path, encoding))
    try:
        tiers = _chronological(tokens) if "chronological" in tokens.string() else _tier_by_tier(tokens)
    except (ValueError, IndexError) as error:
        raise InputError(f"{path} is not a whole TextGrid") from error
    return [Tier(name, _utterances(name, entries)) for kind, name, entries in tiers if kind == "IntervalTier"]


def _tier_by_tier(tokens: _Tokens) -> list[tuple[str, str, list[Interval]]]:
    if tokens.string() != "TextGrid":
        raise ValueError
    tokens.number(), tokens.number()
    count, tiers = tokens.number() if tokens.rest else 0, []
    while tokens.rest:
        kind, name, _, _, size = tokens.string(), tokens.string(), tokens.number(), tokens.number(), tokens.number()
        entries = []
        while tokens.at_number():  # a file that was edited by hand may hold more than it says
            entries.append(tokens.entry(kind))
        if len(entries) < size and not tokens.rest:
            raise ValueError
        tiers.append((kind, name, entries))
    if len(tiers) < count:
        raise ValueError
    return tiers


def _chronological(tokens: _Tokens) -> list[tuple[str, str, list[Interval]]]:
    tokens.number(), tokens.number()
    tiers: list[tuple[str, str, list[Interval]]] = []
    for _ in range(int(tokens.number())):
        tiers.append((tokens.string(), tokens.string(), []))
        tokens.number(), tokens.number()
    while tokens.rest:
        kind, _, entries = tiers[int(tokens.number()) - 1]
        entries.append(tokens.entry(kind))
    return tiers


def _utterances(name: str, entries: list[Interval]) -> list[Utterance]:
    found = (Utterance(max(0.0, start), end, " ".join(text.split()), name) for start, end, text in entries)
    return sorted(each for each in found if each.text and each.text.lower() not in _PAUSES)
