"""The result of listing some sources."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from inkgrep.errors import ScanError
from inkgrep.sources.access import Source
from inkgrep.sources.entries import Entry
from inkgrep.sources.roots import Root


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
    """The number of other files, by extension."""
    exports: list[Path] = field(default_factory=list)
    """Pictures and PDFs that inkgrep wrote, and that were therefore passed over."""
    unfetched: list[Path] = field(default_factory=list)
    """Manifests and METS files that were found and not named, so that their pages on the web were left alone."""

    def add(self, entry: Entry, root: Root, name: str) -> None:
        """Add a page of a manifest or a METS file that was named, unless another has listed it."""
        if entry.document not in self.entries:
            self.documents.append(entry.document)
            self.entries[entry.document] = entry
            self.names[entry.document] = root, name

    def report(self, source: Source, causes: Sequence[str]) -> None:
        """Record the parts of `source` that could not be listed, if there are any."""
        if causes:
            self.unreadable[source] = causes[0] + (f" (and {len(causes) - 1:,} more)" if len(causes) > 1 else "")

    @contextmanager
    def reporting(self, source: Source) -> Iterator[None]:
        """Record an error as the cause for `source`, and go on with the other sources."""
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
