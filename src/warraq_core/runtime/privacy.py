"""What a public model may keep of its training text: only what many transcripts share."""

from collections import Counter
from collections.abc import Iterable

LEAST_HOLDERS = 5


def widely_held(transcripts: Iterable[Iterable[str]]) -> set[str]:
    """The words that many transcripts hold. Repeats within one, and copies of one, count once."""
    holders = Counter(word for words in set(map(frozenset, transcripts)) for word in words)
    return {word for word, count in holders.items() if count >= LEAST_HOLDERS}
