"""The pages of one revision, in order, under the names that readers see."""

import hashlib
import os
import re
from collections import Counter
from pathlib import Path

from fastapi import HTTPException

from inkgrep.language.text import fold
from inkgrep.library import Library
from inkgrep.page import Page
from inkgrep.sources.names import as_text, common_folder, shown_name

# Letters and digits are apart, so that 12 is found in IMG0012.
_TERM = re.compile(r"\d+|[^\W\d_]+")


class PageList:
    def __init__(self, library: Library | None = None, revision: str = "") -> None:
        """Empty without a library."""
        pages, self.fields = (library.pages(), library.fields()) if library else ([], {})
        self.revision, self.digest = revision, revision and hashlib.sha256(revision.encode()).hexdigest()[:16]
        self.pages, self.root = pages, common_folder(page.path for page in pages)
        self.places = {page.key: place for place, page in enumerate(pages)}
        self._names = {path: shown_name(path, self.root) for path in {page.path for page in pages}}
        self.hard_count = sum(page.is_hard for page in pages)
        self.folders = Counter(map(self.folder, pages))

    @property
    def title(self) -> str:
        return shown_name(self.root, self.root.parent) if self.root.name else ""

    def name(self, path: Path) -> str:
        """A scan's path below the folder that holds them all."""
        return self._names.get(path) or shown_name(path, self.root)

    def cleaned(self, message: str) -> str:
        """As text, and without the way to the scans."""
        return as_text(message.replace(os.path.join(self.root, ""), "") if self.root.name else message)  # noqa: PTH118

    def folder(self, page: Page) -> str:
        return self.name(page.path).rpartition("/")[0]

    def page(self, key: str) -> Page:
        if key not in self.places:
            raise HTTPException(404, "there is no such page in the index")
        return self.pages[self.places[key]]

    def below(self, name: str) -> list[Page]:
        """The pages of a scan, or of all scans below a folder."""
        found = [page for page in self.pages if not name or f"{self.name(page.path)}/".startswith(f"{name}/")]
        if name and not found:
            raise HTTPException(404, "there is no such folder or scan in the index")
        return found

    def find(self, text: str, among: list[Page]) -> list[Page]:
        """The pages that have each word of `text` in their name or label, or as their number. Exact ones come first."""
        terms = [term for term in _TERM.findall(fold(text)) if term not in ("p", "page")] or _TERM.findall(fold(text))
        wanted, whole = {term.lstrip("0") for term in terms}, fold(text.strip())
        books = {page.path for page in among if page.number > 1}

        def rank(page: Page) -> int | None:
            path = fold(self.name(page.path))
            own = f"{fold(page.metadata.get('label', '')) if 'label' in self.fields else ''} "
            own += f"{page.number} {path}" if page.path in books else path
            if whole in (path, Path(path).name, Path(path).stem):
                return 0
            if terms and wanted <= {term.lstrip("0") for term in _TERM.findall(own)}:
                return 1
            if whole == str(self.places[page.key] + 1):
                return 2
            return 3 if terms and all(term in own for term in terms) else None

        ranks = {page: found for page in among if (found := rank(page)) is not None}
        return sorted(ranks, key=ranks.__getitem__)
