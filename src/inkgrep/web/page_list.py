"""The pages of one snapshot, in order, under the names that readers see."""

import os
from pathlib import Path

from fastapi import HTTPException

from inkgrep.page import Page
from inkgrep.sources.names import as_text, common_folder, shown_name


class PageList:
    def __init__(self, pages: list[Page]) -> None:
        self.pages, self.root = pages, common_folder(page.path for page in pages)
        self.places = {page.key: place for place, page in enumerate(pages)}
        self._names = {path: shown_name(path, self.root) for path in {page.path for page in pages}}
        self.hard_count = sum(page.is_hard for page in pages)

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
