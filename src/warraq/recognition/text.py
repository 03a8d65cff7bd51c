"""Transcripts as a recogniser learns them, in any script, and the alphabet that they use."""

import json
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import regex

BLANK, UNKNOWN, DELIMITER = "[PAD]", "[UNK]", "|"

_ARABIC_MARKS = regex.compile("[\u064b-\u0652\u0670\u06d6-\u06ed]")
_INVISIBLE = regex.compile(r"(?V1)[[\p{Cf}\u0640]--[\u200b\u200c\u200d]]")
_QUOTED = regex.compile(r"‘([^‘]*)’(?!\p{L})")
# Beside letters, marks and tone signs: an apostrophe that touches a letter, and a length sign or joiner between two.
_WORD = regex.compile(
    r"(?:[\p{L}\p{M}\p{N}\u02c2-\u02ff]|(?<=[\p{L}\p{M}])'|'(?=\p{L})|(?<=[\p{L}\p{M}])[:·\u200c\u200d](?=\p{L}))+"
)
_RARE_SHARE = 2e-5


def normalize(text: str, keep_arabic_marks: bool = False) -> str:
    """Lower case and NFC, without punctuation."""
    text = unicodedata.normalize("NFC", text).replace("İ", "i").lower()
    text = regex.sub("[\ufb00-\ufdff\ufe70-\ufefc]+", lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = regex.sub("[’‘`´]", "'", _QUOTED.sub(r" \1 ", _INVISIBLE.sub("", text)))
    text = text if keep_arabic_marks else _ARABIC_MARKS.sub("", text)
    return unicodedata.normalize("NFC", " ".join(_WORD.findall(text)))


def count_letters(texts: Iterable[str]) -> Counter[str]:
    return Counter(letter for text in texts for letter in text if letter != " ")


def rare_letters(counts: Counter[str], min_count: int | None = None) -> set[str]:
    """By default, those met under twice in 100,000 letters, so that a small corpus keeps all of its own."""
    least = _RARE_SHARE * counts.total() if min_count is None else min_count
    return {letter for letter, count in counts.items() if count < least}


def build_tokenizer(letters: Iterable[str]) -> Any:
    from transformers import Wav2Vec2CTCTokenizer

    vocabulary = {token: index for index, token in enumerate((DELIMITER, *sorted(letters), UNKNOWN, BLANK))}
    with tempfile.TemporaryDirectory() as folder:  # the tokenizer reads files only
        path = Path(folder) / "vocab.json"
        path.write_text(json.dumps(vocabulary), encoding="utf-8")
        # Left to its defaults, it would add two tokens that the model has no outputs for.
        specials: Any = {"bos_token": None, "eos_token": None, "unk_token": UNKNOWN, "pad_token": BLANK}
        return Wav2Vec2CTCTokenizer(str(path), word_delimiter_token=DELIMITER, **specials)


def encode(text: str, vocabulary: dict[str, int]) -> list[int]:
    """The ids of a normalised text. Letters that are not in the vocabulary are left out."""
    known = "".join(letter for letter in text if letter == " " or letter in vocabulary)
    return [vocabulary[letter] for letter in DELIMITER.join(known.split())]


def frames_needed(text: str) -> int:
    """CTC spends a frame on each character, and a blank between two that are equal."""
    return len(text) + sum(map(str.__eq__, text, text[1:]))
