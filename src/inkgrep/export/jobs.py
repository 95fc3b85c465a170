"""What a worker process does in an export: it makes the files of one scan, and spools them to disk."""

import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol, TypeAlias

from inkgrep.errors import ScanError
from inkgrep.sources.access import Source

XmlFormat: TypeAlias = Literal["page", "alto"]
ScanFormat: TypeAlias = Literal["page", "alto", "tei", "text", "pdf"]
"""Those that are written scan by scan."""
Format: TypeAlias = Literal[ScanFormat, "opensearch"]
Group: TypeAlias = Iterable[tuple[Path, bytes]]
"""The names and contents of files that are of use only together, such as a page's XML and its image."""


class Job(Protocol):
    @property
    def scan(self) -> Source: ...

    def groups(self) -> Iterator[Group]: ...


@dataclass
class Files:
    """What a job made of one scan."""

    groups: list[dict[Path, Path]] = field(default_factory=list)
    """For each name in a `Group`, the temporary file with its content: a book's images may not fit in memory."""
    error: str | None = None


def make_files(job: Job, spool: Path) -> Files:
    def spooled(content: bytes) -> Path:
        (file := spool / uuid.uuid4().hex).write_bytes(content)
        return file

    made = Files()
    try:
        for group in job.groups():
            made.groups.append({name: spooled(content) for name, content in group})
    except (ScanError, OSError) as error:
        made.error = getattr(error, "strerror", None) or str(error)
    return made
