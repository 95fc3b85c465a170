"""Writing files: atomically, and never over a user's work."""

import hashlib
import json
import os
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from inkgrep.errors import InkgrepError

LEDGER = ".inkgrep-exports"
"""In each folder, a line of JSON for each file written there: its name, and the two fields of a `_Record`."""
_ADVICE = "move it away, or write somewhere else"


@contextmanager
def write_safely(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete and on the disk."""
    unfinished = path.with_name(f"inkgrep-{uuid.uuid4().hex}.part")
    try:
        with unfinished.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


class _Record(NamedTuple):
    source: str
    """A hash of what the file was made from."""
    content: str
    """Its SHA-256."""


class OwnFiles:
    """The files that inkgrep wrote for its user. One that has been changed since is the user's own."""

    def __init__(self) -> None:
        self._folders: dict[Path, defaultdict[str, set[_Record]]] = {}

    def is_untouched(self, path: Path) -> bool:
        """Whether inkgrep wrote `path`, and it is still as it was written."""
        try:
            return bool(self._sources(path))
        except OSError:
            return False

    def check(self, path: Path, kind: str, source: Path | str, mark: str | None = None) -> None:
        """Refuse to replace `path`, unless it is empty or inkgrep's untouched output for the same `source`.

        `kind` says in words what that would be. A file that no ledger names must hold `mark`, if there is one.
        """
        if not path.exists() or not path.stat().st_size or _short_hash(source) in (sources := self._sources(path)):
            return
        is_recorded = path.name in self._records(path.parent)
        if is_recorded and not sources:
            raise InkgrepError(f"{path} is there already, and has been changed since inkgrep wrote it: {_ADVICE}")
        if is_recorded or mark is None or mark.encode() not in path.read_bytes():
            raise InkgrepError(f"{path} is there already and is not {kind}: {_ADVICE}")

    def write(self, path: Path, content: bytes, kind: str, source: Path | str, mark: str | None = None) -> None:
        """Write `content` to `path`, if `check` allows it."""
        self.check(path, kind, source, mark)
        record = _Record(_short_hash(source), hashlib.sha256(content).hexdigest())
        with write_safely(path) as file:
            file.write(content)
            # Recorded before the file takes its place, so that a crash leaves none that is unknown.
            if record not in (records := self._records(path.parent)[path.name]):
                with path.with_name(LEDGER).open("a", encoding="ascii") as ledger:
                    ledger.write(f"\n{json.dumps([path.name, *record])}")
                records.add(record)

    def _sources(self, path: Path) -> set[str]:
        """What `path` was made from, if it is untouched."""
        if not (records := self._records(path.parent).get(path.name)):
            return set()
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()
        return {record.source for record in records if record.content == content}

    def _records(self, folder: Path) -> defaultdict[str, set[_Record]]:
        """The records of the files below `folder`, by relative path, from its ledger and those of its parents."""
        if folder not in self._folders:
            records = self._folders[folder] = defaultdict(set)
            if (whole := folder.absolute()).parent != whole:
                for name, inherited in self._records(whole.parent).items():
                    if name.startswith(f"{whole.name}/"):
                        records[name.partition("/")[2]] |= inherited
            with suppress(OSError):
                for line in (folder / LEDGER).read_bytes().splitlines():
                    with suppress(ValueError, TypeError):  # A crash may have cut a line short.
                        name, source, content = json.loads(line)
                        records[name].add(_Record(source, content))
        return self._folders[folder]


def _short_hash(source: Path | str) -> str:
    return hashlib.sha256(os.fsencode(source)).hexdigest()[:16]
