"""Writes that either finish or leave what was there before."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

BUNDLED = Path(__file__).parents[2] / "warraq" / "bundled"


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """A place to write, which becomes `path` if the block ends well."""
    if path.exists() and not path.is_file() and not path.is_dir():
        yield path  # a device or a pipe, which must not be replaced
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as staging:
        staged = Path(staging) / path.name
        yield staged
        staged.replace(path)


@contextmanager
def staged_folder(folder: Path, stale: Iterable[str] = ()) -> Iterator[Path]:
    """A folder to fill, whose entries move into `folder` if the block ends well.

    Files there that match a `stale` pattern and are not replaced belong to an earlier model, and are removed.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".partial-") as staging:
        yield Path(staging)
        for path in [path for pattern in stale for path in folder.glob(pattern)]:
            if not (Path(staging) / path.relative_to(folder)).exists():
                path.unlink(missing_ok=True)
        # The config goes last: a folder without it is not yet a model.
        for entry in sorted(Path(staging).iterdir(), key=lambda entry: entry.name == "config.json"):
            if (folder / entry.name).is_dir():
                shutil.rmtree(folder / entry.name)
            entry.replace(folder / entry.name)


def write_text(path: Path, text: str) -> None:
    with staged_file(path) as staged:
        staged.write_text(text, encoding="utf-8", newline="")
