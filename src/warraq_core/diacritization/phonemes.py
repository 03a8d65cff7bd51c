"""The phonemes of vowelled Modern Standard Arabic, in the International Phonetic Alphabet."""

# Lists of phonemes and letters are easier to line up as strings.
# ruff: noqa: SIM905

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

from warraq_core.diacritization.pronunciation import DAGGER_ALIF, WASL, as_spoken
from warraq_core.diacritization.script import DAMMA, DAMMATAN, FATHA, FATHATAN, KASRA, KASRATAN, SHADDA, SUKUN
from warraq_core.documents.document import splice

_CONSONANTS = dict(
    zip(
        "ءأإؤئبتةثجحخدذرزسشصضطظعغفقكلمنهويپچژڤڥگڨڵ",
        "ʔ ʔ ʔ ʔ ʔ b t t θ dʒ ħ x d ð r z s ʃ sˤ dˤ tˤ ðˤ ʕ ɣ f q k l m n h w j p tʃ ʒ v v ɡ ɡ ɫ".split(),
        strict=True,
    )
)
_VOWELS = {FATHA: "a", DAMMA: "u", KASRA: "i", FATHATAN: "a", DAMMATAN: "u", KASRATAN: "i"}
_TANWIN = re.compile(f"[{FATHATAN}{DAMMATAN}{KASRATAN}]")
_ASSIMILATED = {("n", "b"): "m", ("d", "t"): "t"}
_LONG = {"و": "u", "ي": "i"}
_LETTER = re.compile(f"([^\u064b-\u0652{DAGGER_ALIF}])([\u064b-\u0652{DAGGER_ALIF}]*)")
WORD = re.compile("[ء-غف-يٱپچژڤڥگڨیک][ء-\u065fٰٱپچژڤڥگڨیکۡ-ۭۖ-۠\u08f0-\u08f2\u200c\u200d]*")
_PAUSE = re.compile(r"[,،;؛:.!?؟۔…\r\n—–]")
_PUNCTUATION = {"،": ",", "؛": ";", "؟": "?", "۔": "."}


@dataclass
class _Word:
    sounds: list[str]
    """One phoneme each. A doubled consonant is two."""
    pausal: list[str]
    wasl: str
    """The vowel that it starts with after a pause, and loses after another word."""
    stops: bool
    """Whether it is written as it is said before a pause, which the next word then follows."""


def transcribe(text: str, pauses: Collection[int] = ()) -> Iterator[tuple[int, int, str]]:
    """The start, end and phonemes of each word and punctuation mark. `pauses` are word ends before a silence."""
    matches = list(WORD.finditer(text))
    words = [_word(as_spoken(match[0])) for match in matches]
    gaps = WORD.split(text + "\n")[1:]
    last: list[str] = []
    for number, (match, word, gap) in enumerate(zip(matches, words, gaps, strict=True)):
        foreign = re.search(r"\w", gap)
        is_pause = (
            match.end() in pauses or word.stops or bool(_PAUSE.search(gap[: foreign.start()] if foreign else gap))
        )
        sounds = word.pausal if is_pause else word.sounds
        if word.wasl and not last:
            sounds = ["ʔ", word.wasl, *sounds]
        if last and last[-1].rstrip("ː") == "i":
            sounds = ["l" if sound == "ɫ" and "ɫ" in sounds[:2] else sound for sound in sounds]
        runs_on = not is_pause and not foreign
        if runs_on and words[number + 1].wasl and sounds:
            sounds = _before_wasl(sounds, words[number + 1])
        elif runs_on:
            sounds = _assimilated([*sounds, *words[number + 1].sounds[:1]])[: len(sounds)]
        sounds = _assimilated(sounds)
        last = sounds if runs_on else []
        yield *match.span(), "".join(sounds).replace("dʒdʒ", "ddʒ")
    for mark in re.finditer("[،؛؟۔]", text):
        yield *mark.span(), _PUNCTUATION[mark[0]]


def to_ipa(text: str) -> str:
    """For plain text that is already vowelled."""
    return splice(text, transcribe(text))


def _assimilated(sounds: list[str]) -> list[str]:
    return [_ASSIMILATED.get(pair, pair[0]) for pair in pairwise([*sounds, ""])]


def _before_wasl(sounds: list[str], following: _Word) -> list[str]:
    """No syllable holds a long vowel and a consonant, or ends in two consonants."""
    said = "".join(sounds)
    if sounds[-1][0] in "aiu":
        return [*sounds[:-1], sounds[-1][0]]
    if said in ("min", "wamin", "famin") and following.wasl == "a":
        return [*sounds, "a"]
    return [*sounds, "u" if re.search("(?:[hkt]um|him|.{3}aw)$|^muð$", said) and said != "him" else "i"]


def _word(spoken: str) -> _Word:
    letters = _LETTER.findall(spoken)
    wasl = ""
    if letters[0][0] == WASL:
        wasl, letters = _vowel(letters[0][1]), letters[1:]
    sounds: list[str] = []
    ending = 0
    for place, (letter, marks) in enumerate(letters):
        following, its_marks = letters[place + 1] if place + 1 < len(letters) else ("", "")
        vowel, is_bare = _vowel(marks), not marks.replace(SUKUN, "")
        if letter == "آ":
            sounds += ["ʔ", "aː"]
        elif letter in "اى":
            _lengthen(sounds, "a")
        elif letter in _LONG and is_bare and sounds and sounds[-1] == _LONG[letter] and following != "ا":
            sounds[-1] += "ː"
        elif letter != WASL:
            ending = len(sounds)
            sounds += [_CONSONANTS[letter]] * (1 + (SHADDA in marks))
            if DAGGER_ALIF in marks:
                vowel = "aː"
            elif not vowel and SUKUN not in marks and following in _LONG and not its_marks:
                vowel = _LONG[following]
            sounds += [*filter(None, [vowel]), *["n"] * bool(_TANWIN.search(marks))]
    letter, marks = letters[-1]
    is_feminine = letter == "ة"
    pausal = _pausal(sounds, marks, is_feminine, ending) if len(letters) > 1 else sounds
    if is_feminine and not _vowel(marks):
        sounds = pausal
    if FATHATAN in marks and not is_feminine:
        pausal = [*sounds[:-2], "aː"]
    if spoken in ("أَنَا", "وَأَنَا", "فَأَنَا"):
        sounds = [*sounds[:-1], "a"]
    return _Word(sounds, pausal, wasl, stops=is_feminine and SUKUN in marks)


def _vowel(marks: str) -> str:
    return next((_VOWELS[mark] for mark in marks if mark in _VOWELS), "")


def _lengthen(sounds: list[str], vowel: str) -> None:
    if sounds and sounds[-1] == vowel:
        sounds[-1] += "ː"
    elif not sounds or sounds[-1][0] not in "aiu":
        sounds.append(vowel + "ː")


def _pausal(sounds: list[str], marks: str, is_feminine: bool, ending: int) -> list[str]:
    """`marks` are the last letter's, whose sounds start at `ending`."""
    if is_feminine:
        stem = sounds[:ending]
        return [*stem, "h"] if stem[-1:] == ["aː"] else stem if stem[-1:] == ["a"] else [*stem, "a"]
    if not _vowel(marks) or DAGGER_ALIF in marks:
        return sounds
    stem = sounds[: -2 if _TANWIN.search(marks) else -1]
    return [*stem[:-2], stem[-2] + "ː"] if stem[-2:] in (["u", "w"], ["i", "j"]) else stem
