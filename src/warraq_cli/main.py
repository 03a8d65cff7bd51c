"""The `warraq` command. Torch is imported only once the arguments have been checked: see `startup`."""

import gc
import sys

from warraq_cli import calibrate, convert, demo, diacritize, evaluate, punctuate, push, train, transcribe, tune
from warraq_cli.failures import explain
from warraq_cli.options import command_group
from warraq_cli.startup import defer_registration
from warraq_cli.terminal import configure, say

app = command_group("Speech to finished text: recognition, punctuation and Arabic diacritization.")
for _command in (transcribe.transcribe, punctuate.punctuate, diacritize.diacritize):
    app.command()(_command)
for _name, _group in (("train", train.app), ("evaluate", evaluate.app), ("tune", tune.app)):
    app.add_typer(_group, name=_name)
for _tool in (calibrate.calibrate, convert.convert, push.push, demo.demo):
    app.command()(_tool)


def run(arguments: list[str]) -> int:
    """The exit status. A failure that is not a bug gives one line."""
    try:
        status = app(arguments or ["--help"], prog_name="warraq", standalone_mode=False) or 0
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
    defer_registration()
    status = run(sys.argv[1:])
    gc.freeze()  # the collections at exit would walk every object of every library
    sys.exit(status)
