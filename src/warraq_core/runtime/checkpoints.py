"""The checkpoints of one training run, told from any others that lie in the same place."""

import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from warraq_core.errors import InputError
from warraq_core.runtime.files import staging_in

CHECKPOINTS = "checkpoints"
_MARK = "warraq_checkpoint.txt"


@dataclass(frozen=True)
class Checkpoints:
    """They are kept in `home` or, while that holds checkpoints of others, in `home`-2, `home`-3 and so on."""

    home: Path

    def free_folder(self) -> Path:
        """One where `Trainer` may remove old checkpoints as it goes."""
        folders = (self.home.with_name(f"{self.home.name}-{n}") if n > 1 else self.home for n in count(1))
        return next(each for each in folders if not each.is_file() and all(map(_is_own, each.glob("checkpoint-*"))))

    def own(self) -> list[Path]:
        return [path for folder in self._folders() for path in folder.glob("checkpoint-*") if _is_own(path)]

    def remove(self) -> None:
        for checkpoint in self.own():
            with staging_in(checkpoint.parent) as trash:  # moved first, so that none is ever left without its mark
                checkpoint.rename(trash / checkpoint.name)
        for folder in self._folders():
            if not folder.is_symlink() and not any(folder.iterdir()):
                folder.rmdir()

    def _folders(self) -> list[Path]:
        pattern = re.compile(rf"{re.escape(self.home.name)}(-\d+)?")
        return [path for path in self.home.parent.glob("*") if pattern.fullmatch(path.name) and path.is_dir()]


def mark_checkpoint(path: Path) -> None:
    path.mkdir(parents=True, exist_ok=True)
    (path / _MARK).write_bytes(_place(path))


def _is_own(path: Path) -> bool:
    """The mark names the checkpoint's place, so a copy that the user made to keep is not ours."""
    return not path.is_symlink() and (path / _MARK).is_file() and (path / _MARK).read_bytes() == _place(path)


def _place(path: Path) -> bytes:
    return f"{path.parent.name}/{path.name}".encode(errors="replace")


def job_record(output: Path) -> Path:
    """The file that names the data and settings of an unfinished run."""
    return output / CHECKPOINTS / "job.txt"


def unfinished_job(output: Path) -> str | None:
    record = job_record(output)
    if not record.exists() and not record.parent.is_file():
        return None
    if not record.is_file() or not re.fullmatch(rb"[0-9a-f]{64}", record.read_bytes()):
        taken = record if record.exists() else record.parent
        raise InputError(f"training needs the place of {taken}, which Warraq did not write; choose another folder")
    return record.read_text()
