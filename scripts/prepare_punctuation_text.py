"""Draws the bundled punctuator's training and calibration text, one file a language.

Usage: python scripts/prepare_punctuation_text.py DATA OUTPUT [SHARE]
SHARE (0.35) is how much of each language is kept. A longer training wants more.
The sources are listed in hub_cards/punctuator.md. Needs num2words.
"""

import lzma
import math
import random
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import regex
from num2words import num2words

from warraq_core.languages.splitting import never_spaced

# In characters, at the default share.
ENGLISH = {"podcasts": 900_000, "parliament": 1_100_000, "earnings": 1_100_000, "meetings": 200_000}
ARABIC, FEWEST, HELD_OUT = 2_000_000, 170_000, 7_000
# Recognisers spell numbers out, and written text seldom does.
SPELLED_SHARES = {"en": 0.6} | dict.fromkeys(
    ["ar", "de", "es", "fa", "fr", "id", "it", "nl", "pl", "pt", "ru", "tr", "uk", "vi"], 0.25
)
SENTENCE_END = regex.compile(r"(?<=[.!?؟۔।።։។။;])\s+(?=\P{Ll})|(?<=[。！？])(?=\p{L})")
ENDED = regex.compile(r"[.?!]\W?$")
FILLERS = regex.compile(r"(?i),? \b(?:uh|um|er|mm|hmm)\b,?(?= )|\b(?:uh|um|er|mm|hmm)\b,? |\b\w+- ")
STUTTERS = regex.compile(r"(?i)\b([\w']+(?: [\w']+)?)(?:,? \1\b)+")
GLUED = regex.compile(r"[a-z]\.?[A-Z\d]|\d[a-z]{3}")
NUMBER = regex.compile(r"(?<!\S)\$?(\d{1,3}(?:,\d{3})+|\d{1,7})(\.\d\d?)?(%?)(?=[,.?،]?(?!\S))")
VOWELS = regex.compile(r"[\u064b-\u0652\u0670\u0640]")
generator = random.Random(0)


def lines_of(path: Path) -> list[str]:
    return [line for line in lzma.decompress(path.read_bytes()).decode().splitlines() if line.strip()]


def weighted(lines: list[str]) -> list[tuple[str, float]]:
    """Running text counts more than unrelated sentences, which come eight to a line, and long sentences than short."""
    passages = []
    for line in lines:
        sentences = SENTENCE_END.split(line)
        is_loose = len(sentences) == 8
        for passage in sentences if is_loose else [line]:
            length = len(passage) / (1 if is_loose else len(sentences)) * (3 if never_spaced("", passage) else 1)
            weight = max(0.04, min(1, length / 100) ** 2) * (0.4 if is_loose else 1) * (0.1 if length > 280 else 1)
            passages.append((passage, weight * (2 if is_loose and passage.endswith(("?", "؟", "？")) else 1)))
    return passages


def drawn(passages: list[tuple[str, float]], characters: float) -> list[str]:
    kept = []
    for passage, _ in sorted(passages, key=lambda pair: generator.expovariate(pair[1])):
        if characters > 0:
            kept.append(passage)
            characters -= len(passage)
    return kept


def modernity(modern: list[str], everything: list[str]) -> Callable[[str], float]:
    """A weight that grows with how much likelier a passage's words are in `modern`."""
    ours, theirs = (Counter(regex.findall(r"\w+", " ".join(lines))) for lines in (modern, everything))
    scale = theirs.total() / ours.total()

    def weight(passage: str) -> float:
        words = regex.findall(r"\w+", passage)
        odds = sum(math.log((ours[word] * scale + 5) / (theirs[word] + 5)) for word in words) / (len(words) + 5)
        return math.exp(6 * min(odds, 0.1))

    return weight


