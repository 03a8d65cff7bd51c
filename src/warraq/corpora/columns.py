"""Which of a table's columns holds the recording, the transcript and the speaker."""

from collections.abc import Collection, Sequence

from warraq.corpora.rows import CorpusOptions
from warraq_core.documents.corpus_kinds import TEXT_COLUMNS
from warraq_core.documents.tables import column_key
from warraq_core.errors import InputError

_SPEAKER_COLUMNS = ("speaker", "speaker_id", "client_id", "speaker_name", "spk_id")


def choose_column(columns: Collection[str], known: Sequence[str], chosen: str | None, where: object) -> str | None:
    if chosen is not None and column_key(chosen) not in columns:
        raise InputError(f"{where} has no column {chosen!r}; it has {', '.join(columns)}")
    return column_key(chosen) if chosen is not None else next((name for name in known if name in columns), None)


def text_column(columns: Collection[str], options: CorpusOptions, where: object) -> str | None:
    candidates = [name for name in TEXT_COLUMNS[:4] if name in columns]
    if len(candidates) > 1 and options.text_column is None and options.needs_text:
        raise InputError(f"{where}: the transcript could be {' or '.join(candidates)}; choose with --text-column")
    return choose_column(columns, TEXT_COLUMNS, options.text_column, where)


def no_text_column(columns: Collection[str], where: object) -> InputError:
    return InputError(f"{where}: none of {', '.join(columns)} is the transcript; name it with --text-column")


def speaker_column(columns: Collection[str]) -> str | None:
    return next((name for name in _SPEAKER_COLUMNS if name in columns), None)
