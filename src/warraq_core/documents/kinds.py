"""Tells what kind of file a text or a name is, and names the kinds that Warraq does not write."""

import re
from itertools import islice
from pathlib import Path

from warraq_core.documents.text import marked_encoding

NAMES = {
    "text": "plain text",
    "srt": "SRT",
    "vtt": "WebVTT",
    "sbv": "SBV",
    "ass": "ASS",
    "html": "HTML",
    "md": "Markdown",
    "ctm": "CTM",
    "json": "JSON",
    "csv": "a table",
    "docx": "a Word document",
    "xlsx": "an Excel workbook",
}
BINARY = ("docx", "xlsx")
_SUFFIXES = {f".{kind}": kind for kind in NAMES if kind != "text"} | {
    **{".ssa": "ass", ".htm": "html", ".xhtml": "html", ".markdown": "md", ".jsonl": "json", ".ndjson": "json"},
    **{".tsv": "csv", ".docm": "docx", ".dotx": "docx", ".xlsm": "xlsx"},
}
_OTHER_SUFFIXES = {
    "XML": "xml svg xlf xliff tmx tei trs flextext",
    "TTML": "ttml dfxp",
    "an ELAN file": "eaf",
    "a Praat TextGrid": "textgrid",
    "a subtitle format other than SRT, WebVTT, SBV and ASS": "sub smi sami scc stl",
    "an annotation file": "stm rttm conll conllu cha",
    "a settings file": "yaml yml toml ini cfg properties",
    "a translation catalogue": "po pot",
    "LaTeX": "tex bib",
    "reStructuredText": "rst",
    "source code": "py ipynb js jsx ts tsx css c h cpp java go rs rb php sh sql",
    "an e-mail": "eml mbox",
    "PDF": "pdf",
    "RTF": "rtf",
    "an older Office file": "doc xls ppt",
    "a PowerPoint file": "pptx",
    "an OpenDocument file": "odt ods odp",
    "an EPUB book": "epub",
    "a Parquet table": "parquet",
    "a compressed file": "zip gz bz2 xz",
}
_OTHER_STARTS = {
    "PDF": r"%PDF-",
    "RTF": r"\{\\rtf",
    "a Praat TextGrid": r'File type = "ooTextFile',
    "an ELAN file": r"(?:<\?xml[^>]*>\s*)?<ANNOTATION_DOCUMENT",
    "XML": r"<\?xml|<(?:svg|tt) [^>]*xmlns",
    "LaTeX": r"\\documentclass",
    "source code": r"#!/",
}
ARROW = r"(?:[-–—]+ ?>|→)"
TIMING = re.compile(
    rf"[\s\ufeff]*(?:(?:\d+\s+)?-?\d+:[\d:.,; ]*{ARROW}|\d+:\d+:\w+\.\w+ ?, ?\d+:\d+:\w+\.\w+\s*$)",
)
_SECONDS = r"\d+(?:\.\d*)?(?:e-?\d+)?|\.\d+|\*"
CTM_LINE = re.compile(
    rf"\s*(?P<recording>\S+)\s+(?P<channel>\S+)\s+(?P<start>{_SECONDS})\s+(?P<duration>{_SECONDS})\s+(?P<word>\S+)"
    r"(?:\s+(?:[-+.\deE]+|NA)(?:\s+\S+){0,2})?\s*$"
)
FRONT_MATTER = re.compile(
    r"(?s)\ufeff?(---|\+\+\+)[ \t]*[\r\n]+(?=#|[\w\"-]+ ?[:=]).*?[\r\n](?:\1|\.\.\.)[ \t]*(?![^\r\n])"
)
_JSON = (
    r'\{\s*(?:"[^"\n]*"\s*:|\}\s*$)|\[\s*(?:\{\s*"|\[\s*[\d"{]|"[^"\n]*"\s*(?:,\s*"|\]\s*$)|[\d.]+,[\s\d.,-]*\]\s*$)'
)
_PAGE = (
    r"(?is)(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*<(?:!doctype html|(?:html|head|body|div|p|h[1-6]|table|[uo]l)[\s>])"
)
_PAGE_PART = r"(?i)</(?:script|style|html|body|pre)>"
_MARKDOWN = r"\A#{1,6} \S|^#{2,6} \S|^\|? *:?-{3,}:? *\| *:?-{3,}"
_FENCE = r"(?m)^```[\w ]*\r?$"
_HEADER = r"(?i)(?=.*[,;\t|])(?=.*(?:text|sentence|transcript|word))(?:\"?[\w -]{0,30}\"?(?:[,;\t|](?! )|\s*$))+$"
_SETTINGS_ONLY = r".*\d(?:\s+\S+:\S+)*\s*"
_HEAD = 20_000
_LINES_ABOVE_CUES = 5


