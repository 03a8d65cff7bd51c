"""Writes that either finish or leave what was there before."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

BUNDLED = Path(__file__).parents[2] / "warraq" / "bundled"


@contextmanager
def staging_in(folder: Path) -> Iterator[Path]:
    """An empty folder that only the user can read, on the same disk as `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".partial-") as staging:
        yield Path(staging)


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """A place to write, which becomes `path` if the block ends well."""
    if path.exists() and not path.is_file() and not path.is_dir():
        yield path  # a device or a pipe, which must not be replaced
        return
    path = path.resolve()
    with staging_in(path.parent) as staging:
        yield staging / path.name
        put_in_place(staging / path.name, path)


def put_in_place(staged: Path, path: Path, like: Path | None = None) -> None:
    """The file gets the access of the one that it replaces, or else of `like`, or else of any new file."""
    # Libraries that write through a temporary file leave its mode, 0600, whatever the umask.
    new_file = staged.with_name(".new" if staged.name != ".new" else ".newer")
    new_file.touch()
    source = next(each for each in (path, like, new_file) if each is not None and each.is_file())
    _copy_access(source.stat(), staged)
    new_file.unlink()
    path.parent.mkdir(parents=True, exist_ok=True)
    staged.replace(path)


def _copy_access(wanted: os.stat_result, path: Path) -> None:
    mode, found = stat.S_IMODE(wanted.st_mode), path.stat()
    if found.st_gid != wanted.st_gid:
        try:
            os.chown(path, -1, wanted.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG  # the group's rights must not pass to another group
    if found.st_uid != wanted.st_uid:
        with suppress(OSError):  # only root may give a file away
            os.chown(path, wanted.st_uid, -1)
    if stat.S_IMODE(found.st_mode) != mode:  # disks without modes refuse any change
        path.chmod(mode)


def is_same(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    """Whether both exist and are one file or folder, through links of either kind."""
    try:
        return Path(first).samefile(second)
    except (OSError, ValueError):
        return False


def file_digest(path: Path) -> bytes:
    """Of the content, which can change while size and date stay. Empty for a file that is missing, or a pipe."""
    import hashlib

    import xxhash

    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).digest()


def write_text(path: Path, text: str) -> None:
    with staged_file(path) as staged:
        staged.write_text(text, encoding="utf-8", newline="")
