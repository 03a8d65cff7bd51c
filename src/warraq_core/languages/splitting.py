"""Scripts that put no spaces between words. There a mark may follow any character, so each counts as a word."""

import regex

_IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
# Unicode files four Burmese particles under punctuation.
LETTERS = r"\p{L}\p{N}\u104c-\u104f"
_UNSPACED = rf"[[{_IDEOGRAPHIC}\p{{Khmer}}\p{{Myanmar}}\p{{Thai}}\p{{Lao}}]&&[\p{{L}}\p{{Nl}}\u104c-\u104f]]"
_SPACED = rf"[[{LETTERS}]--{_UNSPACED}]"
_CLUSTER = rf"{_UNSPACED}(?:[\u17d2\u1039]{_UNSPACED}|\p{{M}})*"
_EMBEDDED = rf"{_SPACED}(?:{_SPACED}|\p{{M}}|[!-~’]+(?={_SPACED}))*"
_PIECE = regex.compile(rf"[^{LETTERS}]*+(?:{_CLUSTER}|{_EMBEDDED})[^{LETTERS}\p{{Ps}}\p{{Pi}}]*|.+", regex.V1 | regex.S)
_HAS_UNSPACED = regex.compile(_UNSPACED, regex.V1)
# Small kana, marks of length and repetition, vowels written after their consonant, and consonants that end a syllable.
_LEANS_BACK = regex.compile(
    r"[\p{lb=CJ}\p{lb=NS}ะาำๅๆฯະາຳຽໆៗ]|.[\u0e34-\u0e38\u1037]?[\u0e4c\u0ecc\u103a\u17cb]|.\u1039"
)
_LEANS_FORWARD = regex.compile(r"(?:[เแโใไເແໂໃໄ]|[\u0e31\u0e47\u0eb1\u0ebb]\p{M}*)$")
_IS_IDEOGRAPH = regex.compile(f"[{_IDEOGRAPHIC}]")


def is_unspaced(text: str) -> bool:
    return not text.isascii() and bool(_HAS_UNSPACED.search(text))


def pieces(token: str) -> list[str]:
    """A run of text without spaces, cut wherever a mark could go. The pieces add up to it."""
    return _PIECE.findall(token) if is_unspaced(token) else [token]


def units(token: str) -> list[str]:
    """As `pieces`, but never cut where a line could not break: inside a syllable, as far as its spelling tells."""
    found: list[str] = []
    for piece in pieces(token):
        if found and (_LEANS_BACK.match(piece) or _LEANS_FORWARD.search(found[-1])):
            found[-1] += piece
        else:
            found.append(piece)
    return found


def never_spaced(before: str, after: str) -> bool:
    """Whether Chinese or Japanese would write two words with nothing between, though a recogniser may not."""
    return any(not letter.isascii() and _IS_IDEOGRAPH.match(letter) for letter in (before[-1:], after[:1]))
