"""Filters, which become page ids in the catalogue before any posterior is touched."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from inkgrep.errors import QueryError
from inkgrep.language.years import EARLIEST, LATEST, years_of
from inkgrep.numeric.arrays import Integers
from inkgrep.sources.globs import folded, wildcards
from inkgrep.store.metadata import FIELDS, IS_SHOWN, listing_order
from inkgrep.store.snapshot import Scope, Snapshot

_LISTED = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Filter:
    globs: tuple[str, ...] | None = None
    keys: frozenset[str] = frozenset()
    """A page must match one of the globs or have one of these keys, unless `globs` is None."""
    where: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """It must also have, for each of these fields, one of the values."""

    def scopes(self, snapshots: Sequence[Snapshot]) -> tuple[list[Scope | None], list[str]]:
        """The pages that pass in each snapshot, with None for all; and notices of what could not be judged."""
        conditions: list[list[Integers]] = [[] for _ in snapshots]
        notices = []
        if self.globs is not None:
            matched = [_matching(snapshots, glob) for glob in self.globs]
            for k, snapshot in enumerate(snapshots):
                keyed = _ids(snapshot, f"pages WHERE key {_LISTED}", self.keys)
                conditions[k].append(np.concatenate([keyed, *(pages[k] for pages in matched)]))
        for name, wanted in self.where:
            _check_field(snapshots, name)
            unknown = 0
            for snapshot, own in zip(snapshots, conditions, strict=True):
                own.append(_having(snapshot, name, wanted))
                unknown += _undated(snapshot, name) if any(".." in each for each in wanted) else 0
            if unknown:
                pages = "1 page was" if unknown == 1 else f"{unknown:,} pages were"
                notices.append(f"{pages} left out for having no year in {name}.")
        return [now.scope(own) if own else None for now, own in zip(snapshots, conditions, strict=True)], notices


def _ids(snapshot: Snapshot, rows: str, listed: Iterable[object], column: str = "id") -> Integers:
    return snapshot.catalogue.integers(column, rows, json.dumps(list(listed)))[0]


def _matching(snapshots: Sequence[Snapshot], glob: str) -> list[Integers]:
    documents = [snapshot.names().matching(glob) for snapshot in snapshots]
    if not any(map(len, documents)):
        raise QueryError(f"no indexed scan matches {glob!r}")
    return [
        _ids(snapshot, f"pages WHERE document {_LISTED}", own.tolist())
        for snapshot, own in zip(snapshots, documents, strict=True)
    ]


def _check_field(snapshots: Sequence[Snapshot], name: str) -> None:
    if not any(_values(snapshot, name) for snapshot in snapshots):
        select = "SELECT DISTINCT name FROM field_values"
        known = sorted({own for snapshot in snapshots for (own,) in snapshot.catalogue.rows(select)}, key=listing_order)
        hint = f"The fields are {', '.join(known)}" if known else "`inkgrep index --metadata FILE.csv` adds fields"
        raise QueryError(f"no page has a field named {name}. {hint}")


def _values(snapshot: Snapshot, name: str) -> list[tuple[int, str]]:
    return snapshot.catalogue.rows("SELECT id, value FROM field_values WHERE name = ?", name)


def _with_values(snapshot: Snapshot, ids: Collection[int]) -> Integers:
    return _ids(snapshot, f"{FIELDS} WHERE id {_LISTED} AND {IS_SHOWN}", ids, "page")


def _having(snapshot: Snapshot, name: str, wanted: Sequence[str]) -> Integers:
    tests = [_Wanted.of(each) for each in wanted]
    return _with_values(snapshot, [id for id, value in _values(snapshot, name) if any(t.admits(value) for t in tests)])


def _undated(snapshot: Snapshot, name: str) -> int:
    dated = _with_values(snapshot, [id for id, value in _values(snapshot, name) if years_of(value)])
    return len(np.setdiff1d(snapshot.catalogue.integers("id", "pages WHERE document NOT NULL")[0], dated, True))


@dataclass(frozen=True)
class _Wanted:
    """A value that a field is asked to have."""

    text: re.Pattern[str]
    years: tuple[int, int] | None

    @classmethod
    def of(cls, typed: str) -> "_Wanted":
        text = re.compile(wildcards(_plain(typed)))
        if not (found := re.fullmatch(r"(\d{1,4})?\s*\.\.\s*(\d{1,4})?|(\d{4})(?:\s*[-–]\s*(\d{4}))?", typed.strip())):
            if re.search(r"\d\s*\.\.|\.\.\s*\d", typed):
                raise QueryError(f"{typed} is no range of years: type it as 1850..1870, 1850.. or ..1870")
            return cls(text, None)
        first, last = int(found[1] or found[3] or EARLIEST), int(found[2] or found[4] or found[3] or LATEST)
        if first > last:
            raise QueryError(f"{typed} runs backwards: type the earlier year first, and both in full")
        return cls(text, (first, last))

    def admits(self, value: str) -> bool:
        """A value with semicolons is a list. A date that spans years need only overlap."""
        if any(self.text.fullmatch(_plain(part)) for part in {value, *value.split(";")}):
            return True
        return self.years is not None and any(a <= self.years[1] and self.years[0] <= b for a, b in years_of(value))


def _plain(text: str) -> str:
    return folded(" ".join(text.split()))
