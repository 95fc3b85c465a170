"""Page identity: which known page, if any, a newly indexed one is. Its id, key and notes then carry over.

A page is vacant once its file is missing, changed or removed. A new one takes its place if it has the same
content, or if its reading registers on the old one. The page that last had the same name is tried first.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from inkgrep.indexing.anchoring import LandmarkSource, carry_notes, preserve_landmarks
from inkgrep.recognition.landmarks import register
from inkgrep.sources.access import Source, is_there
from inkgrep.store.documents import Document, document_at, documents_with
from inkgrep.store.pages import (
    Link,
    PageRecord,
    Version,
    detached_pages,
    link_pages,
    missing_numbers,
    noted_pages,
    pages_at,
)
from inkgrep.store.writer import Writer

# Of the vacant pages that share the most trigrams with a new one, this many are registered.
CANDIDATES = 3
# A trigram that is on more of the vacant pages than this does not vote.
LONGEST_POSTINGS = 50


class Linker:
    """It links the readings of one run of indexing to pages: to vacant ones that they show, or else to new ones."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._catalogue = writer, writer.catalogue
        self._landmarks = LandmarkSource(writer.catalogue)
        # The ids of the pages that have been offered as vacant, and of those among them that have been found again.
        self._offered: set[int] = set()
        self._taken: set[int] = set()
        # Vacant pages: by content; those with notes by their words; and the rest by their words under their last name.
        self._equal = _EqualPages(self._taken)
        self._noted = _SimilarPages(self._landmarks, self._taken)
        self._by_name: dict[Source, list[PageRecord]] = defaultdict(list)
        self._similar_by_name: dict[Source, _SimilarPages] = {}
        # By content hash and real path, the documents whose files are still there.
        self._present: dict[str, dict[Source, Document]] = {}
        # The documents whose files are gone, and how many of their pages have not been found elsewhere.
        self._abandoned: dict[Source, Document] = {}
        self._pages_left: Counter[Source] = Counter()
        # The documents that look like a page whose own file may yet claim it. They are linked last.
        self._deferred: dict[bytes, Document] = {}
        self._has_changed_versions = False

    def link(self, documents: Iterable[Document], may_defer: bool = True) -> None:
        """Make pages of whatever has been read of some committed documents."""
        noted = self._noted_pages
        for page in detached_pages(self._catalogue):
            self._offer(page, page.id in noted)
        link_pages(self._catalogue, [link for document in documents for link in self._links(document, may_defer)])
        emptied = [path for path in self._abandoned if not self._pages_left[path]]
        self._writer.remove([self._abandoned.pop(path) for path in emptied])
        if self._has_changed_versions:
            carry_notes(self._catalogue, self._landmarks)
            self._has_changed_versions = False

    def finish(self) -> None:
        self.link(self._deferred.values(), may_defer=False)
        carry_notes(self._catalogue, self._landmarks)
        preserve_landmarks(self._catalogue, self._landmarks)
        self._writer.collect_garbage()

    @cached_property
    def _noted_pages(self) -> set[int]:
        """The ids of the pages that have notes. Those whose files are gone are looked for under every name."""
        pages = noted_pages(self._catalogue)
        states = {file: file.state() for file in {page.file for page in pages if page.is_attached}}
        for page in pages:
            if page.is_attached and states[page.file] != "present":
                self._offer(page, is_noted=True)
                if states[page.file] == "missing":
                    self._abandon(document_at(self._catalogue, self._catalogue.locator().location(page.path)))
        return {page.id for page in pages}

    def _offer(self, page: PageRecord, is_noted: bool) -> None:
        if page.id not in self._offered:
            self._offered.add(page.id)
            self._equal.add(page)
            self._by_name[page.path].append(page)
            if is_noted:
                self._noted.add(page)

    def _abandon(self, document: Document | None) -> None:
        """It leaves the index once all its pages have been found elsewhere."""
        if document and document.path not in self._abandoned:
            self._abandoned[document.path] = document
            self._pages_left[document.path] = document.pages

    def _vacate_equals(self, document: Document) -> None:
        """Offer the pages of the documents that had the same content, and are gone or are this very file."""
        assert document.hash
        leaving = []
        if document.hash not in self._present:
            equals = [(each, each.file.state()) for each in documents_with(self._catalogue, document.hash)]
            leaving = [(each, state) for each, state in equals if state != "present"]
            present = (each for each, state in equals if state == "present" and each.location != document.location)
            self._present[document.hash] = {_real(each.path): each for each in present}
        others = self._present[document.hash]
        if others and (alias := others.pop(_real(document.path), None)) and alias.location != document.location:
            leaving.append((alias, "missing"))
        for other, state in leaving:
            for page in pages_at(self._catalogue, other.location):
                self._offer(page, is_noted=False)
            if state == "missing":
                self._abandon(other)

    def _links(self, document: Document, may_defer: bool) -> Iterator[Link]:
        assert document.hash
        self._vacate_equals(document)
        for number in missing_numbers(self._catalogue, document.location):
            version = Version(document.hash, number)
            page = self._recognise(document.path, version)
            # A changed file has the first claim on its own pages, and may not have been read yet.
            if page:
                is_contested = page.path != document.path and page.path not in self._abandoned
                if may_defer and is_contested and isinstance(page.path, Path) and is_there(page.path):
                    self._deferred[document.location] = document
                    continue
                self._taken.add(page.id)
                self._pages_left[page.path] -= page.is_attached
                self._has_changed_versions |= page.version != version
            yield Link(document.location, version, page.id if page else None)

    def _recognise(self, path: Source, version: Version) -> PageRecord | None:
        """The vacant page that `version` shows. Those that last had this path come first, and equal before similar."""
        equal = self._equal.find(version, path)
        if equal and equal.path == path:
            return equal
        for page in self._by_name.pop(path, ()):
            self._similar_by_name.setdefault(path, _SimilarPages(self._landmarks, self._taken)).add(page)
        own = self._similar_by_name.get(path)
        return (own and own.find(version)) or equal or self._noted.find(version)


