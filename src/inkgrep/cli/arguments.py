"""How every command takes its arguments: no option is given twice in vain, and Windows gets a shell's wildcards."""

import difflib
import functools
import glob
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption


class StrictCommand(TyperCommand):
    """Refuses a repeated option, of which Click would silently keep the last value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and isinstance(option, TyperOption):
                is_switch = option.is_flag and not option.secondary_opts
                if not option.multiple and not is_switch:
                    ctx.fail(
                        f"{' or '.join(option.opts + option.secondary_opts)} was given {count} times: give it once"
                    )
        if ctx.ignore_unknown_options:
            names = [name for option in self.get_params(ctx) for name in option.opts if name.startswith("--")]
            for argument in self.params:
                if not isinstance(argument, TyperOption) and isinstance(words := values[argument.name or ""], tuple):
                    _refuse_options(ctx, words, names)
        return super().parse_args(ctx, args)


def _refuse_options(ctx: typer.Context, words: Sequence[str], names: Sequence[str]) -> None:
    """A command that takes -word as part of a query must still refuse a mistyped option."""
    for word in words:
        name = word.partition("=")[0]
        if re.fullmatch(r"--[\w-]+", name):
            close = difflib.get_close_matches(name, names, 1)
            ctx.fail(f"No such option: {name}" + (f". Did you mean {close[0]}?" if close else ""))
        if re.fullmatch("-[A-Za-z]", word) or f"-{name}" in names:
            ctx.fail(f"No such option: {name}. Options start with --. To leave that word out, type NOT {word[1:]}")


def run(app: typer.Typer) -> None:
    """Run a command of `app`, or of a group below it, under these rules."""
    _prepare(app)
    # Click would expand every argument on Windows, and so turn the query *burg into the name of a folder.
    app(windows_expand_args=False)


def _prepare(app: typer.Typer) -> None:
    for command in app.registered_commands:
        command.cls = StrictCommand
        if command.callback and sys.platform == "win32":
            command.callback = _expanding_paths(command.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            _prepare(group.typer_instance)


def _expanding_paths(command: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(command)
    def expanding(**arguments: Any) -> Any:
        return command(**{name: _expanded(value) for name, value in arguments.items()})

    return expanding


def _expanded(value: Any) -> Any:
    if isinstance(value, list):
        return [each for item in value for each in (_paths(item) if isinstance(item, Path) else [item])]
    if not isinstance(value, Path):
        return value
    if len(paths := _paths(value)) > 1:
        raise typer.BadParameter(f"{value} matches {len(paths)} paths, where one is needed")
    return paths[0]


def _paths(pattern: Path) -> list[Path]:
    """As a Unix shell expands ~, variables and wildcards. A name that exists, such as scan[1].jpg, is no pattern."""
    if os.path.lexists(pattern):
        return [pattern]
    text = os.path.expandvars(os.path.expanduser(pattern))  # noqa: PTH111  Path's raises for an unknown user.
    return [Path(match) for match in sorted(glob.glob(text, recursive=True)) or [text]]  # noqa: PTH207
