import doctest
import re
import shlex
from pathlib import Path

import pytest
import tiny

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.mark.real
def test_the_python_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    outcome = doctest.testfile("README.md", module_relative=False, encoding="utf-8")
    assert (outcome.failed, outcome.attempted > 5) == (0, True)


def test_the_commands(command, encoder, whistled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my-recordings").symlink_to(whistled)
    tiny.write_wav(Path("interview.m4a"), tiny.whistle("ab ko"))
    small = ["--base", encoder, *tiny.settings(max_steps=100, learning_rate=0.01, head_size=32, eval_steps=100)]
    for line in re.findall(r"(?:^|\.venv/bin/)warraq (.*)", README, re.MULTILINE):
        assert command(*shlex.split(line), *(small if line.startswith("train") else [])).status == 0
    assert "-->" in Path("interview.srt").read_text()


def test_ci_runs_the_readmes_test_command():
    assert re.search(r".*\.venv/bin/pytest", README)[0] in (ROOT / ".ci/run").read_text()


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
