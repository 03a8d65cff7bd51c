import json
import os
import subprocess
import sys
from pathlib import Path

import optuna
import pytest
import tiny
import torch
from safetensors.torch import load_file
from training import jobs

from warraq.training.trainer import WarraqTrainer
from warraq_cli.main import run

STAGES = ["diacritizer", "punctuator", "recognizer"]
ENVIRONMENT = {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"}


@pytest.fixture(scope="module")
def commands(tmp_path_factory, language_model, encoder, english_file, whistled):
    return jobs.commands(tmp_path_factory.mktemp("jobs"), language_model, encoder, english_file, whistled)


def training(job, folder, batch=4, **settings):
    options = tiny.settings(per_device_train_batch_size=batch, eval_strategy="no", **settings)
    return ["train", *job, "--output", str(folder), *options]


def weights(folder):
    return {name: value for path in folder.rglob("*model.safetensors") for name, value in load_file(path).items()}


@pytest.fixture(scope="module")
def plain(commands, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    assert not any(run(training(job, folder / stage)) for stage, job in commands.items())
    return {stage: weights(folder / stage) for stage in commands}


@pytest.mark.parametrize("stage", STAGES)
def test_accumulation_equals_a_whole_batch(commands, plain, stage, tmp_path):
    assert run(training(commands[stage], tmp_path / "a", batch=2, gradient_accumulation_steps=2)) == 0
    torch.testing.assert_close(weights(tmp_path / "a"), plain[stage], atol=1e-5, rtol=1e-4)
    assert run(training(commands[stage], tmp_path / "b", batch=2)) == 0
    assert any((value - plain[stage][name]).abs().max() > 1e-3 for name, value in weights(tmp_path / "b").items())


def test_two_processes_equal_one(command, commands, plain, head_recognizer, whistled, spoken_arabic, tmp_path):
    runs = {"transcribe": [whistled, "--model", head_recognizer], "diacritize": [spoken_arabic]}
    calls = [training(job, tmp_path / stage, batch=2) for stage, job in commands.items()]
    calls += [[name, *map(str, arguments), "--output", str(tmp_path / name)] for name, arguments in runs.items()]
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--nnodes=1", "--rdzv-backend=c10d"]
    launch += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    subprocess.run(
        [sys.executable, *launch, jobs.__file__, json.dumps(calls)],
        env=os.environ | ENVIRONMENT | {"GLOO_SOCKET_IFNAME": "lo"},
        check=True,
        timeout=300,
    )
    for stage in commands:
        torch.testing.assert_close(weights(tmp_path / stage), plain[stage], atol=1e-5, rtol=1e-4)
    for name, arguments in runs.items():
        assert (tmp_path / name).read_text(encoding="utf-8") == command(name, *arguments).out


@pytest.mark.parametrize("stage", STAGES)
def test_an_interrupted_run_resumes_to_the_same_weights(command, commands, plain, stage, tmp_path, monkeypatch):
    steps, real = [], WarraqTrainer.training_step

    def step(self, *args):
        steps.append(self.state.global_step)
        if len(steps) == 3:
            raise KeyboardInterrupt
        return real(self, *args)

    monkeypatch.setattr(WarraqTrainer, "training_step", step)
    arguments = training(commands[stage], tmp_path, save_steps=2)
    assert command(*arguments).status == 130
    assert "other data or settings" in command(*arguments, "--set", "seed=1").err
    assert command(*arguments).status == 0
    assert steps == [0, 1, 2, 2, 3]
    torch.testing.assert_close(weights(tmp_path), plain[stage])
    assert (tmp_path / "training_curves.png").exists()
    assert "is not empty" in command(*arguments).err


@pytest.mark.parametrize("stage", STAGES)
def test_a_study_resumes(command, commands, stage, tmp_path):
    arguments = ["tune", *commands[stage], "--output", tmp_path, "--range", "weight_decay=0.01:0.2"]
    for trials in (1, 2):
        outcome = command(*arguments, "--set", "eval_steps=4", "--trials", trials)
        assert 0.01 <= json.loads(outcome.out)["weight_decay"] <= 0.2
    study = optuna.load_study(study_name=None, storage=f"sqlite:///{tmp_path}/study.db")
    assert [trial.state.name for trial in study.trials] == ["COMPLETE"] * 2


def test_two_workers_share_a_study(commands, tmp_path):
    call = ["tune", *commands["diacritizer"], "--output", str(tmp_path), "--trials", "8", "--set", "eval_steps=2"]
    program = [sys.executable, str(Path(jobs.__file__)), json.dumps([call])]
    workers = [subprocess.Popen(program, env=os.environ | ENVIRONMENT, stderr=subprocess.PIPE, text=True) for _ in "ab"]
    logs = [worker.communicate(timeout=300)[1] for worker in workers]
    assert [worker.returncode for worker in workers] == [0, 0], logs
    study = optuna.load_study(study_name=None, storage=f"sqlite:///{tmp_path}/study.db")
    assert len(study.trials) == 8
    assert all(trial.state.name in ("COMPLETE", "PRUNED") for trial in study.trials)
