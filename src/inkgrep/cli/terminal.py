"""What the commands share: exit codes, messages and progress. Only results go to stdout."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from inkgrep.sources.access import Source
from inkgrep.system.saving import OwnFiles

INCOMPLETE, ERROR, INTERRUPTED = 1, 2, 130
"""Exit codes: no hits or some files skipped; anything that went wrong; and Ctrl-C."""


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def complain(message: str) -> None:
    say(f"inkgrep: {message}")


def printable(text: str) -> str:
    """Without the control characters by which a file's name could command the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)


def page_name(path: Source, number: int = 1) -> str:
    """As like: takes it, and relative to the working folder if it lies below."""
    short = path.relative_to(Path.cwd()) if isinstance(path, Path) and path.is_relative_to(Path.cwd()) else path
    return printable(str(short)) + (f"#{number}" if number > 1 else "")


def report_skipped(skipped: dict[Source, str]) -> None:
    for path, cause in skipped.items():
        complain(f"skipped {page_name(path)}: {cause}")


def write_own(path: Path, content: bytes, mark: str, kind: str) -> None:
    OwnFiles().write(path, content, kind, source=mark, mark=mark)
    say(f"Wrote {path}.")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """A function that shows how much is done of how much, and a remark. Only a terminal sees it."""
    if not sys.stderr.isatty():
        yield lambda done, total, remark="": None
        return
    from rich import console, progress

    columns = ("{task.description}", progress.BarColumn(), "{task.fields[remark]}", progress.TimeRemainingColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None, remark="")
        yield lambda done, total, remark="": bar.update(task, completed=done, total=total, remark=remark)
