"""How every command takes its arguments: no option is given twice in vain, and Windows gets a shell's wildcards."""

import glob
import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from click.exceptions import Exit

from inkgrep.cli.terminal import INTERRUPTED
from inkgrep.sources.access import as_path


class Command(click.Command):
    """Refuses a repeated option, of which Click would silently keep the last value."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and isinstance(option, click.Option):
                is_switch = option.is_flag and not option.secondary_opts
                if not option.multiple and not is_switch:
                    names = " or ".join(option.opts + option.secondary_opts)
                    ctx.fail(f"{names} was given {count} times: give it once")
        if ctx.ignore_unknown_options:
            known = [name for option in self.get_params(ctx) for name in option.opts if name.startswith("--")]
            for argument in self.params:
                if isinstance(argument, click.Argument) and isinstance(words := values[argument.name or ""], tuple):
                    _refuse_options(ctx, words, known)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        if sys.platform == "win32":
            ctx.params = {name: _expanded(value) for name, value in ctx.params.items()}
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            raise Exit(INTERRUPTED) from None  # Click would exit with 1, which means "no hits".


class Group(click.Group):
    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order in which they were added, which is that in which a newcomer needs them."""
        return list(self.commands)

    def main(self, *arguments: Any, **options: Any) -> Any:
        # Click would expand every argument on Windows, and so turn the query *burg into the name of a folder.
        return super().main(*arguments, windows_expand_args=False, **options)


def _refuse_options(ctx: click.Context, words: Sequence[str], known: Sequence[str]) -> None:
    """A command that takes -word as part of a query must still refuse a mistyped option."""
    for word in words:
        name = word.partition("=")[0]
        if re.fullmatch(r"--[\w-]+", name):
            from difflib import get_close_matches

            close = get_close_matches(name, known, 1)
            ctx.fail(f"No such option: {name}" + (f". Did you mean {close[0]}?" if close else ""))
        if re.fullmatch("-[A-Za-z]", word) or f"-{name}" in known:
            ctx.fail(f"No such option: {name}. Options start with --. To leave that word out, type NOT {word[1:]}")


def _expanded(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(each for item in value for each in (_paths(item) if isinstance(item, Path) else [item]))
    if not isinstance(value, Path):
        return value
    if len(paths := _paths(value)) > 1:
        raise click.BadParameter(f"{value} matches {len(paths)} paths, where one is needed")
    return paths[0]


def _paths(pattern: Path) -> list[Path]:
    """As a Unix shell expands ~, variables and wildcards. A name that exists, such as scan[1].jpg, is no pattern."""
    if os.path.lexists(pattern):
        return [pattern]
    text = os.path.expandvars(as_path(pattern))
    return [Path(match) for match in sorted(glob.glob(text, recursive=True)) or [text]]  # noqa: PTH207
