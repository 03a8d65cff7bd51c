"""Addresses, paths and names from code, which stand in prose but must keep their spelling."""

import re
from collections.abc import Iterator
from functools import cache

_HINT = re.compile(r"[@_#\\/]|\.[A-Za-z]")
_REST_OF_TOKEN = re.compile(r"\S{0,2000}")
_LONGEST = 2000


@cache
def _address() -> re.Pattern[str]:
    # Scripts without spaces end an address, or it would swallow the sentence around it.
    stops = r"\s<>\"«»“”،؛\u0e00-\u0eff\u3000-\u9fff\uff00-\uffef"
    letter = r"[\u064b-\u0652]|[^\W\u0e00-\u0eff\u3000-\u9fff]"
    name = rf"(?:{letter}|[-+%~])"
    return re.compile(
        rf"(?:[A-Za-z][A-Za-z+]{{1,15}}://|www\.|mailto:|\b[A-Za-z]:[\\/]|\\\\)[^{stops}]+"
        rf"|(?<![^\s(\[\"'«“])(?:(?:~|\.\.?)/|/(?={name}+/)|[#@](?=[^\W\d]))(?:{name}|[./])+"
        rf"|(?<!{letter})(?:{name}|[./\\]){{1,200}}"
        rf"(?:@{name}+\.|\.(?=[A-Za-z][A-Za-z\d]{{1,4}}(?![A-Za-z]))|(?<=[^\W_])[_\\](?=[^\W_]))"
        rf"(?:{name}|[./\\@]|[?#&=](?=\w))+"
    )


def address_spans(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while hint := _HINT.search(text, position):
        before = text[max(position, hint.start() - _LONGEST) : hint.start() + 1]
        start = hint.start() + 1 - len(before.rsplit(maxsplit=1)[-1])
        position = rest.end() if (rest := _REST_OF_TOKEN.match(text, hint.start())) else hint.end()
        for match in _address().finditer(text, start, position):
            yield match.start(), match.start() + len(match[0].rstrip(".,;:!?؟)]'/"))
