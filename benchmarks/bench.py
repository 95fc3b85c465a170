"""What the benchmarks share: the data, the scorer, indexes and a stopwatch."""

import importlib
import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import inkgrep

# The scorer runs whichever inkgrep is first on PATH.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@dataclass(frozen=True)
class Bench:
    shared: Path
    work: Path
    peer_python: str

    def data(self, name):
        """A set's folder, by a name such as "washington", "lines/moc" or "train"."""
        return self.shared / "data" / (name if "/" in name or name == "train" else f"eval/{name}")

    def index(self, name):
        index = inkgrep.Index(self.work / f"{name}.inkgrep")
        index.add(self.data(name))
        return index

    def tool(self, name, *arguments, python=sys.executable):
        command = [python, self.shared / "tools" / name, *arguments]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    def score(self, task, name, method=None):
        options = ["--method", method] if method else []
        return self.tool("score.py", task, self.data(name), "--index", self.index(name).catalogue.folder, *options)

    @property
    def scorer(self):
        """score.py as a module, for what its command line does not measure."""
        sys.path.append(str(self.shared / "tools"))
        return importlib.import_module("score")


def seconds(action, *arguments, **options):
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


def search_seconds(index, query, **options):
    """Those that it takes to find the hits with their pages and scores, and those with their boxes and text too."""
    start = time.perf_counter()
    hits = list(index.search(query, **options))
    found = time.perf_counter() - start
    return found, found + seconds(lambda: [hit.as_record() for hit in hits])


def command(*arguments):
    """Run inkgrep, and return the seconds that it took."""
    start = time.perf_counter()
    done = subprocess.run(["inkgrep", *map(str, arguments)], capture_output=True)
    if done.returncode > 1:
        raise RuntimeError(done.stderr.decode())
    return time.perf_counter() - start


@contextmanager
def serving(index):
    """The address of a reading room."""
    arguments = ["inkgrep", "serve", "--index", index.catalogue.folder, "--port", "0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http\S+", server.stderr.readline())[0]
        finally:
            server.terminate()


def megabytes(*arguments):
    """The most that any one process of a command holds. A direct child would inherit this one's peak."""
    script = "import resource, subprocess, sys; subprocess.run(sys.argv[1:]); print(resource.getrusage(-1).ru_maxrss)"
    done = subprocess.run([sys.executable, "-c", script, "inkgrep", *map(str, arguments)], capture_output=True)
    return int(done.stdout) / 1000


def spread(times):
    median, high = 1000 * np.quantile(times, [0.5, 0.95])
    return f"{median:.0f} ms (95th percentile {high:.0f} ms)"
