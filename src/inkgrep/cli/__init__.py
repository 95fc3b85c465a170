"""The command line: arguments, progress and tables over the Python API.

Commands import what they need when they run, so that `--help` answers at once.
"""

import atexit
import gc
import os
import sys

import click

from inkgrep.cli import collection, demo, evaluate, exports, learning, model, notes, search, serve, words
from inkgrep.cli.arguments import Group
from inkgrep.cli.terminal import ERROR, complain
from inkgrep.errors import InkgrepError


@click.group(cls=Group, context_settings={"show_default": True, "max_content_width": 120})
@click.version_option(package_name="inkgrep", message="inkgrep %(version)s", help="Show the version.")
def app() -> None:
    """Ctrl-F for handwriting: index a folder of scans, then search it. Try `inkgrep demo`."""


for command in (
    *(collection.index, search.search, words.words, serve.serve),
    *(collection.info, collection.remove, collection.check, notes.notes, exports.lines, exports.export),
    *(learning.adapt, learning.train, evaluate.evaluate, model.model, demo.demo),
):
    app.add_command(command)


def main() -> None:
    # Importing numba makes many objects that never die. Checking them for cycles would be a third of a search.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Commands share out their own work. OpenBLAS's threads would only spin while they wait for some.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")  # type: ignore[union-attr]
    try:
        app()
    except InkgrepError as error:
        complain(str(error))
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception:
        # Python would exit with 1, which means "no hits".
        sys.excepthook(*sys.exc_info())
    sys.exit(ERROR)
