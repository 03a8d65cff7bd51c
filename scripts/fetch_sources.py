"""Gathers the bundled models' training data from public repositories, each at a fixed commit.

Usage: python scripts/fetch_sources.py CLONES EXTRA [NAME...]
Repositories that are not yet in CLONES are cloned there. The model cards give each source's makers and terms.
"""

import csv
import html
import json
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from rapidfuzz import fuzz

from warraq_core.diacritization.reading import strip_marks

COMMITS = {
    "AhmedBaset/hadith-json": "70b83d6d21995bb32f8d7271cd75501be5a922a7",
    "Ruoyu1106/arabic-llm-tuning": "83aa32f52ab51600c5591e0acf7a958d7fc4f6af",
    "HassanFahmy/cs224n-project": "55e6d0c608171a562964883fcdd925fbe80bbcf4",
    "linuxscout/arramooz": "b055c5dea51b8a9152e7e66a7ca3b6f713fb187d",
    "global-asp/sbc-source": "0478aa7e13165235922ca824e5f9eff43ff25fe0",
    "motazsaad/comparableWikiCoprus": "6e4a6e274b555a3c7e9a0f35c3828691a630f4d9",
    "abdulkaderghandoura/arabic-speech-commands-dataset": "72f3438212ff6cf8fbe5ae8068361840646429bd",
    "mahmoodhamdi/nawawi_40_hadith_app": "4c7d6bdc8b225e467410ad2d1ae9f09722c30934",
    "thechangelog/transcripts": "44a0e16c5919d332e05de481919fbfca90a2c90b",
    "kfogel/presidential-speeches": "a4c8b38eeba49703f515a701db03e60417e042e6",
    "computingForSocialScience/cfss-homework-jmausolf": "170d4a814b72928ac67802017387babfbb908e98",
}
WHITE_HOUSE = "Final_Project/White_House_Speeches/1_WHITE_HOUSE_SPEECHES/__2009-2015_MASTER_Speeches"
ENGLISH_WORDS = 1_000_000
# The data set gives each command's letters and pronunciation; the marks are model-labelled from those.
COMMANDS = {
    "zero": "صِفْرْ", "one": "وَاحِدْ", "two": "إِثْنَانْ", "three": "ثَلَاثَةْ", "four": "أَرْبَعَةْ",
    "five": "خَمْسَةْ", "six": "سِتَّةْ", "seven": "سَبْعَةْ", "eight": "ثَمَانِيَةْ", "nine": "تِسْعَةْ",
    "right": "يَمِينْ", "left": "يَسَارْ", "up": "أَعْلَى", "down": "أَسْفَلْ", "forward": "أَمَامْ",
    "backward": "خَلْفْ", "yes": "نَعَمْ", "no": "لَا", "start": "إِبْدَأْ", "stop": "تَوَقَّفْ",
    "enable": "تَفْعِيلْ", "disable": "تَعْطِيلْ", "ok": "مُوَافِقْ", "cancel": "إِلْغَاءْ", "open": "فَتْحْ",
    "close": "إِغْلَاقْ", "zoom in": "تَكْبِيرْ", "zoom out": "تَصْغِيرْ", "previous": "السَّابِقْ", "next": "التَّالِي",
    "send": "إِرْسَالْ", "receive": "اسْتِقْبَالْ", "move": "تَحْرِيكْ", "rotate": "تَدْوِيرْ", "record": "تَسْجِيلْ",
    "enter": "إِدْخَالْ", "digit": "رَقْمْ", "direction": "اتِّجَاهْ", "options": "خِيَارَاتْ", "undo": "تَرَاجُعْ",
}  # fmt: skip


