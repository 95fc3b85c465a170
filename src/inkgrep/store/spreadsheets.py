"""From the rows of users' spreadsheets to the fields of pages."""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from inkgrep.errors import ScanError
from inkgrep.sources.access import Source, as_path, as_source
from inkgrep.sources.locations import Locator, is_remote
from inkgrep.sources.names import caseless
from inkgrep.sources.remote import web_address
from inkgrep.sources.spreadsheets import Row, Spreadsheet
from inkgrep.store.catalogue import Catalogue, Database
from inkgrep.store.documents import holders
from inkgrep.store.metadata import Fields, Origin, set_fields

_PAGES = """
SELECT pages.id, documents.location, source, (SELECT location FROM collections WHERE id = collection)
FROM pages JOIN documents ON documents.id = document
"""


def apply_spreadsheet(catalogue: Catalogue, spreadsheet: Spreadsheet) -> list[Row]:
    """Replace what that file said before. Returns the rows that are about nothing in the index."""
    locator = catalogue.locator()
    sheet = locator.location(spreadsheet.path)
    with catalogue.transaction(write=True, counts_as="page_changes") as database:
        pages = _holders_of_pages(database, locator, _PAGES)
        matcher = _PathMatcher({holder for own in pages.values() for holder in own}, spreadsheet.path)
        described: dict[str, dict[str, str]] = defaultdict(dict)
        unmatched = []
        for row in spreadsheet.rows:
            if not (place := matcher.find(row)):
                unmatched.append(row)
                continue
            if clash := next((n for n, value in row.fields.items() if described[place].get(n, value) != value), None):
                raise ScanError(f"{spreadsheet.path}, line {row.line}, gives {row.path} a second, different {clash}")
            described[place] |= row.fields
        old = database.execute("DELETE FROM sheet_rows WHERE sheet = ? RETURNING location", (sheet,)).fetchall()
        rows = [(sheet, locator.location(as_source(place)), json.dumps(own)) for place, own in described.items()]
        database.executemany("INSERT INTO sheet_rows VALUES (NULL, ?, ?, ?)", rows)
        touched = {*described, *(_text(locator.source(location)) for (location,) in old)}
        _inherit(database, locator, {page: own for page, own in pages.items() if not touched.isdisjoint(own)})
    return unmatched


def describe_new_pages(catalogue: Catalogue) -> None:
    """A page that is added to a folder gets what a spreadsheet has said of that."""
    if catalogue.rows("SELECT * FROM sheet_rows LIMIT 1"):
        locator = catalogue.locator()
        with catalogue.transaction(write=True, counts_as="page_changes") as database:
            new = f"{_PAGES} WHERE NOT EXISTS (SELECT * FROM page_fields WHERE page = pages.id AND origin)"
            _inherit(database, locator, _holders_of_pages(database, locator, new))


def _inherit(database: Database, locator: Locator, pages: Mapping[int, list[str]]) -> None:
    """A nearer holder's fields override a farther one's, and a later spreadsheet's an earlier one's."""
    said: dict[str, dict[str, str]] = defaultdict(dict)
    for location, fields in database.execute("SELECT location, fields FROM sheet_rows ORDER BY id"):
        said[_text(locator.source(location))] |= json.loads(fields)
    merged: dict[int, Fields] = {
        page: {name: value for holder in own for name, value in said.get(holder, {}).items()}
        for page, own in pages.items()
    }
    set_fields(database, merged, Origin.SPREADSHEET)


def _holders_of_pages(database: Database, locator: Locator, select: str) -> dict[int, list[str]]:
    """For each page the paths that a row can describe it by, outermost first."""
    found = {}
    for page, location, source, root in database.execute(select):
        # A file's collection is among its folders anyway.
        own = holders(locator, location, root if is_remote(location) else None, source)
        # A canvas's id need not be an address, and a row cannot name such a one.
        found[page] = [_text(each) for each in own if isinstance(each, Path) or web_address(each)]
    return found


def _text(source: Source) -> str:
    return source.as_posix() if isinstance(source, Path) else str(source)


class _PathMatcher:
    """Finds what a row is about: by its path from the spreadsheet or the working folder, or else by its end."""

    def __init__(self, paths: Collection[str], spreadsheet: Path) -> None:
        self._paths, self._spreadsheet = paths, spreadsheet
        self._bases = [base for each in (spreadsheet.parent, Path()) for base in (each.absolute(), each.resolve())]
        self._by_name: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for path in paths:
            for name in {caseless(path), caseless(os.path.splitext(path)[0])}:  # noqa: PTH122  It must stay text.
                self._by_name[name.rpartition("/")[2]].append((name, path))

    def find(self, row: Row) -> str | None:
        if not row.path:
            return None
        if address := web_address(row.path):
            return address if address in self._paths else None
        typed = as_path(row.path.replace("\\", "/"))
        whole = [Path(os.path.normpath(base / typed)).as_posix() for base in self._bases]
        if exact := next((path for path in whole if path in self._paths), None):
            return exact
        for end in map(caseless, [*whole, typed.as_posix()]):
            named = self._by_name.get(end.rpartition("/")[2], ())
            found = sorted({path for name, path in named if f"/{name}".endswith(f"/{end}")})
            if len(found) > 1:
                raise ScanError(
                    f"{self._spreadsheet}, line {row.line}: {row.path} could be {found[0]} or {found[1]}."
                    " Give more of its path"
                )
            if found:
                return found[0]
        return None
