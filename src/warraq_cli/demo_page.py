"""The demo's page. A Space needs only `build_page().launch()`."""

import html
import tempfile
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any

import gradio

from warraq_cli.models import Models
from warraq_core.diacritization.diacritizer import DiacritizationOptions, Diacritizer
from warraq_core.documents.transcripts import format_transcript
from warraq_core.errors import InputError
from warraq_core.punctuation.punctuator import Punctuator
from warraq_core.transcription.transcriber import Transcriber

_DOUBTFUL_BELOW = 0.7
_DOUBTFUL, _CHANGED = "border-bottom:3px dotted #d97706", "background:#22c55e40;border-radius:.3rem"
_LONGEST_TEXT = 50_000
_KEEP_FILES_SECONDS = 3600


def build_page(recognizer: str | None = None, punctuator: str | None = None, diacritizer: str | None = None) -> Any:
    """Each model is loaded when its tab is first used."""
    models = Models()
    punctuation = cache(lambda: models.punctuator(punctuator))
    diacritization = cache(lambda: models.diacritizer(*filter(None, [diacritizer])))
    transcription = cache(lambda: models.transcriber(recognizer, punctuator, diacritizer))
    lifetime = (_KEEP_FILES_SECONDS, _KEEP_FILES_SECONDS)
    with gradio.Blocks(title="Warraq", analytics_enabled=False, delete_cache=lifetime) as page:
        gradio.Markdown("# Warraq\nSpeech to finished text.")
        with gradio.Tab("Transcribe"):
            _transcription_tab(transcription)
        with gradio.Tab("Diacritize"):
            _diacritization_tab(diacritization)
        with gradio.Tab("Punctuate"):
            _punctuation_tab(punctuation)
    return page


def _explained(work: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(work)
    def run(*inputs: Any) -> Any:
        try:
            return work(*inputs)
        except InputError as error:
            raise gradio.Error(html.escape(str(error)), print_exception=False) from error

    return run


def _recording(label: str) -> Any:
    return gradio.Audio(label=label, sources=["upload", "microphone"], type="filepath")


def _transcription_tab(stage: Callable[[], Transcriber]) -> None:
    @_explained
    def transcribe(audio: str | None, language: str) -> tuple[str, str, str | None]:
        if not audio:
            raise InputError("Record or upload a clip first.")
        result = stage().transcribe([audio], language=language.strip() or None)[0]
        subtitles = format_transcript(result, "srt", audio)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "subtitles.srt"
            path.write_text(subtitles, encoding="utf-8")
            return result["text"], subtitles, download.move_resource_to_block_cache(path)

    with gradio.Row():
        with gradio.Column():
            audio = _recording("Recording")
            language = gradio.Textbox(label="Language code", placeholder="Detected if left empty")
            button = gradio.Button("Transcribe the clip", variant="primary")
        with gradio.Column():
            outputs = [gradio.Textbox(label=label, lines=5, interactive=False) for label in ("Transcript", "Subtitles")]
            download = gradio.DownloadButton("Download subtitles")
    button.click(transcribe, [audio, language], [*outputs, download])


def _diacritization_tab(stage: Callable[[], Diacritizer]) -> None:
    @_explained
    def diacritize(text: str, audio: str | None, pausal: bool) -> str:
        options = DiacritizationOptions("pausal" if pausal else "all", return_words=True)
        return marked_up(text, stage().diacritize([(text, audio)], options)[0])

    with gradio.Row():
        with gradio.Column():
            text = gradio.Textbox(label="Arabic text", lines=4, rtl=True, max_length=_LONGEST_TEXT)
            audio = _recording("Its recording (optional)")
            pausal = gradio.Checkbox(label="No ending before a pause")
            button = gradio.Button("Add the marks", variant="primary")
        with gradio.Column():
            output = gradio.HTML(elem_id="vowelled")
    button.click(diacritize, [text, audio, pausal], output)


def marked_up(text: str, result: dict[str, Any]) -> str:
    pieces, copied = [], 0
    for word in result["words"]:
        start, end = word["span"]
        styles = [_DOUBTFUL] * (word["confidence"] < _DOUBTFUL_BELOW) + [_CHANGED] * word.get("changed_by_audio", False)
        tag = f'<span style="{";".join(styles)}" title="{word["confidence"]:.0%} sure">'
        pieces += [html.escape(text[copied:start]), tag, html.escape(word["text"]), "</span>"]
        copied = end
    note = f'<span style="{_DOUBTFUL}">Doubtful</span> &nbsp; <span style="{_CHANGED}">Changed by the sound</span>'
    if result.get("used_audio") is False:
        note += "<br>The recording does not fit the text, so the marks come from the text alone."
    body = "".join(pieces) + html.escape(text[copied:])
    style = "font:2rem/2.2 'Noto Naskh Arabic',Amiri,serif;white-space:pre-wrap;text-align:right"
    return f'<p dir="rtl" lang="ar" style="{style}">{body}</p><p>{note}</p>'


def _punctuation_tab(stage: Callable[[], Punctuator]) -> None:
    @_explained
    def punctuate(text: str) -> str:
        result = stage().punctuate([text])[0]
        if "unknown_scripts" in result:
            gradio.Warning(f"This model does not know {', '.join(result['unknown_scripts'])} script.")
        return result["text"]

    with gradio.Row():
        text = gradio.Textbox(label="Type without punctuation", lines=8, max_length=_LONGEST_TEXT)
        output = gradio.Textbox(label="Punctuated", lines=8, interactive=False)
    text.change(punctuate, text, output, trigger_mode="always_last", show_progress="hidden")
