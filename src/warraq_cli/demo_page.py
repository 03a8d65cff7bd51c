"""The demo's page. A Space needs only `build_page().launch()`."""

import html
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import gradio

from warraq_cli.demo_parts import STYLE, check_length, explained, language_note, recording_inputs, result_box, text_box
from warraq_cli.models import Models
from warraq_core.diacritization.diacritizer import DiacritizationOptions, Diacritizer
from warraq_core.documents.transcripts import to_subtitles
from warraq_core.errors import InputError
from warraq_core.punctuation.punctuator import Punctuator
from warraq_core.runtime.names import LARGE_DIACRITIZER
from warraq_core.transcription.transcriber import Transcriber

_KEEP_FILES_SECONDS = 3600


def build_page(recognizer: str | None = None, punctuator: str | None = None, diacritizer: str | None = None) -> Any:
    """Each model is loaded when its tab is first used."""
    models = Models()
    punctuation = cache(lambda: models.punctuator(punctuator))
    diacritization = cache(lambda: models.diacritizer(diacritizer or LARGE_DIACRITIZER))
    transcription = cache(lambda: models.transcriber(recognizer, punctuator, diacritizer))
    lifetime = (_KEEP_FILES_SECONDS, _KEEP_FILES_SECONDS)
    with gradio.Blocks(title="Warraq", analytics_enabled=False, delete_cache=lifetime) as page:
        gradio.HTML(f"{STYLE}<h1>Warraq</h1><p>Speech to finished text.</p>")
        with gradio.Tab("Transcribe"):
            _transcription_tab(transcription)
        with gradio.Tab("Diacritize"):
            _diacritization_tab(diacritization)
        with gradio.Tab("Punctuate"):
            _punctuation_tab(punctuation)
    return page


def _transcription_tab(stage: Callable[[], Transcriber]) -> None:
    def transcribe(file: str | None, recorded: str | None, language: str) -> tuple[str, str, str, Any]:
        if not (audio := file or recorded):
            raise InputError("Record or upload a clip first.")
        result = stage().transcribe([audio], language=language.strip() or None)[0]
        for start, end in (part["timestamp"] for part in result.get("left_out", ())):
            gradio.Warning(f"The speech from {start:.0f} to {end:.0f} s could not be recognised.", duration=None)
        if not result["text"]:
            raise InputError("No words were found in this recording.")
        subtitles = to_subtitles(result)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"{Path(audio).stem}.srt"
            path.write_text(subtitles, encoding="utf-8")
            offer = gradio.update(value=download.move_resource_to_block_cache(path), interactive=True)
        return result["text"], language_note(result), subtitles, offer

    with gradio.Row():
        with gradio.Column():
            recording = recording_inputs("A recording or a video")
            language = gradio.Textbox(label="Language code", placeholder="Detected if left empty")
            button = gradio.Button("Transcribe the clip", variant="primary")
            notice = gradio.HTML()
        with gradio.Column():
            transcript = result_box("Transcript", 5)
            found = gradio.Textbox(label="Language spoken", interactive=False)
            boxes = [transcript, found, result_box("Subtitles", 5)]
            download = gradio.DownloadButton("Download subtitles", interactive=False)
    outputs = [*boxes, download]
    # The last clip's results must not pass for this one's, while it runs or if it fails.
    cleared = button.click(
        lambda: ("", "", "", gradio.update(value=None, interactive=False), ""), outputs=[*outputs, notice]
    )
    run = explained(transcribe, outputs, notice)
    cleared.then(run, [*recording, language], [*outputs, notice], show_progress_on=transcript)


def _diacritization_tab(stage: Callable[[], Diacritizer]) -> None:
    def diacritize(text: str, file: str | None, recorded: str | None, pausal: bool) -> tuple[str]:
        if not text.strip():
            raise InputError("Type or paste some Arabic first.")
        check_length(text)
        options = DiacritizationOptions("pausal" if pausal else "all", return_html=True)
        result = stage().diacritize([(text, file or recorded)], options)[0]
        if result.get("used_audio") is False:
            gradio.Warning("The recording does not fit this text, so the marks come from the text alone.")
        if note := language_note(result):
            gradio.Warning(f"Some text was {note}")
        return (marked_up(result),)

    with gradio.Row():
        with gradio.Column():
            text = text_box("Arabic text", 4)
            recording = recording_inputs("Its recording (optional)")
            pausal = gradio.Checkbox(label="No ending before a pause")
            button = gradio.Button("Add the marks", variant="primary")
            notice = gradio.HTML()
        with gradio.Column():
            output = gradio.HTML(elem_id="vowelled", min_height=100)
    cleared = button.click(lambda: ("", ""), outputs=[output, notice])
    run = explained(diacritize, [output], notice)
    cleared.then(run, [text, *recording, pausal], [output, notice], show_progress_on=output)


def marked_up(result: dict[str, Any]) -> str:
    """The editor's page, in a frame that lets it run and save but not reach the demo."""
    allowed = 'sandbox="allow-scripts allow-downloads" allow="clipboard-write"'
    style = "width:100%;height:38rem;border:1px solid #8884;border-radius:.5rem"
    return f'<iframe title="Vowelled text" {allowed} style="{style}" srcdoc="{html.escape(result["html"])}"></iframe>'


def _punctuation_tab(stage: Callable[[], Punctuator]) -> None:
    def punctuate(text: str) -> tuple[str, str]:
        check_length(text)
        result = stage().punctuate([text])[0]
        return result["text"], language_note(result)

    with gradio.Row():
        with gradio.Column():
            text = text_box("Type without punctuation", 8)
            notice = gradio.HTML()
        with gradio.Column():
            outputs = [result_box("Punctuated", 8), gradio.Textbox(label="Language written", interactive=False)]
    run = explained(punctuate, outputs, notice)
    text.change(run, text, [*outputs, notice], trigger_mode="always_last", show_progress="minimal")
