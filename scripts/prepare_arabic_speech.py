"""Makes the corpora that teach the acoustic head to hear more than recitation.

Usage: python scripts/prepare_arabic_speech.py TEXT EXTRA OUTPUT
TEXT is the output of prepare_arabic_text.py. Needs espeak-ng. The sources are listed in hub_cards/diacritizer.md.
"""

import csv
import random
import re
import subprocess
import sys
import wave
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from prepare_arabic_text import in_convention

from warraq_core.audio.decoding import SAMPLE_RATE, load_audio
from warraq_core.diacritization import script
from warraq_core.diacritization.reading import read

# espeak-ng's own Arabic rules drop many written vowels, so it is given phonemes.
CONSONANTS = dict(
    zip(
        "ءأؤإئبةتثجحخدذرزسشصضطظعغفقكلمنهوي",
        "? ? ? ? ? b t t T dZ H X d D R z s S s[ dH t[ D A Q f q k l m n h w j".split(),  # noqa: SIM905
        strict=True,
    )
)
VOWELS = dict(zip(script.VOWELS, ("a", "u", "i", "a|n", "u|n", "i|n"), strict=True))
VOICES = [*(f"m{number}" for number in range(1, 8)), *(f"f{number}" for number in range(1, 6))]
VOICES += ["klatt", "klatt2", "klatt3", "Andy", "Annie", "linda", "steph", "paul", "belinda", "david", "anika", "max"]
SYNTHETIC_CLIPS = 2200
COMMAND_CLIPS = 700
BLESSINGS = {"صلى الله عليه وسلم": "صَلَّى اللَّهُ عَلَيْهِ وَسَلَّمَ", "صلى الله عليه و سلم": "صَلَّى اللَّهُ عَلَيْهِ وَسَلَّمَ"}
BLESSINGS |= {"رضي الله عنه ": "رَضِيَ اللَّهُ عَنْهُ "}


def phonemes(words: list[str]) -> str:
    spoken = []
    for number, word in enumerate(words):
        sounds: list[str] = []
        for letter, marks in re.findall("(.)([\u064b-\u0652]*)", word):
            previous = sounds[-1] if sounds else ""
            if letter == "آ":
                sounds += ["?", "a:"]
            elif letter == "ا" and not sounds:
                sounds += ["?", "a" if word[1:2] == "ل" else "i"] if number == 0 else []
            elif not marks and (letter in "اى" or letter + previous in ("وu", "يi")):
                joins = letter == "ا" and len(sounds) == 2 and re.match("..ا(ل[^\u064e]|.[\u0651\u0652])", word)
                if previous == {"و": "u", "ي": "i"}.get(letter, "a") and not joins:
                    sounds[-1] += ":"
            elif marks and marks != script.SUKUN * (letter == "ة") and letter in CONSONANTS:
                sounds += [CONSONANTS[letter]] * (1 + (script.SHADDA in marks))
                sounds += [VOWELS[marks[-1]]] if marks[-1] in VOWELS else []
        vowels = [index for index, sound in enumerate(sounds) if sound[0] in "aui"]
        if vowels:
            long = [index for index in vowels[:-1] if ":" in sounds[index]]
            stressed = long[-1] if long else vowels[max(0, len(vowels) - 3)]
            sounds[stressed] = "'" + sounds[stressed]
        spoken.append("|".join(sounds))
    return f"[[{' '.join(spoken)}]]"


def synthesize(text: str, path: Path, voice: str = "m3", speed: int = 150, pitch: int = 50) -> None:
    command = ["espeak-ng", "-v", f"ar+{voice}", "-s", str(speed), "-p", str(pitch), "-w", str(path)]
    reading = read(text)
    subprocess.run([*command, phonemes(reading.spell(reading.marks))], check=True)


def synthetic_rows(text: Path, output: Path, generator: random.Random) -> Iterator[tuple[str, str, str]]:
    """Some endings are swapped at random, so that the head cannot learn to guess them from the word."""
    sources = ("hindawi-children", "modern-speech-corpus", "tashkeela-msa-aljazeera", "classical-0")
    clauses = [
        re.split("[\n،.؟!:؛]", (text / f"{name}.txt").read_text(encoding="utf-8")[:3_000_000]) for name in sources
    ]
    number = 0
    while number < SYNTHETIC_CLIPS:
        reading = read(generator.choice(generator.choice(clauses)))
        words = script.word_numbers(reading.ids)
        if not len(words) or not 3 <= words[-1] <= 7 or (reading.marks > 0).sum() < 0.6 * len(words):
            continue
        marks = reading.marks.copy()
        for place in np.flatnonzero(script.last_letters(reading.ids) & np.isin(marks, (1, 2, 3, 5, 6))):
            if generator.random() < 0.3:
                marks[place] = generator.choice((1, 2, 3, 5, 6, script.SUKUN_ID))
        if generator.random() < 0.6:
            marks = np.where(words == words[-1], script.pausal(reading.ids, marks), marks)
        spoken, voice = " ".join(reading.spell(marks)), generator.choice(VOICES)
        synthesize(spoken, output / f"{number}.wav", voice, generator.randint(125, 190), generator.randint(25, 75))
        yield f"{number}.wav", spoken, voice
        number += 1


def command_rows(folder: Path, output: Path, generator: random.Random) -> Iterator[tuple[str, str, str]]:
    """Single words from home microphones, trimmed and strung together."""
    by_speaker: dict[str, list[dict[str, str]]] = {}
    for row in table(folder):
        by_speaker.setdefault(row["speaker"], []).append(row)
    for number in range(COMMAND_CLIPS):
        speaker = generator.choice(sorted(by_speaker))
        rows, pieces = generator.sample(by_speaker[speaker], 5), []
        for row in rows:
            samples = load_audio(folder / row["file_name"])
            loud = np.flatnonzero(np.abs(samples) >= 0.05 * np.abs(samples).max())
            pieces.append(samples[max(0, loud[0] - 800) : loud[-1] + 800])
        with wave.open(str(output / f"{number}.wav"), "wb") as file:
            file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            file.writeframes((np.concatenate(pieces).clip(-1, 1) * 32767).astype("<i2").tobytes())
        yield f"{number}.wav", " ".join(row["transcription"] for row in rows), speaker


def reading_rows(folder: Path) -> Iterator[tuple[str, str, str]]:
    for row in table(folder):
        text = row["transcription"]
        for bare, vowelled in BLESSINGS.items():
            text = text.replace(bare, vowelled)
        yield str((folder / row["file_name"]).resolve()), in_convention(text), row["speaker"]


def table(folder: Path) -> list[dict[str, str]]:
    with (folder / "metadata.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def main(text: Path, extra: Path, output: Path) -> None:
    generator = random.Random(0)
    corpora = {
        "synthetic": synthetic_rows(text, output / "synthetic", generator),
        "commands": command_rows(extra / "speech/commands", output / "commands", generator),
        "reading": reading_rows(extra / "speech/nawawi-nufais"),
    }
    for name, rows in corpora.items():
        (output / name).mkdir(parents=True, exist_ok=True)
        with (output / name / "metadata.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("file_name", "transcription", "speaker"), *rows])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
