import json
import shutil
import threading

import datasets
import pyarrow as pa
import pytest
import tiny
from corpus_files import write
from hub.data_server import DataHub
from huggingface_hub import HfFileSystem, constants, hf_api
from pyarrow import parquet

from warraq import InputError, read_speech_corpus
from warraq_core.audio.decoding import load_audio

TRAIN, TEST = [(1, "one"), (2, "two")], [(3, "three")]


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path_factory):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path_factory.mktemp("datasets"))
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)


def contents(source):
    return sorted((round(len(load_audio(row["audio"])) / 1600), row["text"]) for row in read_speech_corpus([source]))


def save(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pa.Table.from_pylist(rows), path)


def sound(folder, tenths):
    return tiny.write_wav(folder / ".sound.wav", tiny.noise(tenths / 10)).read_bytes()


def listing(rows, prefix=""):
    return "file_name,text\n" + "".join(f"{prefix}{tenths}.wav,{text}\n" for tenths, text in rows)


def clips(rows, prefix=""):
    return {f"{prefix}{tenths}.wav": tenths / 10 for tenths, _ in rows}


def packed(folder, name, kind, files):
    shutil.make_archive(folder / name, kind, write(folder.with_name(f"{folder.name}-{name[-4:]}"), files))


def parquet_shards(folder, split, rows):
    cells = [{"audio": {"bytes": sound(folder, n), "path": None}, "text": text} for n, text in rows]
    save(folder / f"data/{split}-00000-of-00001.parquet", cells)


def arrays(folder, split, rows):
    cells = [{"speech": {"array": [0.1] * 800 * n, "sampling_rate": 8000}, "text": text} for n, text in rows]
    save(folder / f"{split}.parquet", cells)


def json_arrays(folder, split, rows):
    cells = [{"audio": {"array": [0.1] * 800 * n, "sampling_rate": 8000}, "text": text} for n, text in rows]
    write(folder, {f"{split}.jsonl": "\n".join(map(json.dumps, cells))})


def audio_folder(folder, split, rows):
    write(folder / split, clips(rows) | {"metadata.csv": listing(rows)})


def one_table(folder, split, rows):
    table = listing(TRAIN, "data/train/") + listing(TEST, "data/test/")
    write(folder, clips(rows, f"data/{split}/") | {"metadata.csv": table})


def parquet_table(folder, split, rows):
    save(
        write(folder / split, clips(rows)) / "metadata.parquet", [{"file_name": f"{n}.wav", "text": t} for n, t in rows]
    )


def table_and_clips(folder, split, rows):
    write(folder, clips(rows, "clips/") | {f"{split}.csv": listing(rows, "clips/")})


def text_files(folder, split, rows):
    write(folder / split, clips(rows) | {f"{n}.txt": text for n, text in rows})


def zipped(folder, split, rows):
    packed(folder, split, "zip", clips(rows, "a/") | {"metadata.csv": listing(rows, "a/")})


def webdataset(folder, split, rows):
    packed(folder, split, "tar", clips(rows) | {f"{n}.json": json.dumps({"text": text, "id": n}) for n, text in rows})


def webdataset_of_text(folder, split, rows):
    packed(folder, split, "tar", clips(rows) | {f"{n}.txt": text for n, text in rows})


LAYOUTS = [parquet_shards, arrays, json_arrays, audio_folder, one_table, parquet_table, table_and_clips, text_files]
LAYOUTS += [zipped, webdataset, webdataset_of_text]


