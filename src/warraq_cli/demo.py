"""`warraq demo`."""

from importlib.util import find_spec
from typing import Annotated

from warraq_cli.failures import Refusal
from warraq_cli.parsing import Option

Name = Annotated[str | None, Option(help="A folder or Hub id.")]


def demo(
    recognizer: Name = None,
    punctuator: Name = None,
    diacritizer: Name = None,
    port: Annotated[int | None, Option(min=1, max=65535, help="The first free one from 7860 by default.")] = None,
) -> None:
    """Try the three stages in a browser. The page is served to this computer only.

    Example: warraq demo --recognizer openai/whisper-base
    """
    if find_spec("gradio") is None:
        raise Refusal("the demo needs Gradio: in Warraq's folder, run pip install '.[demo]'")
    from warraq_cli.demo_page import build_page

    page = build_page(recognizer, punctuator, diacritizer)
    page.launch(server_name="127.0.0.1", server_port=port, share=False, max_file_size="500mb")
