"""What a command may write to. Each check comes before the work, so that none of it is wasted."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from warraq_cli.failures import Refusal

Source = str | Path | None

# Names that tell other programs what a file holds. Any text may be called .txt.
_FORMAT_SUFFIXES = (
    *(".srt", ".vtt", ".sbv", ".ass", ".ssa", ".sub", ".ttml", ".lrc", ".ctm", ".eaf", ".textgrid", ".trs"),
    *(".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xml", ".yaml", ".yml", ".html", ".htm", ".xhtml"),
    *(".docx", ".doc", ".odt", ".rtf", ".pdf", ".epub", ".xlsx", ".xls", ".ods", ".pptx", ".png", ".jpg", ".svg"),
    *(".parquet", ".arrow", ".safetensors", ".pt", ".db", ".zip", ".tar", ".gz", ".bz2", ".xz", ".zst"),
)


def names_folder(typed: str) -> bool:
    """Asked of the text as typed, since `Path` drops a final slash."""
    return typed.endswith(("/", os.sep, "/.")) or Path(typed).is_dir()


def output_file(typed: str) -> Path:
    if names_folder(str(typed)):
        raise Refusal(f"{typed} is a folder; --output names a file")
    return Path(typed)


def check_output(output: Path | None, overwrite: bool, inputs: Iterable[Source] = (), rewrites: Source = None) -> None:
    """No input is ever replaced, but for `rewrites`: the document that the result is a new version of."""
    if output is not None:
        check_outputs([output], overwrite, inputs, rewrites)


def check_outputs(outputs: Iterable[Path], overwrite: bool, inputs: Iterable[Source], rewrites: Source = None) -> None:
    existing = {}
    for output in outputs:
        if output.is_dir():
            raise Refusal(f"{output} is a folder; --output names a file")
        if output.is_file():
            existing[_identity(output)] = output
        if output.is_file() or not output.exists():
            _check_writable(output.resolve().parent)
    for source in filter(None, inputs) if existing else ():
        for file in _files_of(Path(source)) if source != rewrites else ():
            if same := existing.get(_identity(file)):
                what = "an input" if file == Path(source) else f"a part of {source}, an input"
                raise Refusal(f"{same} is {what} of this command, and is never replaced; choose another --output")
    if existing and not overwrite:
        raise Refusal(f"{next(iter(existing.values()))} exists; pass --overwrite to replace it")


def check_apart_from_corpus(output: Path | None, rows: Iterable[Mapping[str, Mapping[str, str]]]) -> None:
    """A table may name recordings anywhere, and their transcripts may lie beside them."""
    recordings = (Path(row["audio"]["path"]) for row in rows if row.get("audio", {}).get("path"))
    check_output(output, True, (file for path in recordings for file in (path, path.parent / f"{path.stem}.txt")))


def check_suffix(output: Path | None, *fitting: str, what: str) -> None:
    """Refuses a name that promises another format than the one that will be written."""
    if output is None or output.suffix.lower() in map(str.lower, fitting):
        return
    from warraq_core.documents.corpus_kinds import AUDIO_SUFFIXES

    if output.suffix.lower() in (*_FORMAT_SUFFIXES, *AUDIO_SUFFIXES):
        raise Refusal(f"the result is {what}, so {output} is the wrong name; end it in {fitting[0]}, or see --format")


def check_own_folder(output: Path, inputs: Iterable[Source]) -> None:
    from warraq_core.runtime.files import is_same

    if output.exists() and not output.is_dir():
        raise Refusal(f"{output} holds data; give --output a folder of its own")
    if any(is_same(output, source) for source in filter(None, inputs)):
        raise Refusal(f"{output} holds data or a model that this command reads; give --output a folder of its own")
    _check_writable(output.resolve())


def check_model_folder(output: Path, overwrite: bool, stage: str, inputs: Iterable[Source]) -> None:
    """`--overwrite` lets a model join other files, and replace one that Warraq saved. It never replaces the rest."""
    from warraq_core.runtime.checkpoints import CHECKPOINTS
    from warraq_core.runtime.model_files import LIST, STAGE_FILES, SavedModel, refuse_others_files

    inputs = list(inputs)
    check_own_folder(output, inputs)
    # A failed run may leave its logs there.
    entries = [path for path in output.glob("*") if path.name != CHECKPOINTS or any(path.glob("checkpoint-*"))]
    if entries and not overwrite:
        raise Refusal(f"{output} is not empty; choose another folder, or pass --overwrite")
    refuse_others_files(output, [LIST, *STAGE_FILES[stage]])
    replaced = (output / name for name in SavedModel.in_folder(output).written_by_warraq)
    check_outputs(replaced, True, [source for source in inputs if source and Path(source).is_file()])


def check_apart_from_runs(output: Path, inputs: Iterable[Source]) -> None:
    """Training clears its checkpoints and replaces each seed's model, so it cannot also start from one."""
    for source in filter(None, inputs):
        path = Path(source).resolve()
        inside = path.relative_to(output.resolve()).as_posix() if path.is_relative_to(output.resolve()) else ""
        if re.match(r"(seed-\d+|checkpoints(-\d+)?/checkpoint-\d+)(/|$)", inside):
            raise Refusal(f"{source} is an input, and training would replace it; choose another --output")


def _files_of(source: Path) -> Iterator[Path]:
    """The files that reading `source` may open. No reader opens a page in a folder, so reports can be kept there."""
    from warraq_core.runtime.model_files import SavedModel

    if not source.is_dir():
        yield source
    elif "model_type" in (model := SavedModel.in_folder(source)).config:
        yield from (source / name for name in model.files)
    else:
        yield from (path for path in source.rglob("*") if path.suffix.lower() != ".html")


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every link to a file."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino


def _check_writable(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir():
        raise Refusal(f"{nearest} is a file, so nothing can be written under it")
    if not os.access(nearest, os.W_OK):
        raise Refusal(f"{nearest} cannot be written to")
