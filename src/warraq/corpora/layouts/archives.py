"""Zip and tar files, unpacked once into the cache."""

import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from warraq.corpora.folder import Folder
from warraq_core.errors import InputError
from warraq_core.runtime.cache import PARTIAL, Lease, cache_folder, fingerprint

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
# Rows hold only paths, so their files are kept for as long as the process runs.
_leases: list[Lease] = []


def is_archive(name: object) -> bool:
    return str(name).lower().endswith(ARCHIVE_SUFFIXES)


def unpacked(files: Mapping[str, Path]) -> Folder:
    """A folder of just these files, under these names. An archive becomes a folder of its name."""
    stamps = ((name, path.resolve(), path.stat().st_size, path.stat().st_mtime_ns) for name, path in files.items())
    root = cache_folder("corpora") / fingerprint(ascii(stamp).encode() for stamp in sorted(stamps))
    if not root.exists():
        with tempfile.TemporaryDirectory(dir=root.parent, prefix=PARTIAL) as staging:
            _leases.append(Lease(Path(staging)))
            staged = Path(staging, "entry")
            (staged / "files").mkdir(parents=True)
            # Links come last, so that no archive can write through one.
            for name in sorted(files, key=lambda name: not is_archive(name)):
                _place(files[name], staged / "files" / name)
            try:
                staged.rename(root)
            except OSError:
                if not root.exists():  # else another process has just done the same
                    raise
    _leases.append(Lease(root))
    return Folder(root / "files", confined=True)


def _place(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if not is_archive(target):
        target.unlink(missing_ok=True)
        target.symlink_to(source.resolve())
        return
    suffix = next(suffix for suffix in ARCHIVE_SUFFIXES if target.name.lower().endswith(suffix))
    folder = target.with_name(target.name[: -len(suffix)] or "archive")
    try:
        if suffix == ".zip":
            with zipfile.ZipFile(source) as zipped:
                zipped.extractall(folder)
        else:
            with tarfile.open(source) as tarred:
                tarred.extractall(folder, filter="data")
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{target.name} cannot be unpacked ({str(error).splitlines()[0]})") from error