class Sources:
    def __init__(self, clones: Path) -> None:
        self.clones = clones

    def files(self, repository: str, folder: str) -> Iterator[tuple[Path, bytes]]:
        clone = self.clones / repository.replace("/", "+")
        if not clone.exists():
            subprocess.run(["git", "clone", "--bare", f"https://github.com/{repository}", clone], check=True)
        git = ["git", "-C", str(clone)]
        listing = subprocess.check_output([*git, "ls-tree", "-rlz", COMMITS[repository], folder], text=True)
        with subprocess.Popen([*git, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
            for entry in listing.split("\0")[:-1]:
                _, _, blob, size, name = entry.split(maxsplit=4)
                if not size.isdigit():
                    print(f"{repository}: the clone lacks {name}", file=sys.stderr)
                    continue
                reader.stdin.write(f"{blob}\n".encode())
                reader.stdin.flush()
                reader.stdout.readline()
                yield Path(name), reader.stdout.read(int(size) + 1)[:-1]

    def texts(self, repository: str, folder: str) -> list[str]:
        return [content.decode("utf-8-sig", "ignore") for _, content in self.files(repository, folder)]


def vowelled_lines(texts: list[str]) -> str:
    """Each line once, if about half of its letters or more have a mark."""
    lines = (" ".join(line.split()) for text in texts for line in text.splitlines())
    return "\n".join(dict.fromkeys(line for line in lines if len(line) > 1.4 * len(strip_marks(line)) > 0))


def arabic_text(sources: Sources) -> Iterator[tuple[str, str]]:
    chapters = map(json.loads, sources.texts("AhmedBaset/hadith-json", "db/by_chapter"))
    sayings = [re.sub(r"\s+", " ", row["arabic"] or "") for chapter in chapters for row in chapter["hadiths"]]
    yield "arabic-hadith/hadith", vowelled_lines([re.sub("[\u200e\u200f]", "", saying) for saying in sayings])

    books = sources.texts("Ruoyu1106/arabic-llm-tuning", "data/raw/arabic_ebooks_kids")
    yield "arabic-modern/hindawi-children", vowelled_lines(books)
    for name, site in (("aljazeera", "aljazeera"), ("enfal", "enfal.de")):
        pages = sources.texts("HassanFahmy/cs224n-project", f"data/big-dataset/new-texts/{site}/{site}-original")
        yield f"arabic-modern/tashkeela-msa-{name}", vowelled_lines(pages)
    stories = sources.texts("global-asp/sbc-source", "ar")
    yield "arabic-modern/storybooks", vowelled_lines([story.replace("#", "") for story in stories])

    tables = [
        content.decode()
        for path, content in sources.files("linuxscout/arramooz", "data/nouns")
        if path.suffix == ".csv"
    ]
    rows = [line.split("\t") for table in tables for line in table.splitlines() if line.count("\t") > 20]
    examples = [example for row in rows for example in re.findall('""([^"]{8,})""', row[-1])]
    yield "arabic-modern/arramooz-examples", vowelled_lines(examples)
    # A dictionary's form says nothing about the ending that a word takes in a sentence.
    stems = [re.sub("[\u064b-\u0650]$", "", row[1].strip()) for row in rows]
    yield "arabic-modern/arramooz-words", vowelled_lines(stems)
    yield (
        "arabic-unvowelled/wikipedia",
        "\n".join(sources.texts("motazsaad/comparableWikiCoprus", "ar-arz/20170120/ar")),
    )


def spoken_lines(texts: list[str]) -> str:
    """Whole transcripts, drawn at random, without their labels, stage directions and headings."""
    random.Random(0).shuffle(texts)
    lines, words = [], 0
    for text in texts:
        for line in html.unescape(text).replace("\\", "").replace("’", "'").replace("\xa0", " ").splitlines():
            line = re.sub(r"^\s*(\*\*.*?\*\*|[A-Z][A-Z. ]+:|Q\s\s)|\[[^\]]*\](\([^)]*\))?|\([^)]*\)", "", line)
            if len(line.split()) > 2 and re.search(r"[.?!][\"”]?\s*$", line):
                lines.append(" ".join(line.split()))
                words += len(line.split())
        if words > ENGLISH_WORDS:
            break
    return "\n".join(lines)


def english_text(sources: Sources) -> Iterator[tuple[str, str]]:
    shows = ("podcast", "brainscience", "practicalai", "founderstalk", "friends")
    episodes = [text for show in shows for text in sources.texts("thechangelog/transcripts", show)[:60]]
    yield "english/changelog", spoken_lines(episodes)
    speeches = sources.files("kfogel/presidential-speeches", "data")
    yield "english/presidential", spoken_lines([text.decode() for path, text in speeches if path.name >= "1975"])
    yield (
        "english/white-house",
        spoken_lines(sources.texts("computingForSocialScience/cfss-homework-jmausolf", WHITE_HOUSE)),
    )


def commands(sources: Sources) -> Iterator[tuple[str, bytes, str, str]]:
    for path, content in sources.files("abdulkaderghandoura/arabic-speech-commands-dataset", "dataset"):
        if path.parent.name in COMMANDS:
            yield f"{path.parent.name}-{path.name}", content, COMMANDS[path.parent.name], path.name[:8]


def readings(sources: Sources) -> Iterator[tuple[str, bytes, str, str]]:
    """The reader's own text has no marks, so a vowelled edition stands in where the two agree."""
    repository = "mahmoodhamdi/nawawi_40_hadith_app"
    read_aloud = json.loads(sources.texts(repository, "assets/json/40-hadith-nawawi.json")[0])
    edition = json.loads(sources.texts("AhmedBaset/hadith-json", "db/by_chapter/forties/nawawi40")[0])["hadiths"]
    for path, content in sources.files(repository, "assets/audio"):
        if path.suffix == ".mp3":
            number = int(path.stem.removeprefix("audio_")) - 1
            spoken = read_aloud[number]["hadith"].replace("ﷺ", "صلى الله عليه وسلم").partition("\n")[2]
            vowelled = re.sub(r"\[[^\]]*\]", "", edition[number]["arabic"])
            if fuzz.ratio(*(re.sub("[^ء-ي]|ـ", "", text) for text in (spoken, vowelled))) > 88:
                yield path.name, content, " ".join(vowelled.split()), "Ahmad al-Nufais"


def main(clones: Path, extra: Path, names: list[str]) -> None:
    sources = Sources(clones)
    for reader in (arabic_text, english_text):
        for name, text in reader(sources) if reader.__name__ in names else ():
            (extra / name).parent.mkdir(parents=True, exist_ok=True)
            (extra / f"{name}.txt").write_text(text, encoding="utf-8")
    for name, clips in (("commands", commands), ("nawawi-nufais", readings)) if "speech" in names else ():
        folder = extra / "speech" / name
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "metadata.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(("file_name", "transcription", "speaker"))
            for file_name, content, text, speaker in clips(sources):
                (folder / file_name).write_bytes(content)
                table.writerow((file_name, text, speaker))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or ["arabic_text", "english_text", "speech"])
