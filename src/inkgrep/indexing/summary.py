"""What a run of indexing reports."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from inkgrep.sources.access import Source
from inkgrep.sources.spreadsheets import Row
from inkgrep.store.notes import Note


@dataclass
class Summary:
    """How far a run of indexing has come."""

    files: int = 0
    files_done: int = 0
    unchanged: int = 0
    """Files that needed no reading."""
    pages: int = 0
    """Pages that were read in this run."""
    uncounted: int = 0
    """Pages whose words are being counted."""
    layouts: Counter[str] = field(default_factory=Counter)
    """How many files were offered to each kind of layout."""
    skipped: dict[Source, str] = field(default_factory=dict)
    """Each file that could not be read, in whole or in part, with the cause."""
    passed_over: Counter[str] = field(default_factory=Counter)
    """The number of files that are no scans, by extension."""
    exports: list[Path] = field(default_factory=list)
    """The PDFs and drawings that were passed over because inkgrep wrote them."""
    detached: list[Note] = field(default_factory=list)
    """The notes whose writing this run found to be gone."""
    unfetched: list[Path] = field(default_factory=list)
    """The manifests and METS files that were found and not named, so that their pages on the web were left alone."""
    withdrawn: list[Source] = field(default_factory=list)
    """The pages that left the index because their manifests no longer list them."""
    stopped: bool = False
    """Whether the run was told to stop before it was done. What it had read is kept."""
    pages_left: int = 0
    """About how many pages remain in the long files that are being read."""
    unmatched: list[Row] = field(default_factory=list)
    """The rows of the catalogue data that are about nothing in the index."""

    @property
    def done(self) -> int:
        """For a progress bar: the pages read, and the files that needed no reading or allowed none."""
        return self.pages + self.unchanged + len(self.skipped)

    @property
    def total(self) -> int:
        """A file counts as one page until it is opened, so this can grow."""
        return self.done + self.files - self.files_done + self.pages_left
