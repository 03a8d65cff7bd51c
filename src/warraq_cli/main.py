"""The `warraq` command. Only the module of the command that was typed is imported."""

import gc
import os
import sys
from importlib import import_module

import click

from warraq_cli.failures import explain
from warraq_cli.parsing import command, group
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


def _application(typed: str) -> click.Group:
    app = group("warraq", "Speech to finished text: recognition, punctuation and Arabic diacritization.")
    for name in [typed] if typed in _COMMANDS else _COMMANDS:
        module = import_module(f"warraq_cli.{name}")
        app.add_command(module.commands if hasattr(module, "commands") else command(getattr(module, name)))
    return app


def run(arguments: list[str]) -> int:
    """The exit status. A failure that is not a bug gives one line."""
    arguments = list(arguments) or ["--help"]
    try:
        app = _application(arguments[0])
        with app.make_context("warraq", arguments) as context:
            app.invoke(context)
    except click.exceptions.Exit as leaving:  # after --help
        return leaving.exit_code
    except (Exception, KeyboardInterrupt) as error:
        if (explained := explain(error)) is None:
            raise
        say(explained.message)
        return explained.status
    return 0


def main() -> None:
    configure()
    status = run(sys.argv[1:])
    # Taking the interpreter apart is a tenth of a short command's time. Only training's libraries leave work for it.
    if "warraq" not in sys.modules:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    gc.freeze()  # the collections at exit would walk every object of every library
    sys.exit(status)
