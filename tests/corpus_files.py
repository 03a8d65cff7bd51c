"""Small corpora, written from a dict of file names and contents."""

import tiny

from warraq.corpora.layouts.choice import read_rows
from warraq.corpora.rows import CorpusOptions


def write(root, files):
    """A number stands for that many seconds of sound."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, int | float):
            tiny.write_wav(root / name, tiny.noise(content))
        else:
            (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def pairs(source, root=None, **options):
    """Each row's text, its recording if that exists, and its times if it has them."""
    return [
        (
            row.text,
            row.path.relative_to(root or source).as_posix() if row.path.exists() else None,
            *(round(time, 4) for time in row.span if time is not None),
        )
        for row in read_rows(source, CorpusOptions(**options))
    ]
