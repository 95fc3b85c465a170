"""The command line: arguments, progress and tables over the Python API.

Commands import what they need when they run, so that `--help` answers at once.
"""

import atexit
import gc
import sys
from typing import Annotated

import typer

from inkgrep.cli import arguments, collection, demo, evaluate, exports, learning, making, notes, search, serve, words
from inkgrep.cli.terminal import ERROR, complain
from inkgrep.errors import InkgrepError

app = typer.Typer(
    help="Ctrl-F for handwriting: index a folder of scans, then search it. Try `inkgrep demo`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(collection.index)
# In `search a -b`, -b is part of the query.
app.command(context_settings={"ignore_unknown_options": True})(search.search)
for command in (
    words.words,
    serve.serve,
    collection.info,
    collection.remove,
    collection.check,
    exports.lines,
    exports.export,
    learning.adapt,
    learning.train,
    evaluate.evaluate,
    demo.demo,
):
    app.command()(command)
app.add_typer(notes.app, name="notes")
app.add_typer(making.app, name="model")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"inkgrep {version('inkgrep')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    # Importing numba makes many objects that never die. Checking them for cycles would be a third of a search.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")  # type: ignore[union-attr]
    try:
        arguments.run(app)
    except InkgrepError as error:
        complain(str(error))
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception:
        # Python would exit with 1, which means "no hits".
        sys.excepthook(*sys.exc_info())
    sys.exit(ERROR)