class _EqualPages:
    """Vacant pages by their content."""

    def __init__(self, taken: set[int]) -> None:
        self._taken = taken
        self._pages: dict[tuple[Version, tuple[str, ...]], deque[PageRecord]] = defaultdict(deque)

    def add(self, page: PageRecord) -> None:
        for suffix in _suffixes(page.path):
            self._pages[page.version, suffix].append(page)

    def find(self, version: Version, path: Source) -> PageRecord | None:
        """Of several, the one whose path ended most like `path`."""
        for suffix in _suffixes(path):
            pages = self._pages.get((version, suffix), deque())
            while pages and pages[0].id in self._taken:
                pages.popleft()
            if pages:
                return pages[0]
        return None


def _suffixes(path: Source) -> Iterator[tuple[str, ...]]:
    """From the whole path down to nothing."""
    parts = path.parts if isinstance(path, Path) else (path.name, str(path))
    return (parts[start:] for start in range(len(parts) + 1))


def _real(path: Source) -> Source:
    return path.resolve() if isinstance(path, Path) else path


class _SimilarPages:
    """Vacant pages, with an inverted index of their trigrams."""

    def __init__(self, landmarks: LandmarkSource, taken: set[int]) -> None:
        self._landmarks, self._taken = landmarks, taken
        self._pending: list[PageRecord] = []
        self._pages: dict[int, PageRecord] = {}
        self._postings: dict[str, list[int]] = defaultdict(list)

    def add(self, page: PageRecord) -> None:
        """Its landmarks are worked out only once they are needed, which for a moved page is never."""
        self._pending.append(page)

    def find(self, version: Version) -> PageRecord | None:
        """Shared trigrams vote, the rarer the more, and the best few pages are then registered."""
        while self._pending:
            if (page := self._pending.pop()).id not in self._taken and (old := self._landmarks.get(page.version)):
                self._pages[page.id] = page
                for trigram in old.trigrams:
                    self._postings[trigram].append(page.id)
        if self._pages.keys() <= self._taken or not (new := self._landmarks.get(version)):
            return None
        votes: dict[int, float] = defaultdict(float)
        for postings in filter(None, map(self._postings.get, new.trigrams)):
            for id in postings if len(postings) <= LONGEST_POSTINGS else ():
                votes[id] += 1 / len(postings)
        for id in sorted(votes.keys() - self._taken, key=lambda id: (-votes[id], id))[:CANDIDATES]:
            if (old := self._landmarks.get(self._pages[id].version)) and register(old, new):
                return self._pages[id]
        return None
