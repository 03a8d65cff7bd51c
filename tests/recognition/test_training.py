import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
import tiny
from transformers import AutoModelForCTC, Wav2Vec2BertForCTC, pipeline

import warraq
from warraq.corpora.splitting import split_off_validation
from warraq.recognition.metric import recognition_errors

UNSEEN = tiny.whistled_sentences(8, seed=1)


def error_rate(recognize):
    return recognition_errors([recognize(tiny.whistle(text))["text"] for text in UNSEEN], UNSEEN)["cer"]


def test_the_head_runs_in_our_pipeline_and_in_the_stock_one(head_recognizer):
    assert isinstance(AutoModelForCTC.from_pretrained(head_recognizer), warraq.FrozenEncoderForCTC)
    assert error_rate(pipeline("transcription", model=str(head_recognizer))) < 15
    assert error_rate(pipeline("automatic-speech-recognition", model=str(head_recognizer))) < 15


@pytest.mark.parametrize("method", ["full", "lora"])
def test_the_encoder_converges_and_is_saved_as_a_stock_model(command, encoder, whistled, tmp_path, method):
    options = tiny.settings(max_steps=200, eval_steps=100, learning_rate=0.003, stride=2, per_device_train_batch_size=4)
    options += tiny.settings(gradient_accumulation_steps=1, activation_checkpointing=False, bf16=False)
    assert (
        command("train", "recognizer", whistled, "--method", method, "--base", encoder, "-o", tmp_path, *options).status
        == 0
    )
    assert "auto_map" not in json.loads((tmp_path / "config.json").read_text())
    _, report = Wav2Vec2BertForCTC.from_pretrained(tmp_path, output_loading_info=True)
    assert not any(report.values())
    stock = error_rate(pipeline("automatic-speech-recognition", model=str(tmp_path)))
    assert stock < 20
    assert error_rate(pipeline("transcription", model=str(tmp_path), greedy=True)) <= stock + 3


def test_a_failed_run_says_so_and_gets_no_ngram_model(command, encoder, tmp_path_factory, tmp_path):
    noise = tiny.write_corpus(tmp_path_factory.mktemp("noise"), tiny.whistled_sentences(40), lambda _: tiny.noise(4))
    options = tiny.settings(max_steps=30, eval_steps=30, learning_rate=0.01, head_size=32, head_layers=1, stride=2)
    outcome = command("train", "recognizer", noise, "--method", "head", "--base", encoder, "-o", tmp_path, *options)
    assert "Training failed" in outcome.err
    assert json.loads(outcome.out)["cer"] >= 75
    assert not (tmp_path / "language_model.safetensors").exists()


def test_an_elan_file_finds_its_recording_from_another_folder(command, head_recognizer, tmp_path):
    (tmp_path / "field trip").mkdir()
    recording = tiny.write_wav(tmp_path / "field trip/u1.wav", tiny.whistle("ab ko"))
    assert command("transcribe", recording, "--model", head_recognizer, "-o", tmp_path / "notes/u1.eaf").status == 0
    media = ElementTree.parse(tmp_path / "notes/u1.eaf").find("HEADER/MEDIA_DESCRIPTOR")
    assert media.get("MEDIA_URL") == recording.as_uri()
    assert media.get("RELATIVE_MEDIA_URL") == "../field%20trip/u1.wav"
    [row] = warraq.read_speech_corpus([tmp_path / "notes"])
    assert recording.samefile(row["audio"]["path"])


