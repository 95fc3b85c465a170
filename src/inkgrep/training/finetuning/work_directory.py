"""Where one run of training keeps its work, so that an interrupted run goes on from it."""

import hashlib
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from inkgrep.errors import ModelError

MARK, LOCK = "inkgrep-training", "lock"
# However slow the preparation was, a network learns for at least this share of its planned time.
LEAST_TIME = 1 / 3
HASH_DIGITS = 16


@dataclass(frozen=True)
class WorkDirectory:
    folder: Path
    minutes: float
    """For the whole run."""
    start: float = field(default_factory=time.monotonic)

    def minutes_until(self, share: float) -> float:
        """How long a network may learn, to end once `share` of the run's time has gone."""
        return max(self.minutes * share - (time.monotonic() - self.start) / 60, self.minutes * share * LEAST_TIME)


@contextmanager
def work_directory(folder: Path, inputs: Iterable[object], minutes: float) -> Iterator[WorkDirectory]:
    """Work that was left for other `inputs` is cleared. All is cleared once the run has ended well."""
    if folder.exists() and not (folder / MARK).exists() and (folder.is_file() or any(folder.iterdir())):
        raise ModelError(f"{folder} is in the way: training keeps its checkpoints there")
    own = folder / hashlib.sha256(ascii(list(inputs)).encode()).hexdigest()[:HASH_DIGITS]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARK).touch()
    try:
        lock = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise ModelError(f"another inkgrep is training in {folder}: wait for it to finish") from None
    is_over = False
    try:
        with lock:
            for other in folder.glob("[0-9a-f]" * HASH_DIGITS):
                if other != own:
                    shutil.rmtree(other)
            own.mkdir(exist_ok=True)
            yield WorkDirectory(own, minutes)
        is_over = True
    finally:
        if is_over or not any(own.glob("*.checkpoint")):
            shutil.rmtree(folder, ignore_errors=True)  # Windows keeps a file that is still mapped.