def arabic(data: Path, lines: list[str], scale: float) -> tuple[list[str], list[str]]:
    """Most of the Arabic is old books. Returns the more modern of it, and the model-written text."""
    folder = data / "arabic-text/train"
    written, encyclopedia = (
        [VOWELS.sub("", line) for path in sorted(folder.glob(pattern)) for line in lines_of(path)]
        for pattern in ("model-written-*", "model-labelled-wikipedia*")
    )
    weight = modernity(3 * written + encyclopedia, lines)
    return drawn([(passage, each * weight(passage)) for passage, each in weighted(lines)], ARABIC * scale), written


def english(data: Path, scale: float) -> list[str]:
    """Leaves out the calls that the pause model is fitted on."""
    timed = [row.split("\t")[1].lower() for row in lines_of(data / "punctuation/timed/train.tsv.xz")]
    heard = {tuple(timed[start : start + 8]) for start in range(len(timed))}
    kept = []
    for name, characters in ENGLISH.items():
        passages = []
        for line in lines_of(data / f"punctuation/train-open/{name}.txt.xz"):
            words = regex.findall(r"[\w']+", line.lower()) if name == "earnings" else []
            if any(tuple(words[start : start + 8]) in heard for start in range(0, len(words), 16)):
                continue
            if ENDED.search(line) and not (name == "parliament" and GLUED.search(line)):
                passages.append((line, 1 if name == "podcasts" else min(1, len(line) / 300) ** 2))
        for line in drawn(passages, characters * scale):
            # A trailing-off is no sentence end unless a capital follows it.
            line = regex.sub(r"(?:\.\.\.|…) (?=[a-z])| ?— ?(?=\w)", ", ", line)
            line = regex.sub(r" (?='(?:s|ll|re|ve|m|d)\b|-)", "", line)
            if generator.random() < 0.8:  # recognisers write fillers and false starts, or leave them out
                line = STUTTERS.sub(r"\1", FILLERS.sub("", line))
                line = regex.sub(r"(?<=^|[.?] )[a-z]", lambda match: match[0].upper(), line)
            kept.append(line)
    return kept


def spelled(line: str, language: str) -> str:
    def spell(match: regex.Match) -> str:
        whole, fraction, percent = match.groups("")
        if language != "en":
            return regex.sub("[,،]", "", num2words(int(whole), lang=language)) if match[0].isdigit() else match[0]
        number = int(whole.replace(",", ""))
        is_year = 1100 < number < 2100 and whole.isdigit() and not fraction
        words = num2words(float(f"{number}{fraction}") if fraction else number, to="year" if is_year else "cardinal")
        words = words.replace(" and ", " ") if generator.random() < 0.5 else words
        return words.replace(",", "").replace("-", " ") + (" percent" if percent else "")

    return NUMBER.sub(spell, line) if generator.random() < SPELLED_SHARES.get(language, 0) else line


def write(output: Path, language: str, lines: list[str], extra: list[str]) -> None:
    lines = list(dict.fromkeys(lines))
    generator.shuffle(lines)
    held, room = [], HELD_OUT * (6 if language in ("ar", "en") else 1)
    while room > 0:
        held.append(lines.pop())
        room -= len(held[-1])
    lines = [spelled(line, language) for line in lines + extra]
    generator.shuffle(lines)
    for part, text in (("train", lines), ("validation", held)):
        (output / part).mkdir(parents=True, exist_ok=True)
        (output / part / f"{language}.txt").write_text("\n".join(text), encoding="utf-8")


def main(data: Path, output: Path, share: float = 0.35) -> None:
    write(output, "en", english(data, share / 0.35), [])
    for path in sorted((data / "punctuation/multilingual/train").glob("*.txt.xz")):
        language, lines = path.name.partition(".")[0], lines_of(path)
        if language == "ar":
            chosen, written = arabic(data, lines, share / 0.35)
            write(output, language, chosen, written)
        else:
            write(output, language, drawn(weighted(lines), max(FEWEST, share * sum(map(len, lines)))), [])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(float, sys.argv[3:]))
