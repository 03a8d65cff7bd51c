"""The cache finds damage, keeps to its limit, and takes nothing that is in use or is not its own."""

import os
import subprocess
import sys
import time

import pytest

from warraq_core.errors import InputError
from warraq_core.runtime import hardware
from warraq_core.runtime.cache import cache_folder, fingerprint, prune
from warraq_core.runtime.manifest import find_entry, find_or_make_entry, make_entry

DAY = 24 * 3600
KEYS = [fingerprint([bytes([number])]) for number in range(4)]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WARRAQ_CACHE", str(tmp_path))


def fill(folder):
    (folder / "weights.bin").write_bytes(b"w" * 1_000_000)
    return {"setting": 1.25}


def aged(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


def kept():
    return [key for key in KEYS if (cache_folder("engines") / key).exists()]


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("weights.bin", lambda content: content[:500_000] + bytes(500_000)),
        ("weights.bin", lambda content: content[:-1]),
        ("weights.bin", None),
        ("manifest.json", lambda content: content[:20]),
        ("manifest.json", lambda content: content.replace(b"1.25", b"1.26")),
        ("manifest.json", lambda content: b"[]"),
        ("manifest.json", None),
    ],
)
def test_a_damaged_entry_is_made_again(name, damage):
    path = make_entry(KEYS[0], fill).folder / name
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    assert find_entry(KEYS[0]) is None
    entry = find_or_make_entry(KEYS[0], fill)
    assert (entry.facts, (entry.folder / "weights.bin").read_bytes()) == ({"setting": 1.25}, b"w" * 1_000_000)


def test_a_failed_export_leaves_no_entry():
    def fail(folder):
        fill(folder)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        make_entry(KEYS[0], fail)
    assert not list(cache_folder("engines").iterdir())


def test_the_least_recently_used_go_when_the_limit_is_passed(monkeypatch):
    for days, key in zip((5, 4, 3), KEYS, strict=False):
        aged(make_entry(key, fill).folder, days)
    find_entry(KEYS[0])
    monkeypatch.setenv("WARRAQ_CACHE_GB", "0.0035")
    make_entry(KEYS[3], fill)
    assert kept() == [KEYS[0], KEYS[2], KEYS[3]]


def test_stale_and_half_written_entries_go_and_other_files_stay():
    folders = [make_entry(key, fill).folder for key in KEYS[:2]]
    aged(folders[0], 61), aged(folders[1], 59)
    for name, days in ((".partial-old", 1), (".partial-new", 0), ("my notes", 400)):
        (cache_folder("engines") / name).mkdir()
        aged(cache_folder("engines") / name, days)
    prune()
    assert {path.name for path in cache_folder("engines").iterdir()} == {KEYS[1], ".partial-new", "my notes"}


def test_an_entry_stays_while_any_process_uses_it(monkeypatch):
    ours = make_entry(KEYS[0], fill)
    make_entry(KEYS[1], fill)
    user = f"from warraq_core.runtime.manifest import find_entry; e = find_entry({KEYS[1]!r}); print(); input()"
    monkeypatch.setenv("WARRAQ_CACHE_GB", "0")
    with subprocess.Popen([sys.executable, "-u", "-c", user], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        prune()
        assert kept() == KEYS[:2]
        other.kill()
    del ours
    prune()
    assert kept() == []


def test_a_limit_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("WARRAQ_CACHE_GB", "lots")
    with pytest.raises(InputError, match="WARRAQ_CACHE_GB is a number"):
        prune()


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({}, 64),
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu.max": "250000 100000"}, 2),
        ({"cpu.max": "50000 100000"}, 1),
        ({"jobs/cpu.max": "400000 100000", "jobs/ours/cpu.max": "max 100000"}, 4),
        ({"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
    ],
)
def test_threads_keep_within_a_containers_quota(files, threads, tmp_path, monkeypatch):
    for name, content in {**files, "own": "0::/jobs/ours\n"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(hardware, "_CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(hardware, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(hardware, "_cores", lambda: 64)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert hardware.thread_count() == threads
