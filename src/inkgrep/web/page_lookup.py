"""Finding pages by what a reader calls them: a file's name, a label such as "12r", or a number."""

import re
from collections.abc import Sequence
from enum import IntEnum, auto
from itertools import islice
from pathlib import PurePosixPath

from inkgrep.language.text import fold
from inkgrep.library import Library
from inkgrep.page import Page
from inkgrep.web.page_list import PageList

# Letters and digits are separate terms, so that 12 is found in IMG0012.
_TERM = re.compile(r"\d+|[^\W\d_]+")
STOP_WORDS = frozenset({"p", "page", "f", "fol", "folio"})
# Each label that may fit costs a query of the catalogue.
MOST_LABELS = 50


class Fit(IntEnum):
    """How well a page fits what was typed, best first."""

    WHOLE_NAME = auto()
    WHOLE_TERMS = auto()
    POSITION = auto()
    PARTS_OF_TERMS = auto()


def _terms(text: str) -> set[str]:
    return {term.lstrip("0") or "0" for term in _TERM.findall(fold(text))}


def find_pages(text: str, among: Sequence[Page], pages: PageList, library: Library) -> list[Page]:
    """Those of `among` that fit `text`, best first."""
    if not (wanted := _terms(text) - STOP_WORDS or _terms(text)):
        return []
    whole, labels = fold(text.strip()), _labels(wanted, pages, library)
    books = {page.path for page in among if page.number > 1}

    def fit(page: Page) -> Fit | None:
        name = fold(pages.full_name(page.path))
        description = f"{name} {page.number if page.path in books else ''} {labels.get(page, '')}"
        is_position = whole == str(pages.positions[page.key] + 1)
        if not all(term in description for term in wanted):
            return Fit.POSITION if is_position else None
        if whole in (name, PurePosixPath(name).name, PurePosixPath(name).stem):
            return Fit.WHOLE_NAME
        if wanted <= _terms(description):
            return Fit.WHOLE_TERMS
        return Fit.POSITION if is_position else Fit.PARTS_OF_TERMS

    fits = {page: found for page in among if (found := fit(page))}
    return sorted(fits, key=fits.__getitem__)


def _labels(wanted: set[str], pages: PageList, library: Library) -> dict[Page, str]:
    """The labels that share a wanted number or, if none is wanted, a word; by their pages."""
    distinctive = {term for term in wanted if term.isdigit()} or wanted
    labels = islice((label for label in pages.fields.get("label", ()) if distinctive & _terms(label)), MOST_LABELS)
    return {page: fold(label) for label in labels for page in library.pages(where={"label": label})}
