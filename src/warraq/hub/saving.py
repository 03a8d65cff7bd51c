"""Puts a model in a folder, in the place of an earlier one and of nothing else."""

import filecmp
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from warraq.hub.cards import has_users_words
from warraq_core.runtime.files import put_in_place, staging_in
from warraq_core.runtime.model_files import CARD, CONFIG, CURVES, LIST, SavedModel, digest, list_of, refuse_others_files

logger = logging.getLogger(__name__)


@contextmanager
def staged_model(folder: Path) -> Iterator[Path]:
    """A folder to fill. If the block ends well, its files become the model in `folder`, and are listed there."""
    with staging_in(folder) as staging:
        yield staging
        _replace_model(staging, folder)


def _replace_model(staging: Path, folder: Path) -> None:
    names = {path.relative_to(staging).as_posix() for path in staging.rglob("*") if path.is_file()} - {LIST}
    (staging / LIST).write_bytes(list_of(names, None))
    old, new = SavedModel.in_folder(folder), SavedModel.in_folder(staging)
    earlier, kept = old.written_by_warraq, old.outliving(new)
    card_digest = digest(new.read(CARD)) if CARD in names else None
    if has_users_words(old):
        names, kept, card_digest = names - {CARD}, kept | (earlier & {CARD}), None
        if CARD in earlier and old.config.get("card") != new.config.get("card"):
            logger.warning("%s has your edits, so it is kept. It still describes the earlier model", folder / CARD)
    names -= {name for name in (CARD, CURVES) if name not in earlier and _is_taken(folder / name)}
    already_there = {name for name in names - earlier if _is_equal(name, staging, folder)}
    refuse_others_files(folder, {LIST, *names} - already_there)

    def record(listed: Iterable[str]) -> None:
        (staging / LIST).write_bytes(list_of(listed, card_digest))
        put_in_place(staging / LIST, folder / LIST, like=folder / CONFIG)

    record(earlier | names)  # first, so that a save which is cut short can be made again
    for name in earlier - names - kept - {LIST}:
        _remove(folder, name)
    # The config goes last: a folder without it is not yet a model.
    for name in sorted(names, key=lambda name: name == CONFIG):
        put_in_place(staging / name, folder / name, like=folder / CONFIG)
    record(names | kept)


def _is_taken(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _is_equal(name: str, staging: Path, folder: Path) -> bool:
    """True of a processor that the user saved there first, which lacks only the model's `auto_map`."""
    if not (folder / name).is_file() or "/" in name:
        return False
    if name.endswith("_config.json"):
        ours, theirs = (SavedModel.in_folder(each).json(name) | {"auto_map": None} for each in (staging, folder))
        return ours == theirs
    return filecmp.cmp(staging / name, folder / name, shallow=False)


def _remove(folder: Path, name: str) -> None:
    path = folder / name
    if path.parent.resolve().is_relative_to(folder.resolve()):  # a linked subfolder may be another model's
        path.unlink()
        if path.parent != folder:
            with suppress(OSError):  # it holds something else
                path.parent.rmdir()
