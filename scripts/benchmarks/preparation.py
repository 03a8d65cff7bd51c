"""Writes the cases' inputs to WORK, and trains and exports their models, so that no case pays for that."""

import csv
import wave
from itertools import cycle, islice
from pathlib import Path

from ctranslate2.converters import TransformersConverter

import warraq
from benchmarks.measuring import CTC_MODEL, LANGUAGE_MODEL, WARRAQ, WHISPERS, Inputs, bare, run_process
from warraq_core.audio.decoding import SAMPLE_RATE, load_audio
from warraq_core.languages.marks import MarkSet
from warraq_core.punctuation.words import read_reference

# Each recording's name, the corpus that it is joined from, and its minutes.
_RECORDINGS = [
    ("mboshi-clip", "mboshi", 0),
    ("mboshi-2", "mboshi", 2),
    *((f"english-{minutes}", "ljspeech", minutes) for minutes in (2, 3, 30)),
    ("news-3", "arabic-news", 3),
    ("turkish-clip", "voices/tr", 0),
    ("recitation-clip", "arabic-recitation", 0),
    *((f"recitation-{minutes}", "arabic-recitation", minutes) for minutes in (6, 60)),
]


def prepare(inputs: Inputs) -> None:
    """Each text `NAME.txt` is what a model should give for `NAME.wav` or `NAME.bare.txt`."""
    inputs.file("").mkdir(parents=True, exist_ok=True)
    for name, corpus, minutes in _RECORDINGS:
        if not inputs.file(f"{name}.txt").exists():
            _write_texts(inputs, name, _join(inputs, corpus, minutes, inputs.file(f"{name}.wav")))
    lines, size = [], 0
    for line in cycle(inputs.arabic()):
        if (size := size + len(bare(line).encode()) + 1) > 1_000_000:
            break
        lines.append(line)
    for megabytes in (1, 10):
        _write_texts(inputs, f"arabic-{megabytes}", "\n".join(lines * megabytes))
    _write_english(inputs)
    _write_corpora(inputs)
    _train_recognizers(inputs)
    _train_ensemble(inputs)
    _export(inputs)
    for size in WHISPERS:
        converted_whisper(inputs.work, size)


def converted_whisper(work: Path, size: str) -> Path:
    if not (folder := work / f"faster-whisper-{size}").exists():
        converter = TransformersConverter(WHISPERS[size], copy_files=["tokenizer.json", "preprocessor_config.json"])
        converter.convert(folder, quantization="int8")
    return folder


def _write_texts(inputs: Inputs, name: str, text: str) -> None:
    inputs.file(f"{name}.bare.txt").write_text(bare(text), encoding="utf-8")
    inputs.file(f"{name}.txt").write_text(text, encoding="utf-8")


def _join(inputs: Inputs, corpus: str, minutes: int, path: Path) -> str:
    texts = []
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for row in cycle(inputs.clips(corpus if "/" in corpus else f"{corpus}/validation")):
            file.writeframes((load_audio(row["audio"]).clip(-1, 1) * 32767).astype("<i2").tobytes())
            texts.append(row["text"])
            if file.tell() >= 60 * minutes * SAMPLE_RATE:
                break
    return "\n".join(texts)


def _write_english(inputs: Inputs) -> None:
    marks = MarkSet(",.?")
    words = read_reference((inputs.data / "punctuation/validation/earnings21.txt").read_text(encoding="utf-8"), marks)
    for count in (200, 1000, 5000, 20_000, 50_000):
        chosen = list(islice(cycle(word for word in words if word.core.replace("'", "").isalnum()), count))
        inputs.file(f"words-{count}.bare.txt").write_text(" ".join(word.core for word in chosen), encoding="utf-8")
        marked = " ".join(word.core + marks.spellings[word.mark] for word in chosen)
        inputs.file(f"words-{count}.txt").write_text(marked, encoding="utf-8")


def _write_table(path: Path, rows: list[tuple[object, ...]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def _write_corpora(inputs: Inputs) -> None:
    """Half a second a row, so that it is the rows that cost."""
    text = inputs.text("recitation-clip.bare.txt").split()[0]
    for count in (300, 3000):
        rows = [("recitation-60.wav", text, number / 10, number / 10 + 0.5) for number in range(count)]
        _write_table(inputs.file(f"corpus-{count}.csv"), [("file_name", "text", "start", "end"), *rows])
    turkish = [(row["audio"]["path"], row["text"]) for row in islice(inputs.clips("voices/tr"), 16)]
    _write_table(inputs.file("turkish.csv"), [("file_name", "text"), *turkish])


def _train_recognizers(inputs: Inputs) -> None:
    rows = warraq.read_speech_corpus([inputs.data / "mboshi/train"])
    for step in (8, 100):
        chosen = [(row["audio"]["path"], row["text"], row["speaker"]) for row in islice(rows, 0, None, step)]
        _write_table(inputs.file(f"every-{step}.csv"), [("file_name", "text", "speaker"), *chosen])
    recipes = {
        "recognizer": [inputs.file("every-8.csv")],
        # Only its time counts.
        "all-layers": [inputs.file("every-100.csv"), "--set=encoder_layers=[24]", "--set=ngram_order=0", "--epochs=8"],
    }
    for name, options in recipes.items():
        if not (inputs.work / name / "config.json").exists():
            run_process([*WARRAQ, "train", "recognizer", *options, "--method=head", "--output", inputs.work / name])


def _train_ensemble(inputs: Inputs) -> None:
    """Only its time counts."""
    if not (inputs.work / "ensemble/config.json").exists():
        rows = islice(inputs.clips("arabic-recitation/train"), 32)
        table = inputs.file("verses.csv")
        _write_table(table, [("file_name", "text"), *((row["audio"]["path"], row["text"]) for row in rows)])
        options = ["--preset=thaka", "--epochs=1", "--output", inputs.work / "ensemble"]
        run_process([*WARRAQ, "train", "diacritizer", table, *options])


def _export(inputs: Inputs) -> None:
    clip = inputs.file("recitation-clip.wav")
    commands = [
        *(["diacritize", "--text", "كتب", "--model", model] for model in ("compact", "large")),
        *(
            ["diacritize", "--text", "كتب", "--audio", clip, *model]
            for model in ([], ["--model", inputs.work / "ensemble"])
        ),
        *(["punctuate", "--text", "hello", *model] for model in ([], ["--model", LANGUAGE_MODEL])),
        *(
            ["transcribe", inputs.file("turkish-clip.wav"), "--model", model]
            for model in (inputs.work / "recognizer", inputs.work / "all-layers", CTC_MODEL, *WHISPERS.values())
        ),
    ]
    for command in commands:
        run_process([*WARRAQ, *command])
