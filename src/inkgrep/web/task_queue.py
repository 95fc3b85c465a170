"""Long work that runs behind the server, one task at a time, since an index has one writer."""

import logging
import secrets
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from threading import Event
from typing import Literal, TypeAlias

from inkgrep.errors import InkgrepError
from inkgrep.indexing.summary import Summary

Kind: TypeAlias = Literal["index", "describe", "remove", "adapt", "export"]
Phase: TypeAlias = Literal["waiting", "running", "done", "stopped", "failed"]

KEPT_TASKS = 10
# The time left is extrapolated from a sliding window, so that a quick run of unchanged files is soon forgotten.
WINDOW_SECONDS = 30
# A shorter window would mostly measure how long the workers take to start.
SHORTEST_WINDOW_SECONDS = 2


class StoppedError(Exception):
    """Ends a task that has been asked to stop."""


@dataclass
class Task:
    kind: Kind
    title: str
    """Any reader may see it, so it holds no path."""
    id: str = field(default_factory=secrets.token_hex)
    """It cannot be guessed, and only the owner is told it."""
    phase: Phase = "waiting"
    done: int = 0
    total: int = 0
    message: str = ""
    """What it is doing; in the end, its outcome or the cause of its failure."""
    summary: Summary = field(default_factory=Summary)
    """What it has read so far, if it indexes."""
    file: Path | None = None
    """The download that it has made, if any."""
    begun: Event = field(default_factory=Event)
    """Set at its first report, or at its end."""
    has_reported: bool = False
    stopping: Event = field(default_factory=Event)
    seconds_left: float | None = None
    _samples: deque[tuple[float, int]] = field(default_factory=deque)
    """The times and the counts of the reports in the sliding window."""

    @property
    def is_over(self) -> bool:
        return self.phase not in ("waiting", "running")

    def report(self, done: int, total: int) -> None:
        self.done, self.total, now = done, total, time.monotonic()
        if done:
            self._samples.append((now, done))
            while len(self._samples) > 2 and now - self._samples[1][0] >= WINDOW_SECONDS:
                self._samples.popleft()
            seconds, steps = now - self._samples[0][0], done - self._samples[0][1]
            is_known = seconds >= SHORTEST_WINDOW_SECONDS and steps > 0 and done < total
            self.seconds_left = (total - done) * seconds / steps if is_known else None
        self.has_reported = True
        self.begun.set()

    def checkpoint(self, done: int, total: int) -> None:
        """Report, and end here if asked to stop."""
        self.report(done, total)
        if self.stopping.is_set():
            raise StoppedError

    def stop(self) -> None:
        self.stopping.set()
        if self.phase == "waiting":
            self.phase = "stopped"


Work: TypeAlias = Callable[[Task], str]
"""It reports to the task as it goes, and returns a sentence about the outcome."""


class TaskQueue:
    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1, "inkgrep-task")
        self._all: list[Task] = []
        self._spool: TemporaryDirectory[str] | None = None

    def start(self, kind: Kind, title: str, work: Work) -> Task:
        """Queue a task. It runs when the earlier ones are over."""
        self._all.append(task := Task(kind, title))
        self._executor.submit(_run, task, work)
        return task

    def recent(self) -> list[Task]:
        """Newest first: all that are not over, and the last few that are."""
        return [task for age, task in enumerate(self._all[::-1]) if age < KEPT_TASKS or not task.is_over]

    @property
    def current(self) -> Task | None:
        return next((task for task in self._all if not task.is_over), None)

    def folder(self) -> Path:
        """A new folder for a task's files. It lasts until the server ends."""
        self._spool = self._spool or TemporaryDirectory(prefix="inkgrep-")
        return Path(mkdtemp(dir=self._spool.name))

    def close(self) -> None:
        """Stop all tasks, and wait until the running one has committed."""
        for task in self._all:
            task.stop()
        self._executor.shutdown()
        if self._spool:
            self._spool.cleanup()


def _run(task: Task, work: Work) -> None:
    try:
        if task.stopping.is_set():
            raise StoppedError
        task.phase = "running"
        task.message, task.phase = work(task), "done"
    except StoppedError:
        task.message, task.phase = "", "stopped"
    except Exception as error:
        if not isinstance(error, InkgrepError | OSError):
            logging.getLogger(__name__).exception("%s failed", task.title)
        task.message, task.phase = str(error) or type(error).__name__, "failed"
    finally:
        task.begun.set()
