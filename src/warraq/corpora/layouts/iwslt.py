"""The layout of IWSLT and MuST-C: `txt/train.yaml` lists segments, and `txt/train.LANGUAGE` has a line for each."""

import re
from pathlib import Path

from warraq.corpora.folder import Folder
from warraq.corpora.layouts.table import listed_rows, numbered
from warraq.corpora.rows import CorpusOptions, SpeechRow
from warraq_core.documents.tables import column_key
from warraq_core.documents.text import read_text
from warraq_core.errors import InputError


def iwslt_rows(listing: Path, folder: Folder, options: CorpusOptions) -> list[SpeechRow]:
    """`folder` holds `txt/` and `wav/`. Each language is a column, so `--text-column` can name it."""
    segments = _segments(listing, options.encoding)
    files = {
        column_key(path.suffix[1:]): path for path in sorted(listing.parent.iterdir()) if path.stem == listing.stem
    }
    del files["yaml"]
    if options.needs_text:
        language = column_key(options.text_column or _spoken_language(list(files), listing))
        if language not in files:
            raise InputError(f"{listing.with_suffix('.' + language)}, which would hold the transcripts, is missing")
        lines = read_text(files[language], options.encoding).removesuffix("\n").split("\n")
        if len(lines) < len(segments) or any(map(str.strip, lines[len(segments) :])):
            raise InputError(
                f"{files[language]} has {len(lines)} lines for the {len(segments)} segments of {listing.name}"
            )
        segments = [segment | {"text": line.strip()} for segment, line in zip(segments, lines, strict=False)]
    return listed_rows({"": numbered(segments, listing)}, listing, folder, CorpusOptions(needs_text=options.needs_text))


def _segments(listing: Path, encoding: str | None) -> list[dict[str, object]]:
    import yaml

    try:
        # The base loader builds only strings, lists and dicts, so that the speaker 007 stays as typed.
        segments = yaml.load(read_text(listing, encoding), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise InputError(f"{listing} is not YAML ({' '.join(str(error).split())})") from error
    if not isinstance(segments, list) or not all(isinstance(each, dict) and "wav" in each for each in segments):
        raise InputError(f"{listing} must be a list of segments, each with wav, offset and duration")
    return segments


def _spoken_language(languages: list[str], listing: Path) -> str:
    """A folder such as `en-de` says which text is the transcript and which the translation."""
    for folder in listing.parents[:5]:
        pairs = re.findall(r"(?<![a-z])(?=([a-z]{2,3})[-_]([a-z]{2,3})(?![a-z]))", folder.name.lower())
        for spoken, translated in pairs:
            if translated in languages and (spoken in languages or len(folder.name) == len(spoken + translated) + 1):
                return spoken
    if len(languages) == 1:
        return languages[0]
    if not languages:
        raise InputError(f"{listing} has no transcripts beside it, such as {listing.stem}.en with a line a segment")
    raise InputError(f"{listing}: the transcript could be {' or '.join(languages)}; choose with --text-column")