def test_the_check_names_every_row_left_out(command, encoder, whistled, tmp_path):
    corpus = shutil.copytree(whistled, tmp_path / "corpus")
    tiny.write_wav(corpus / "short.wav", tiny.noise(0.2))
    tiny.write_wav(corpus / "silent.wav", np.zeros(16_000))
    (corpus / "broken.wav").write_text("not audio")
    with (corpus / "metadata.csv").open("a") as file:
        file.write(f"short.wav,{'ab' * 20},s\nsilent.wav,ab,s\nbroken.wav,ab,s\ngone.wav,ab,s\n0.wav,...,s\n")
    outcome = command("train", "recognizer", corpus, "--base", encoder, "--output", tmp_path / "model", "--dry-run")
    for expected in (
        "Clips: 40",
        "Speakers: 2",
        "every 40 ms",
        "short.wav: too short",
        "silent.wav: silent",
        "Expected time",
    ):
        assert expected in outcome.out
    assert "Rows left out: 5" in outcome.out
    assert not (tmp_path / "model").exists()


def test_the_dry_runs_counts_add_up(command, encoder, tmp_path):
    tiny.write_wav(tmp_path / "data/1.wav", tiny.noise(1))
    rows = [f"1.wav,0,1,{'abcdefghij'[voice]}{word},s{voice}" for voice in range(10) for word in ("ka", "ko")]
    rows += [f"1.wav,0,1,hello,s{voice}" for voice in range(10)] + ["1.wav,0.5,9,late,s0"]
    (tmp_path / "data/metadata.csv").write_text("\n".join(["path,start,end,text,speaker", *rows]))
    out = command("train", "recognizer", tmp_path / "data", "--base", encoder, "-o", tmp_path / "new", "--dry-run").out
    for expected in ("Rows: 31", "Clips: 29", "left out: 2", "27 clips to train on, 2 to", "after its recording does"):
        assert expected in out


def test_rows_marked_for_testing_are_not_trained_on(command, encoder, tmp_path):
    tiny.write_wav(tmp_path / "data/1.wav", tiny.noise(1))
    rows = "path,text,split\n1.wav,ka,train\n1.wav,ko,Train\n1.wav,zu,test\n"
    (tmp_path / "data/metadata.csv").write_text(rows)
    outcome = command("train", "recognizer", tmp_path / "data", "--base", encoder, "-o", tmp_path / "new", "--dry-run")
    assert "Alphabet: k 2, a 1, o 1\n" in outcome.out
    assert "only the training split is read, not test" in outcome.err


def test_fast_speech_keeps_every_frame():
    assert warraq.check_corpus([{"audio": tiny.noise(1), "text": "abcde" * 7}]).stride == 1


def test_endless_blanks_are_reported(encoder, whistled, tmp_path, caplog):
    model, processor = warraq.create_recognizer("abko", "full", base=encoder)
    model.lm_head.bias.data[processor.tokenizer.pad_token_id] = 50
    args = warraq.RecognitionTrainingArguments(tmp_path, max_steps=2, blank_patience=3, per_device_train_batch_size=2)
    rows = warraq.read_speech_corpus([whistled]).select(range(4))
    warraq.RecognitionTrainer(model, args, train_dataset=rows, processing_class=processor).train()
    assert "only blanks" in caplog.text
    assert pipeline("transcription", model=model, processor=processor)(tiny.whistle("ab"))["text"] == ""


@pytest.mark.parametrize(("speakers", "prompts", "by_speaker"), [(20, 400, True), (3, 100, False), (20, 19, False)])
def test_the_split_shares_no_sentence(speakers, prompts, by_speaker):
    sentences, voices = [f"s{row % prompts}" for row in range(400)], [f"v{row % speakers}" for row in range(400)]
    train, validation = split_off_validation(sentences, voices)
    assert 10 < len(validation) < 60
    assert not {sentences[row] for row in train} & {sentences[row] for row in validation}
    assert bool({voices[row] for row in train} & {voices[row] for row in validation}) != by_speaker


def test_evaluate_reports_by_speaker(command, head_recognizer, whistled):
    report = json.loads(command("evaluate", "recognizer", whistled, "--model", head_recognizer, "--format", "json").out)
    assert report["cer"] < 15
    assert [(row["speaker"], row["Clips"]) for row in report["tables"]["By speaker"]] == [("s0", 20), ("s1", 20)]
