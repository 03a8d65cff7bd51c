"""Punctuated text from plain files, or from IWSLT's files of one word and its label a line."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import regex

from warraq.corpora.text import text_files
from warraq_core.documents.text import read_lines
from warraq_core.errors import InputError
from warraq_core.languages.codes import is_language_code, language_code

_MARKS = {"O": "", "COMMA": ",", "PERIOD": ".", "QUESTION": "?"}
_LABELLED = regex.compile(rf"([^\t]*)\t({'|'.join(_MARKS)})\s*")
_HAS_LABEL = regex.compile(rf"(?:^|[\t,;])\"?(?:{'|'.join(_MARKS)})\"?(?:[\t,;]|\s*$)")
_TWO_LETTERS = regex.compile(r"[a-z]{2}(?:$|[-_])")
_SPLIT_CONTRACTION = regex.compile(r"n't|'(?:s|m|re|ve|ll|d)?")


def read_punctuated(sources: Iterable[Path], encoding: str | None = None) -> list[str]:
    texts: list[str] = []
    for path in text_files(sources):
        lines = list(read_lines(path, encoding))
        top = [line for line in lines[:50] if line.strip()]
        is_labelled = 2 * sum(bool(_HAS_LABEL.search(line)) for line in top) > len(top)
        texts += _sentences(path, lines) if is_labelled else filter(None, map(str.strip, lines))
    return texts


def read_by_language(
    sources: Iterable[Path], encoding: str | None = None, language: str | None = None
) -> dict[str | None, list[str]]:
    """Under `language` if it is given, under their names if the files are called ar.txt and so on, or under None."""
    files = text_files(sources)
    stems = [path.name.partition(".")[0] for path in files]
    # Many short words, such as dev and all, are also some language's three letters.
    are_codes = all(map(is_language_code, stems)) and any(_TWO_LETTERS.match(stem) for stem in stems)
    texts: dict[str | None, list[str]] = {}
    for path, stem in zip(files, stems, strict=True):
        code = language or (stem if are_codes else None)
        if lines := read_punctuated([path], encoding):
            texts.setdefault(code and language_code(code), []).extend(lines)
    return texts


def _sentences(path: Path, lines: list[str]) -> Iterator[str]:
    words: list[list[str]] = []
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        if not (match := _LABELLED.fullmatch(line)):
            raise InputError(f"{path}, line {number}: expected a word, a tab and one of {', '.join(_MARKS)}")
        word, mark = match[1].strip(), _MARKS[match[2]]
        is_word = any(map(str.isalnum, word))
        if words and (_SPLIT_CONTRACTION.fullmatch(word) or not is_word):
            words[-1] = [words[-1][0] + word * is_word, mark or words[-1][1] * (not is_word)]
        elif is_word:
            # The label is the truth: signs left on a token must not read as marks.
            words.append([regex.sub(r"^\W+|\W+$", "", word), mark])
    sentence = []
    for word, mark in words:
        sentence.append(word + mark)
        if mark in (".", "?"):
            yield " ".join(sentence)
            sentence = []
    if sentence:
        yield " ".join(sentence)
