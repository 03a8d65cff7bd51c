"""A command never replaces its inputs, or anything else that it did not write and was not told to."""

import os
import shutil
from pathlib import Path

import pytest
import tiny

from warraq.training.trainer import WarraqTrainer
from warraq.transcription.corpus_run import CorpusRun
from warraq_core.runtime.files import write_text

COMPACT = {f"text_config.{name}": value for name, value in tiny.LSTM.items() if name != "model_type"}
SHORT = tiny.settings(**COMPACT, max_steps=6, save_steps=1, eval_strategy="no")
TRAINING = ["train", "diacritizer", "text.txt", "-o", "out", *SHORT]
OTHERS = ["checkpoints/checkpoint-9000/trainer_state.json", "checkpoints/checkpoint-1/weights.pt"]


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_text(Path("text.txt"), "\n".join(tiny.VOWELLED * 8))
    write_text(Path("names.txt"), "عُمَر")
    tiny.write_corpus(Path("corpus"), tiny.VOWELLED[:2], lambda text: tiny.noise(0.5))
    tiny.write_wav(Path("a.wav"), tiny.noise(0.5))
    Path("soft.txt").symlink_to("a.wav")
    Path("hard.txt").hardlink_to("a.wav")
    Path("linked").symlink_to("corpus")
    write_text(Path("table.csv"), "file_name,text\na.wav,كتب\n")


@pytest.fixture
def interrupted(command, monkeypatch):
    def run(*arguments):
        def step(self, *args, real=WarraqTrainer.training_step):
            if self.state.global_step == 3:
                raise KeyboardInterrupt
            return real(self, *args)

        with monkeypatch.context() as patch:
            patch.setattr(WarraqTrainer, "training_step", step)
            assert command(*arguments).status == 130

    return run


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("diacritize --text كتب --audio a.wav -o a.wav", "an input"),
        ("diacritize --text كتب --audio a.wav -o soft.txt", "an input"),
        ("diacritize --text كتب --audio a.wav -o hard.txt", "an input"),
        ("diacritize text.txt --lexicon names.txt -o names.txt", "an input"),
        ("diacritize text.txt --format json -o text.txt", "an input"),
        ("diacritize text.txt --model model -o model/config.json", "an input"),
        ("diacritize corpus -o linked/metadata.csv", "an input"),
        ("diacritize table.csv -o table.csv", "an input"),
        ("diacritize table.csv -o soft.txt", "an input"),
        ("diacritize corpus -o rows.srt", "end it in .jsonl"),
        ("diacritize text.txt -o new/", "is a folder"),
        ("punctuate text.txt -o new/", "is a folder"),
        ("punctuate text.txt -o names.txt/new.txt", "names.txt is a file"),
        ("transcribe a.wav -o hard.txt", "an input"),
        ("transcribe a.wav -o corpus/0.wav", "wrong name"),
        ("transcribe a.wav -o a.docx", "wrong name"),
        ("transcribe a.wav --format json -o a.srt", "end it in .json"),
        ("transcribe corpus -o corpus/metadata.csv", "an input"),
        ("transcribe corpus -o rows.csv", "end it in .jsonl"),
        ("evaluate diacritizer text.txt -o text.txt", "an input"),
        ("evaluate diacritizer table.csv -o hard.txt", "an input"),
        ("evaluate punctuator text.txt -o report.pdf", "wrong name"),
        ("evaluate recognizer linked -o corpus/1.wav", "an input"),
        ("evaluate recognizer corpus --format html -o report.json", "end it in .html"),
        ("train recognizer corpus -o linked", "a folder of its own"),
        ("train diacritizer text.txt --validation corpus -o corpus", "a folder of its own"),
        ("train diacritizer text.txt --base model -o model", "a folder of its own"),
        ("train diacritizer text.txt --base run/seed-1 -o run", "an input"),
        ("train diacritizer text.txt -o stock", "Warraq did not write"),
        ("calibrate text.txt --model stock -o stock", "Warraq did not write"),
        ("convert model/model.safetensors -o model", "an input"),
        ("tune recognizer corpus -o linked", "a folder of its own"),
    ],
)
def test_a_wrong_output_is_refused_even_with_overwrite(command, arguments, cause):
    for name in ("model", "run/seed-1"):
        shutil.copytree(Path(__file__).parents[1] / "saved/format-1/diacritizer", name)
    write_text(Path("stock/config.json"), '{"model_type": "llama"}')
    before = contents()
    outcome = command(*arguments.split(), *([] if "tune" in arguments else ["--overwrite"]))
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert cause in outcome.err
    assert contents() == before


