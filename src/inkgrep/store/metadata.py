"""Catalogue data: the fields of pages, such as a title, a shelfmark and a date."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import TypeAlias

from inkgrep.sources.names import as_text
from inkgrep.sources.spreadsheets import field_name
from inkgrep.store.catalogue import Catalogue, Database
from inkgrep.store.pages import PageRecord

Fields: TypeAlias = Mapping[str, str]

CITED = ("title", "shelfmark", "date", "label", "link")
"""The fields that a citation is made of, which are listed before all others."""

IS_SHOWN = """(origin OR NOT EXISTS (
    SELECT * FROM page_fields AS other JOIN field_values AS others ON others.id = other.value
    WHERE other.page = page_fields.page AND other.origin AND others.name = field_values.name))"""
"""A condition on `page_fields` and `field_values`: no spreadsheet overrides this value."""
FIELDS = "page_fields JOIN field_values ON field_values.id = page_fields.value"


class Origin(IntEnum):
    SOURCE = 0
    """A manifest or a METS file."""
    SPREADSHEET = 1


def describe(catalogue: Catalogue, documents: Mapping[bytes, Fields]) -> None:
    """Replace what their sources say of the pages of some documents, which are given by their locations."""
    with catalogue.transaction(write=True, counts_as="page_changes") as database:
        pages = "SELECT id FROM pages WHERE document = (SELECT id FROM documents WHERE location = ?)"
        described = {id: fields for at, fields in documents.items() for (id,) in database.execute(pages, (at,))}
        set_fields(database, described, Origin.SOURCE)


def set_fields(database: Database, pages: Mapping[int, Fields], origin: Origin) -> None:
    """Only what differs is written, so that an unchanged catalogue counts as no change."""
    ids = {(name, value): id for id, name, value in database.execute("SELECT * FROM field_values")}
    for page, fields in pages.items():
        pairs = {field_name(name): value for name, value in fields.items() if value}.items()
        for pair in pairs:
            if pair not in ids:
                ids[pair] = database.execute("INSERT INTO field_values VALUES (NULL, ?, ?)", pair).lastrowid
        own = "SELECT value FROM page_fields WHERE (page, origin) = (?, ?)"
        new, old = {ids[pair] for pair in pairs}, {id for (id,) in database.execute(own, (page, origin))}
        gone, added = ([(page, origin, id) for id in values] for values in (old - new, new - old))
        database.executemany("DELETE FROM page_fields WHERE (page, origin, value) = (?, ?, ?)", gone)
        database.executemany("INSERT INTO page_fields VALUES (?, ?, ?)", added)
    database.execute("DELETE FROM field_values WHERE NOT EXISTS (SELECT * FROM page_fields WHERE value = id)")


def fields_of(catalogue: Catalogue, pages: Iterable[int]) -> dict[int, dict[str, str]]:
    """By page id. Any other id gives an empty dict."""
    found: dict[int, dict[str, str]] = defaultdict(dict)
    select = (
        f"SELECT name, origin, page, field_values.value FROM {FIELDS} WHERE page IN (SELECT value FROM json_each(?))"
    )
    rows = catalogue.rows(select, json.dumps(list(pages)))
    for name, _, page, value in sorted(rows, key=lambda row: (listing_order(row[0]), row[1])):
        found[page][name] = value
    return found


def field_counts(catalogue: Catalogue) -> list[tuple[str, str, int]]:
    """Each field's name and value, with the number of pages that have it."""
    return catalogue.rows(
        f"SELECT name, field_values.value, count(*) FROM {FIELDS} JOIN pages ON pages.id = page"
        f" WHERE document NOT NULL AND {IS_SHOWN} GROUP BY field_values.id"
    )


def listing_order(name: str) -> tuple[int, str]:
    return CITED.index(name) if name in CITED else len(CITED), name


def citation(fields: Fields, page: PageRecord) -> str:
    """The scan's name and the page's number stand in for a missing shelfmark or label."""
    title, shelfmark, date, label, link = map(fields.get, CITED)
    scan, number = as_text(page.path.name), page.number
    is_named = label and (title or shelfmark)
    place = [label] if is_named else [scan, label or (f"page {number}" if number > 1 else "")]
    work = f"{title} ({date})" if title and date else title or date
    return ", ".join(filter(None, [work, shelfmark, *place])) + (f". {link}" if link else "")
