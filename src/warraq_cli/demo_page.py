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
from warraq_core.runtime.names import LARGE_DIACRITIZER
from warraq_core.transcription.transcriber import Transcriber

_LONGEST_TEXT = 50_000
_KEEP_FILES_SECONDS = 3600


def build_page(recognizer: str | None = None, punctuator: str | None = None, diacritizer: str | None = None) -> Any:
    """Each model is loaded when its tab is first used."""
    models = Models()
    punctuation = cache(lambda: models.punctuator(punctuator))
    diacritization = cache(lambda: models.diacritizer(diacritizer or LARGE_DIACRITIZER))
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
        options = DiacritizationOptions("pausal" if pausal else "all", return_html=True)
        return marked_up(stage().diacritize([(text, audio)], options)[0])

    with gradio.Row():
        with gradio.Column():
            text = gradio.Textbox(label="Arabic text", lines=4, rtl=True, max_length=_LONGEST_TEXT)
            audio = _recording("Its recording (optional)")
            pausal = gradio.Checkbox(label="No ending before a pause")
            button = gradio.Button("Add the marks", variant="primary")
        with gradio.Column():
            output = gradio.HTML(elem_id="vowelled")
    button.click(diacritize, [text, audio, pausal], output)


def marked_up(result: dict[str, Any]) -> str:
    """The editor's page, in a frame that lets it run and save but not reach the demo."""
    allowed = 'sandbox="allow-scripts allow-downloads" allow="clipboard-write"'
    style = "width:100%;height:38rem;border:1px solid #8884;border-radius:.5rem"
    return f'<iframe title="Vowelled text" {allowed} style="{style}" srcdoc="{html.escape(result["html"])}"></iframe>'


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
