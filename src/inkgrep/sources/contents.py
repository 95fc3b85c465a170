"""What some sources hold, as it is gathered."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from inkgrep.errors import ScanError
from inkgrep.sources.access import Source
from inkgrep.sources.entries import Entry
from inkgrep.sources.roots import Root

if TYPE_CHECKING:
    pass

LARGEST_LIST = 100_000_000
"""The bytes of a manifest or a METS file."""


@dataclass
class Contents:
    documents: list[Source] = field(default_factory=list)
    """In the order in which to read them."""
    roots: list[Root] = field(default_factory=list)
    """The folders and ZIPs that were named."""
    entries: dict[Source, Entry] = field(default_factory=dict)
    """For the documents that a manifest or a METS file lists."""
    names: dict[Source, tuple[Root, str]] = field(default_factory=dict)
    """For those that a named one lists: that root, and their path within it."""
    unreadable: dict[Source, str] = field(default_factory=dict)
    """What could not be listed, with the cause."""
    passed_over: Counter[str] = field(default_factory=Counter)
    exports: list[Path] = field(default_factory=list)
    unfetched: list[Path] = field(default_factory=list)
    """Manifests and METS files that were found and not named, so that their pages on the web were left alone."""

    def add(self, entry: Entry, root: Root, name: str) -> None:
        """A page of a manifest or a METS file that was named, unless another has listed it."""
        if entry.document not in self.entries:
            self.documents.append(entry.document)
            self.entries[entry.document] = entry
            self.names[entry.document] = root, name

    @contextmanager
    def reporting(self, source: Source) -> Iterator[None]:
        """What cannot be listed costs only itself."""
        try:
            with as_scan_errors():
                yield
        except ScanError as error:
            self.unreadable[source] = str(error)


@contextmanager
def as_scan_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ScanError(error.strerror or str(error)) from error