def test_a_document_can_be_rewritten_in_place_through_a_link(command):
    write_text(Path("bare.txt"), "كتب الطالب")
    Path("bare.txt").chmod(0o600)
    Path("link.txt").symlink_to("bare.txt")
    expected = command("diacritize", "bare.txt").out
    assert command("diacritize", "bare.txt", "-o", "link.txt", "--overwrite").status == 0
    assert (Path("bare.txt").read_text(encoding="utf-8"), Path("bare.txt").stat().st_mode & 0o777) == (expected, 0o600)


def test_a_final_slash_names_a_folder(command, head_recognizer):
    assert command("transcribe", "a.wav", "--model", head_recognizer, "-o", "new/").status == 0
    assert Path("new/a.txt").is_file()


def test_training_neither_resumes_from_nor_removes_the_checkpoints_of_others(command, interrupted):
    for name in OTHERS:
        write_text(Path("out", name), '{"global_step": 9000}')
    assert "is not empty" in command(*TRAINING).err
    for name in ("README.md", "vocab.json", "model-backup.safetensors", "training_curves.png"):
        write_text(Path("out", name), "my own")
    before = contents()
    interrupted(*TRAINING, "--overwrite")
    assert command(*TRAINING).status == 0
    assert command(*TRAINING, "--overwrite").status == 0
    assert before.items() <= contents().items()
    assert len(list(Path("out").rglob("checkpoint-*"))) == len(OTHERS)


def test_a_copy_of_a_checkpoint_is_the_users(command, interrupted):
    interrupted(*TRAINING)
    copies = {
        shutil.copytree("out/checkpoints/checkpoint-2", Path(f"out/checkpoints/checkpoint-{end}"))
        for end in ("1", "best")
    }
    assert command(*TRAINING).status == 0
    assert set(Path("out").rglob("checkpoint-*")) == copies


def swap_bytes(path):
    """Changes the content, and neither the size nor the date."""
    content, stamp = path.read_bytes(), path.stat()
    path.write_bytes(content[:-4] + content[-2:] + content[-4:-2])
    os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))


def test_a_run_does_not_resume_on_other_text_of_the_same_size(command, interrupted):
    interrupted(*TRAINING)
    swap_bytes(Path("text.txt"))
    assert "other data or settings" in command(*TRAINING).err
    swap_bytes(Path("text.txt"))
    Path("text.txt").touch()
    assert command(*TRAINING).status == 0


@pytest.mark.parametrize("changed", ["clips/0.wav", "names.txt"])
def test_a_run_does_not_resume_on_other_recordings_or_extra_text(command, interrupted, encoder, whistled, changed):
    shutil.copytree(whistled, "clips")
    header, *rows = Path("clips/metadata.csv").read_text().splitlines()
    write_text(Path("table.csv"), "\n".join([header, *(f"clips/{row}" for row in rows)]))
    arguments = ["train", "recognizer", "table.csv", "-o", "out", "--base", encoder, "--extra-text", "names.txt"]
    arguments += ["--method", "head", *tiny.settings(max_steps=6, head_size=16, eval_strategy="no")]
    interrupted(*arguments)
    swap_bytes(Path(changed))
    assert "other data or settings" in command(*arguments).err


def test_a_study_does_not_go_on_with_other_data(command):
    arguments = ["tune", "diacritizer", "text.txt", "-o", "study", *tiny.settings(**COMPACT, max_steps=1, eval_steps=1)]
    assert command(*arguments, "--trials", 1).status == 0
    swap_bytes(Path("text.txt"))
    assert "other data" in command(*arguments, "--trials", 2).err


def test_a_corpus_run_does_a_row_again_if_its_recording_changed():
    rows, done = [{"file_name": name, "audio": {"path": f"corpus/{name}"}} for name in ("0.wav", "1.wav")], []

    def work(batch):
        done.extend(row["file_name"] for row in batch)
        return [{"text": ""} for _ in batch]

    for _ in range(2):
        CorpusRun(rows, Path("rows.jsonl"), "").run(work)
        swap_bytes(Path("corpus/1.wav"))
    assert done == ["0.wav", "1.wav", "1.wav"]
