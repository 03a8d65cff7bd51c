"""A table's cell that holds the sound itself, or its file's name."""

import struct
from collections.abc import Mapping

from warraq.corpora.rows import cell_text
from warraq_core.errors import InputError


def name_in(cell: object) -> str:
    if isinstance(cell, Mapping):
        return cell_text(cell.get("path")).strip()
    return "" if isinstance(cell, bytes | list) else cell_text(cell).strip()


def holds_sound(cell: object) -> bool:
    if isinstance(cell, Mapping):
        return isinstance(cell.get("bytes"), bytes) or cell.get("array") is not None
    return isinstance(cell, bytes | list)


def sound_in(cell: object, row: Mapping[str, object]) -> bytes | None:
    """The bytes of an audio file. Samples that are no sound give an empty one, so that only their row fails."""
    if not holds_sound(cell):
        return None
    fields = cell if isinstance(cell, Mapping) else {"bytes" if isinstance(cell, bytes) else "array": cell}
    if isinstance(data := fields.get("bytes"), bytes):
        return data
    from warraq_core.audio.decoding import SAMPLE_RATE, load_audio

    rate = fields.get("sampling_rate") or row.get("sampling_rate") or row.get("sample_rate")
    if not isinstance(rate, int | float):
        raise InputError("a column of audio samples needs their sampling_rate")
    try:
        data = load_audio({"array": fields["array"], "sampling_rate": rate}).astype("<f4").tobytes()
    except (ValueError, TypeError):
        return b""
    float_mono = struct.pack("<IHHIIHH", 16, 3, 1, SAMPLE_RATE, 4 * SAMPLE_RATE, 4, 32)
    body = b"WAVEfmt " + float_mono + b"data" + struct.pack("<I", len(data)) + data
    return b"RIFF" + struct.pack("<I", len(body)) + body