def made(folder, layout):
    folder.mkdir()
    layout(folder, "train", TRAIN)
    layout(folder, "test", TEST)
    return folder


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_split_of_each_kind_of_data_set(tmp_path, layout):
    folder = made(tmp_path / "set", layout)
    assert contents(f"hf:{folder}") == TRAIN
    assert contents(f"hf:{folder}::test") == TEST


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with DataHub(tmp_path / "set") as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        file = "/{repo_id}/resolve/{revision}/"
        settings = {"ENDPOINT": hub.url, "HUGGINGFACE_CO_URL_TEMPLATE": f"{hub.url}{file}{{filename}}"}
        settings |= {"HF_HUB_CACHE": str(tmp_path / "downloads"), "HF_HUB_OFFLINE": False}
        for name, value in (settings | {"HF_HUB_DISABLE_XET": True, "HF_HUB_DISABLE_TELEMETRY": True}).items():
            monkeypatch.setattr(constants, name, value)
        settings = {"HF_ENDPOINT": hub.url, "HUB_DATASETS_URL": f"{hub.url}/datasets{file}{{path}}"}
        for name, value in (settings | {"USE_PARQUET_EXPORT": False, "HF_HUB_OFFLINE": False}).items():
            monkeypatch.setattr(datasets.config, name, value)
        monkeypatch.setattr(hf_api.api, "endpoint", hub.url)
        HfFileSystem.clear_instance_cache()
        yield hub
        HfFileSystem.clear_instance_cache()
        hub.shutdown()


@pytest.mark.parametrize("layout", [audio_folder, one_table, table_and_clips, zipped, webdataset])
def test_only_the_split_that_is_asked_for_is_downloaded(hub, layout):
    made(hub.folder, layout)
    assert contents("hf:me/speech") == TRAIN
    assert hub.downloaded
    assert not [name for name in hub.downloaded if "test" in name or "3.wav" in name]


def test_parquet_on_the_hub(hub):
    made(hub.folder, parquet_shards)
    assert contents("hf:me/speech::test") == TEST
    with pytest.raises(InputError, match="hf:me/nothing cannot be read"):
        contents("hf:me/nothing")


@pytest.mark.parametrize("layout", [parquet_shards, arrays, webdataset])
def test_a_folder_of_shards_gives_only_its_training_split(tmp_path, caplog, layout):
    assert contents(made(tmp_path / "set", layout)) == TRAIN
    assert "only the training split is read" in caplog.text


@pytest.mark.parametrize(
    ("rest", "message"), [("::dev", "no split 'dev'; it has train, test"), (":wo", "'wo' not found")]
)
def test_a_wrong_split_or_config(tmp_path, rest, message):
    with pytest.raises(InputError, match=message):
        contents(f"hf:{made(tmp_path / 'set', parquet_shards)}{rest}")


def test_embedded_sound_is_cut_only_where_its_times_fit(tmp_path):
    whole = {"audio": {"bytes": sound(tmp_path, 20), "path": "a.wav"}, "text": "a"}
    save(tmp_path / "parts.parquet", [whole | {"start": 0.5, "end": 1.0}])
    save(tmp_path / "cut.parquet", [whole | {"begin_time": 60.0, "end_time": 62.0}])
    assert (contents(tmp_path / "parts.parquet"), contents(tmp_path / "cut.parquet")) == ([(5, "a")], [(20, "a")])


def test_an_empty_cell_fails_alone(tmp_path):
    rows = [{"audio": None, "text": "a", "speaker": None}, {"audio": sound(tmp_path, 1), "text": None, "speaker": 7}]
    save(tmp_path / "rows.parquet", rows)
    first, second = read_speech_corpus([tmp_path / "rows.parquet"])
    assert (first["speaker"], second["text"], len(load_audio(second["audio"]))) == ("", "", 1600)
    with pytest.raises(InputError, match="row 1 has no sound"):
        load_audio(first["audio"])


def test_a_file_that_is_not_parquet(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        contents(write(tmp_path, {"train.parquet": "version https://git-lfs"}))


def test_a_data_set_cannot_name_files_outside_itself(tmp_path):
    write(tmp_path, {"private.wav": 0.1})
    write(tmp_path / "set", {"1.wav": 0.1, "metadata.csv": f"file_name,text\n1.wav,a\n{tmp_path}/private.wav,b\n"})
    with pytest.raises(InputError, match="no such audio file"):
        contents(f"hf:{tmp_path / 'set'}")
