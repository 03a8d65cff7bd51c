"""Click commands from annotated functions. Typer does the same, and takes longer to start than a short command runs."""

import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import click


class Option:
    """Describes a parameter, inside `Annotated`. `limits` go to click's type: `exists` for a path, `min` and so on.

    `parser` turns what was typed into the value, and `callback` checks the value.
    """

    def __init__(
        self,
        *names: str,
        help: str,
        metavar: str | None = None,
        parser: Callable[[str], object] | None = None,
        callback: Callable[[Any], object] | None = None,
        **limits: float,
    ) -> None:
        self.names, self.help, self.metavar = names, help, metavar
        self.parser, self.callback, self.limits = parser, callback, limits


class Argument(Option):
    """A parameter that is given by its place."""


def command(function: Callable[..., None]) -> click.Command:
    """A parameter whose type is a dataclass stands for that class's fields, so that commands can share options."""
    own = inspect.signature(function).parameters.values()
    groups: dict[str, Any] = {each.name: each.annotation for each in own if is_dataclass(each.annotation)}
    fields = {name: inspect.signature(kind).parameters for name, kind in groups.items()}
    flat = [one for each in own for one in (fields[each.name].values() if each.name in groups else [each])]

    def call(**values: Any) -> None:
        gathered = {name: kind(**{key: values.pop(key) for key in fields[name]}) for name, kind in groups.items()}
        function(**values, **gathered)

    return click.Command(
        function.__name__, callback=call, params=list(map(_parameter, flat)), **_helps(function.__doc__ or "")
    )


def group(name: str, summary: str, *functions: Callable[..., None]) -> click.Group:
    return click.Group(name, list(map(command, functions)), no_args_is_help=False, **_helps(summary))


def _helps(summary: str) -> dict[str, Any]:
    """The first sentence stands in lists of commands, and an example is never wrapped."""
    summary = inspect.cleandoc(summary)
    return {"help": summary.replace("\nExample:", "\n\b\nExample:"), "short_help": re.split(r"(?<=\.)\s", summary)[0]}


def _parameter(parameter: inspect.Parameter) -> click.Parameter:
    kind, described = get_args(parameter.annotation)
    kind = next(_without_none(kind))
    is_list, is_required = get_origin(kind) is list, parameter.default is parameter.empty

    def finish(context: click.Context, _: click.Parameter, value: Any) -> object:
        value = (list(value) or None) if is_list else value
        return described.callback(value) if described.callback else value

    settings: dict[str, Any] = {"required": is_required, "callback": finish, "help": described.help}
    settings |= {"type": _type(get_args(kind)[0] if is_list else kind, described), "metavar": described.metavar}
    if not is_required and parameter.default is not None:
        settings["default"] = parameter.default
    if isinstance(described, Argument):
        return click.Argument([parameter.name], nargs=-1 if is_list else 1, **settings)
    names = described.names or [f"--{parameter.name.replace('_', '-')}"]
    return click.Option([*names, parameter.name], is_flag=kind is bool, multiple=is_list, show_default=True, **settings)


def _without_none(kind: Any) -> Iterator[Any]:
    return (
        each for each in (get_args(kind) if get_origin(kind) in (Union, UnionType) else [kind]) if each is not NoneType
    )


def _type(kind: Any, described: Option) -> object:
    limits: dict[str, Any] = described.limits
    if described.parser:
        return described.parser
    if get_origin(kind) is Literal:
        return click.Choice(get_args(kind))
    if kind is Path:
        return click.Path(path_type=Path, readable=False, **limits)
    return {int: click.IntRange, float: click.FloatRange}[kind](**limits) if limits else kind
