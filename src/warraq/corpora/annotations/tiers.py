"""Which of a file's tiers hold what was said."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import combinations
from statistics import median
from typing import Literal, NamedTuple

from warraq.corpora.rows import some_of
from warraq_core.errors import InputError

Role = Literal["other", "labels", "words", "transcript"]
# The first that matches a word of the tier's name decides. Toolbox's short markers count only at the start.
_ROLES: dict[Role, str] = {
    "other": r"phone?s?|phonemes?|syll(?:able)?s?|morph\w*|gloss\w*|gls|transl\w*|tradu\w*|pos|notes?|comments?"
    r"|gest(?:ure)?s?|gaze|metadata|tones|pitch|noises?|events?|^(?:ft[a-z]?|mb|ge|gl|ps|nt)(?= @|$)",
    "labels": r"refs?|references?|segnum|^(?:(?:text|utterance|sentence) )?ids?$",
    "words": r"words?|mots?|ort",
    "transcript": r"transcri\w*|te?xt|tx|trs|utterances?|utt|sentences?|phrases?|orth\w*|speech",
}
_LONGEST_PHONE = 0.16


class Utterance(NamedTuple):
    start: float
    end: float
    text: str
    speaker: str


@dataclass(frozen=True, eq=False)
class Tier:
    name: str
    utterances: list[Utterance]
    """Those that have text, in order of time."""
    parent: str | None = None
    kind: str = ""
    participant: str = ""
    untimed: int = 0
    """How many more have text but no times."""

    @cached_property
    def role(self) -> Role | None:
        named = _role_by_name(self.name)
        texts = [each.text for each in self.utterances]
        if named == "other" or (named != "words" and self._are_phones()):
            return "other"
        if not texts or (named != "transcript" and _are_numbered(texts)):
            return "labels"
        return named or _role_by_name(self.kind)

    @cached_property
    def seconds(self) -> float:
        return sum(each.end - each.start for each in self.utterances)

    @cached_property
    def words(self) -> set[str]:
        return {word for each in self.utterances for word in re.findall(r"\w+", each.text.casefold())}

    def _are_phones(self) -> bool:
        are_short = len(self.utterances) > 2 and all(len(each.text) <= 4 for each in self.utterances)
        return are_short and median(each.end - each.start for each in self.utterances) < _LONGEST_PHONE


def choose_tiers(tiers: Sequence[Tier], wanted: str | None, where: object) -> list[Tier]:
    """Those that the user names, or else one for each speaker."""
    if wanted is not None:
        return _named(tiers, wanted, where)
    filled = [tier for tier in tiers if tier.utterances or tier.untimed]
    request = f"choose among {some_of([repr(tier.name) for tier in filled], 12)} with --tier"
    names = {tier.name for tier in tiers}
    speech = [found for tier in tiers if tier.parent not in names for found in _speech_under(tier, tiers)]
    if not speech and len(filled) == 1 and all(each.text.isdigit() for each in filled[0].utterances):
        speech = [tier for tier in filled if _role_by_name(tier.name) not in ("other", "labels")]  # spoken numbers
    if filled and not speech:
        raise InputError(f"{where}: no tier seems to hold words or sentences; {request}")
    if None in speech:
        raise InputError(f"{where}: it is not clear which tier is the transcript; {request}")
    candidates = [tier for tier in speech if tier is not None]
    rivals = [pair for pair in combinations(candidates, 2) if _cover_the_same(*pair)]
    beaten = {tier for pair in rivals for tier, other in (pair, pair[::-1]) if _gives_way(tier, other)}
    for first, second in rivals:
        if beaten.isdisjoint((first, second)) or beaten.issuperset(candidates):
            raise InputError(f"{where}: {first.name!r} and {second.name!r} cover the same speech; {request}")
    return [tier for tier in candidates if tier not in beaten]


def _named(tiers: Sequence[Tier], wanted: str, where: object) -> list[Tier]:
    patterns = [pattern.strip() for pattern in wanted.split(",")]
    found = [tier for tier in tiers if tier.name == wanted]
    found = found or [tier for tier in tiers if any(fnmatchcase(tier.name, pattern) for pattern in patterns)]
    if not found:
        raise InputError(f"{where} has no tier {wanted!r}; it has {', '.join(tier.name for tier in tiers)}")
    return found


def _speech_under(tier: Tier, tiers: Sequence[Tier]) -> Iterator[Tier | None]:
    """The tier, or the transcript that hangs from it. None stands for speech that may be in any of its children."""
    if tier.role not in ("other", "labels"):
        yield tier
        return
    children = [each for each in tiers if each.parent == tier.name and each.role != "labels"]
    if named := [child for child in children if child.role == "transcript"]:
        yield from named
    elif tier.role == "labels" and any(child.role != "other" for child in children):
        yield None


def _role_by_name(name: str) -> Role | None:
    words = " ".join(re.findall(r"[^\W\d_]+|@", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))
    return next((role for role, pattern in _ROLES.items() if re.search(rf"\b(?:{pattern})\b", words)), None)


def _are_numbered(texts: Sequence[str]) -> bool:
    """Such as `story_001` and `story_002`."""
    if all(re.fullmatch(r"\d+|\S*(?:\d\d|[_.-]\d)", text) for text in texts):
        return True
    stems = {re.sub(r"\d+[a-z]?", "0", text) for text in texts}
    return len(set(texts)) > 1 and len(stems) == 1 and bool(re.fullmatch(r"\S*[^\W\d]\S* ?0", min(stems)))


def _cover_the_same(first: Tier, second: Tier) -> bool:
    shared, others, index = 0.0, second.utterances, 0
    for each in first.utterances:
        while index < len(others) and others[index].end <= each.start:
            index += 1
        for position in range(index, len(others)):
            if others[position].start >= each.end:
                break
            shared += max(0, min(each.end, others[position].end) - max(each.start, others[position].start))
    shorter, longer = sorted((first.seconds, second.seconds))
    are_two_people = first.participant and second.participant and first.participant != second.participant
    return shared > (0.9 * longer if are_two_people else 0.5 * shorter)


def _gives_way(tier: Tier, other: Tier) -> bool:
    """Whether, of two tiers over the same speech, `other` is plainly the transcript."""

    def spells_out(fine: Tier, coarse: Tier) -> bool:
        are_single_words = all(" " not in each.text for each in fine.utterances) or fine.role == "words"
        is_finer = len(fine.utterances) > len(coarse.utterances) or (fine.role == "words" and coarse.role != "words")
        return are_single_words and is_finer and 2 * len(fine.words & coarse.words) >= len(coarse.words) > 0

    if spells_out(tier, other) or spells_out(other, tier):
        return spells_out(tier, other)
    if tier.role is None and other.role == "words":
        # Sentences over a tier of words may be the transcript in another spelling, or a translation.
        return all(" " not in each.text for each in tier.utterances)
    return other.role == "transcript" and tier.role != "transcript"
