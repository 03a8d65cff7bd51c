"""The `warraq` command. Only the module of the command that was typed is imported."""

import gc
import sys
from importlib import import_module

import typer

from warraq_cli.failures import explain
from warraq_cli.options import command_group
from warraq_cli.terminal import configure, say

_COMMANDS = (
    "transcribe",
    "punctuate",
    "diacritize",
    "calibrate",
    "convert",
    "push",
    "demo",
    "train",
    "evaluate",
    "tune",
)


def _application(typed: str) -> typer.Typer:
    app = command_group("Speech to finished text: recognition, punctuation and Arabic diacritization.")
    app.callback()(lambda: None)  # keeps a lone command a subcommand
    for name in [typed] if typed in _COMMANDS else _COMMANDS:
        module = import_module(f"warraq_cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command()(getattr(module, name))
    return app


def run(arguments: list[str]) -> int:
    """The exit status. A failure that is not a bug gives one line."""
    arguments = arguments or ["--help"]
    try:
        status = _application(arguments[0])(arguments, prog_name="warraq", standalone_mode=False) or 0
        if status == 130:
            raise KeyboardInterrupt  # typer has turned it into a status
    except (Exception, KeyboardInterrupt) as error:
        if (explained := explain(error)) is None:
            raise
        say(explained.message)
        return explained.status
    return int(status)


def main() -> None:
    configure()
    status = run(sys.argv[1:])
    gc.freeze()  # the collections at exit would walk every object of every library
    sys.exit(status)
