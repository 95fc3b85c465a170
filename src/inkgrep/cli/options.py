"""The options and types that several commands share."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import click

import inkgrep
from inkgrep.sources.access import as_source

Decorator: TypeAlias = Callable[[Callable[..., None]], Callable[..., None]]

DEFAULT_INDEX = Path("index.inkgrep")
# Whatever opens a path says what is wrong with it, so Click need not.
PATH = click.Path(readable=False, path_type=Path)


def index_option(help: str = "The index's folder.", **settings: Any) -> Decorator:
    settings = settings or {"default": DEFAULT_INDEX, "envvar": "INKGREP_INDEX"}
    return click.option("--index", "folder", type=PATH, metavar="DIR", help=help, **settings)


indexes_option = click.option(
    *("--index", "folders"),
    type=PATH,
    metavar="DIR",
    multiple=True,
    default=[DEFAULT_INDEX],
    envvar="INKGREP_INDEX",
    help="An index's folder; repeatable.",
)
within_option = click.option(
    "--in", "within", metavar="GLOB", multiple=True, help="Only scans whose path or folder ends like this; repeatable."
)
where_option = click.option(
    "--where",
    metavar="FIELD=VALUE",
    multiple=True,
    help="Only pages with that catalogue data, as in date=1850..1870; repeatable.",
)


def format_option(choices: Sequence[str], **settings: Any) -> Decorator:
    """Unless it is required, the first choice is the default."""
    settings = settings or {"default": choices[0]}
    return click.option("--format", "output", type=click.Choice(choices), help="The output format.", **settings)


def sources_argument(required: bool = True) -> Decorator:
    """Paths and web addresses. As a `Path`, an address would lose slashes."""
    metavar = "SOURCE..." if required else "[SOURCE]..."
    return click.argument("sources", nargs=-1, required=required, type=as_source, metavar=metavar)


def probability(text: str) -> float:
    """From 0.2, 0,2 or 20%."""
    try:
        value = float(text.strip().removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        hint = f"type {text}%" if 1 < value <= 100 and "%" not in text else "type it as 0.2 or as 20%"
        raise click.BadParameter(f"{text} is no probability: {hint}")
    return value


def model_named(name: str | None) -> "inkgrep.Model | None":
    if name is None:
        return None
    return inkgrep.Model() if name == "shipped" else inkgrep.Model(name)
