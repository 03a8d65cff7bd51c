"""What the demo's tabs share."""

import html
import logging
import re
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import gradio

from warraq_cli.failures import explain
from warraq_core.errors import InputError

logger = logging.getLogger(__name__)

# With `plaintext`, each paragraph runs in the direction of its own script.
STYLE = """<style>
.prose-text textarea { unicode-bidi: plaintext; text-align: start; font-size: 1.25rem; }
.notice { border-inline-start: 4px solid #dc2626; padding: .5rem; }
</style>"""
_LONGEST_TEXT = 50_000
_FOLDERS = re.compile(r"""(?<![\w:/\\])(?:[A-Z]:)?[/\\](?:[^/\\:'"]+[/\\])+""")


def explained(work: Callable[..., Sequence[Any]], outputs: Sequence[Any], notice: Any) -> Callable[..., Any]:
    """A failure is told in `notice`. Gradio would leave a bare "Error" on each output."""

    @wraps(work)
    def run(*inputs: Any) -> dict[Any, Any]:
        try:
            return {notice: "", **dict(zip(outputs, work(*inputs), strict=True))}
        except Exception as error:
            return {notice: f'<p role="alert" class="notice">{html.escape(cause_of(error))}</p>'}

    return run


def cause_of(error: Exception) -> str:
    """A visitor learns what went wrong, but not where the server keeps its files."""
    if (failure := explain(error)) is None:
        logger.error("A request failed", exc_info=error)
        return "Something went wrong. The server's log has the details."
    return _FOLDERS.sub("", failure.message)


def check_length(text: str) -> None:
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"This text has {len(text):,} characters, and the demo takes {_LONGEST_TEXT:,}.")


def text_box(label: str, lines: int) -> Any:
    return gradio.Textbox(label=label, lines=lines, elem_classes="prose-text")


def result_box(label: str, lines: int) -> Any:
    return gradio.Textbox(label=label, lines=lines, elem_classes="prose-text", interactive=False, buttons=["copy"])


def recording_inputs(label: str) -> list[Any]:
    """A file and a microphone, of which the latest counts. Gradio's own audio upload refuses video."""
    file = gradio.File(label=label, height=140)
    microphone = gradio.Audio(label="Or record one", sources=["microphone"], type="filepath")
    file.upload(lambda: None, outputs=microphone)
    microphone.stop_recording(lambda: None, outputs=file)
    return [file, microphone]


def language_note(result: dict[str, Any]) -> str:
    found = [result["language"]] if result.get("language") else []
    unknown = [*result.get("unknown_languages", ()), *result.get("unknown_scripts", ())]
    return "; ".join(found + [f"left alone, since the model does not know it: {name}" for name in unknown])
