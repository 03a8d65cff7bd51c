"""Makes the editor's page: one file, which holds the text as data and loads nothing."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

from warraq_core.diacritization.draft import Draft
from warraq_core.documents import kinds

READINGS = 5
DOUBTFUL_BELOW = 0.7

Piece = str | tuple[int, str]
"""Text that stays, or a word's number and how it is written at this place, perhaps with tags between its letters."""

# Code points that Unicode keeps for a program's own use.
_OPEN, _NUMBER, _CLOSE = "\ufdd0\ufdd1\ufdd2"
_BRACKETED = re.compile(f"{_OPEN}(\\d+){_NUMBER}(.*?){_CLOSE}", re.DOTALL)
_UNSAFE_IN_SCRIPT = re.compile("[<\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_OTHER_CHARSET = re.compile(r"""(?i)charset\s*=\s*["']?(?!utf-?8)\w""")


def editing_page(draft: Draft, characters: Sequence[str], result: dict[str, Any], save_as: str | None) -> str:
    """`characters` are the draft's, with their marks, and the spans of the result's words are in the draft."""
    words, text = result["words"], result["text"]
    pieces = _file_pieces(draft, characters, words, text) if isinstance(text, str) else None
    name = save_as or f"vowelled{kinds.fitting_suffixes(kinds.kind_of(text), '')[0] if pieces else '.txt'}"
    if pieces is None:
        pieces, name = _prose_pieces(characters, words), re.sub(r"\.\w+$", "", name) + ".txt"
    # Without it, Excel and a page that names another encoding would misread the saved UTF-8.
    is_page = kinds.promised_by(f".{name.rpartition('.')[2]}") == "html"
    needs_mark = name.lower().endswith((".csv", ".tsv")) or (is_page and _OTHER_CHARSET.search(text))
    data = {
        "pieces": pieces,
        "words": [
            {"readings": [[each["text"], each["confidence"]] for each in word["readings"]]}
            | ({"heard": True} if word.get("changed_by_audio") else {})
            for word in words
        ],
        "doubtfulBelow": DOUBTFUL_BELOW,
        "name": name,
        "byteOrderMark": bool(needs_mark) and not text.startswith("\ufeff"),
        "usedAudio": result.get("used_audio"),
    }
    return _filled(json.dumps(data, ensure_ascii=False, separators=(",", ":")))


def _filled(data: str) -> str:
    page, style, script = (
        files(__package__).joinpath(f"page.{each}").read_text("utf-8") for each in ("html", "css", "js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    data = _UNSAFE_IN_SCRIPT.sub(lambda match: f"\\u{ord(match[0]):04x}", data)
    return Template(page).substitute(style=style, script=script, digest=digest, data=data)


def _prose_pieces(characters: Sequence[str], words: Sequence[dict[str, Any]]) -> list[Piece]:
    pieces: list[Piece] = []
    position = 0
    for number, word in enumerate(words):
        start, end = word["span"]
        if start >= position:
            pieces += ["".join(characters[position:start]), (number, word["text"])]
            position = end
    return [*pieces, "".join(characters[position:])]


def _file_pieces(
    draft: Draft, characters: Sequence[str], words: Sequence[dict[str, Any]], text: str
) -> list[Piece] | None:
    """The file is written once more with each word bracketed, which finds it also where the file repeats it.

    None if the file escapes its letters, as JSON may.
    """
    bracketed, position = list(characters), 0
    for number, word in enumerate(words):
        start, end = word["span"]
        if start >= position:
            bracketed[start] = f"{_OPEN}{number}{_NUMBER}{bracketed[start]}"
            bracketed[end - 1] += _CLOSE
            position = end
    parts = _BRACKETED.split(str(draft.write(bracketed)))
    if _OPEN in text or "".join(part for place, part in enumerate(parts) if place % 3 != 1) != text:
        return None
    pieces: list[Piece] = [parts[0]]
    for number, written, after in zip(map(int, parts[1::3]), parts[2::3], parts[3::3], strict=True):
        letters = iter(written)
        if not all(letter in letters for letter in words[number]["text"]):
            return None
        pieces += [(number, written), after]
    return pieces