def suffix_of(path: Path | None) -> str:
    """That of the content, if the file is compressed."""
    suffixes = [] if path is None else [suffix.lower() for suffix in path.suffixes]
    return next((suffix for suffix in reversed(suffixes) if suffix not in (".gz", ".bz2", ".xz")), "")


def promised_by(suffix: str) -> str | None:
    """The kind that a suffix stands for, or the name of one that Warraq does not write."""
    others = (name for name, suffixes in _OTHER_SUFFIXES.items() if suffix.lower()[1:] in suffixes.split())
    return _SUFFIXES.get(suffix.lower()) or next(others, None)


def fitting_suffixes(kind: str, read_as: str) -> list[str]:
    """What a file of this kind may be called, if the one that it came from ended in `read_as`."""
    own = [suffix for suffix, each in _SUFFIXES.items() if each == kind] or [".txt", ".md", ".markdown"]
    if read_as in own and kind in ("json", "csv", *BINARY):
        return [read_as]  # .csv is not .tsv, nor .json .jsonl
    return [*own, read_as]


def is_webvtt(text: str) -> bool:
    return text[:100].lstrip("\ufeff \t\r\n").startswith("WEBVTT")


def kind_of(text: str, suffix: str = "") -> str:
    """A key of `NAMES`, or the name of another kind. The content has the last word where it is unmistakable."""
    head, promised = text[:_HEAD].lstrip("\ufeff \t\r\n"), promised_by(suffix)
    lines = [line for line in islice(head.splitlines(), 200) if line.strip()]
    if promised not in (None, "srt", "vtt", "sbv", *BINARY):
        return str(promised)
    if is_webvtt(head):
        return "vtt"
    if re.match(r"(?i)\[Script Info\]", head):
        return "ass"
    timings = filter(TIMING.match, lines if promised else lines[:_LINES_ABOVE_CUES])
    if (timing := next(timings, None)) and re.fullmatch(_SETTINGS_ONLY, timing):
        return "srt" if ">" in timing or "→" in timing else "sbv"
    if head.startswith(("{", "[")) and re.match(_JSON, head):
        return "json"
    if "<" in head and re.match(_PAGE, head):
        return "html"
    if head[:1] in "%{F<\\#" and (other := [name for name, start in _OTHER_STARTS.items() if re.match(start, head)]):
        return other[0]
    if FRONT_MATTER.match(head) or (len(lines) > 1 and re.search(_FENCE if suffix else f"{_FENCE}|{_MARKDOWN}", head)):
        return "md"
    if "</" in head and re.search(_PAGE_PART, head):
        return "html"
    rows = [line for line in lines[:-1] or lines if not line.startswith(";;")]
    if rows and all(map(_is_plainly_ctm, rows[:10])):
        return "ctm"
    return "csv" if len(lines) > 1 and _is_header(lines[0]) else "text"


def _is_plainly_ctm(line: str) -> bool:
    match = CTM_LINE.match(line)
    return match is not None and len(match["channel"]) == 1 and "." in match["start"] and "." in match["duration"]


def _is_header(line: str) -> bool:
    if len(line) > 1000 or not re.match(_HEADER, line):
        return False
    from warraq_core.documents.formats.rows import text_columns
    from warraq_core.documents.tables import find_separator

    return find_separator(line, text_columns(None)) is not None


def is_undecided(head: str) -> bool:
    """Whether what a live pipe has given so far may yet turn out to be the start of a format."""
    start = head.lstrip()
    unfinished = r'[\s\d:.,>-]*|\d[\s\d:.,]*-+>[^\n]*|[\[{\s]*(?:"[^"\n]*"?\s*)?|<[^\s>]*(?:(?<=doctype|DOCTYPE)[^>]*)?'
    return len(head) < 500 and ("WEBVTT".startswith(start) or bool(re.fullmatch(unfinished, start)))


def binary_kind(head: bytes, encoding: str | None) -> str | None:
    """`zip`, or the name of what the first bytes show, unless they may be text in some encoding."""
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return "zip"
    if head.startswith((b"%PDF-", b"\xd0\xcf\x11\xe0")):
        return "PDF" if head.startswith(b"%") else "an older or password-protected Office file"
    if marked_encoding(head) or re.search("16|32", encoding or "") or not re.search(rb"[\0-\6]", head):
        return None
    import filetype

    if found := filetype.guess(head):
        return f"a file of type {found.extension.upper()} ({found.mime})"
    unmarked = ("".join(head.decode(f"utf-16-{order}", "ignore").split()) for order in ("le", "be"))
    is_stray = len(re.findall(rb"[\0-\6]", head)) <= 1 + len(head) // 100
    return None if is_stray or any(map(str.isprintable, unmarked)) else "a binary file"
