"""Filters, which become page ids in the catalogue before any posterior is touched."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from inkgrep.errors import QueryError
from inkgrep.language.years import EARLIEST, LATEST, years_of
from inkgrep.numeric.arrays import Flags
from inkgrep.sources.globs import wildcards
from inkgrep.sources.names import caseless
from inkgrep.store.metadata import listing_order
from inkgrep.store.snapshot import Scope, Snapshot


@dataclass(frozen=True)
class Filter:
    globs: tuple[str, ...] | None = None
    keys: frozenset[str] = frozenset()
    """A page must match one of the globs or have one of these keys, unless `globs` is None."""
    where: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """It must also have, for each of these fields, one of the values."""

    def scopes(self, snapshots: Sequence[Snapshot]) -> tuple[list[Scope | None], list[str]]:
        """The pages that pass in each snapshot, with None for all; and notices of what could not be judged."""
        if self.globs is None and not self.where:
            return [None] * len(snapshots), []
        passing, notices = self._within(snapshots), []
        for name, wanted in self.where:
            listed = _values(snapshots, name)
            tests, undated = [_Wanted.of(each) for each in wanted], 0
            for snapshot, values, own in zip(snapshots, listed, passing, strict=True):
                fitting = _having(snapshot, [id for id, value in values if any(t.admits(value) for t in tests)])
                if any(".." in each for each in wanted):
                    dated = _having(snapshot, [id for id, value in values if years_of(value)])
                    undated += (own & ~fitting & ~dated).sum()
                own &= fitting
            if undated:
                pages = "1 page was" if undated == 1 else f"{undated:,} pages were"
                notices.append(f"{pages} left out for having no year in {name}.")
        return [now.scope(own) for now, own in zip(snapshots, passing, strict=True)], notices

    def _within(self, snapshots: Sequence[Snapshot]) -> list[Flags]:
        """For the pages of each snapshot's columns."""
        columns = [snapshot.columns() for snapshot in snapshots]
        if self.globs is None:
            return [np.ones(len(own.pages), bool) for own in columns]
        keyed = "pages WHERE key IN (SELECT value FROM json_each(?))", json.dumps(list(self.keys))
        passing = [np.isin(now.columns().pages, now.catalogue.integers("id", *keyed)[0]) for now in snapshots]
        for glob in self.globs:
            matched = [own.names.matching(glob) for own in columns]
            if not any(map(len, matched)):
                raise QueryError(f"no indexed scan matches {glob!r}")
            for flags, own, documents in zip(passing, columns, matched, strict=True):
                flags |= np.isin(own.documents, documents)
        return passing


def fields_wanted(conditions: Iterable[str]) -> dict[str, list[str]]:
    """From conditions that are typed as FIELD=VALUE."""
    wanted: dict[str, list[str]] = {}
    for condition in conditions:
        name, _, value = condition.partition("=")
        if not name.strip() or not value.strip():
            raise QueryError(f"{condition} is no filter: type FIELD=VALUE, as in date=1850..1870")
        wanted.setdefault(name, []).append(value)
    return wanted


def _having(snapshot: Snapshot, values: Sequence[int]) -> Flags:
    columns = snapshot.columns()
    return np.isin(columns.pages, columns.described[np.isin(columns.values, values)])


def _values(snapshots: Sequence[Snapshot], name: str) -> list[list[tuple[int, str]]]:
    """In each snapshot, the ids and the values of a field. One that none of them has is refused."""
    listed = [each.catalogue.rows("SELECT id, value FROM field_values WHERE name = ?", name) for each in snapshots]
    if not any(listed):
        select = "SELECT DISTINCT name FROM field_values"
        known = sorted({own for snapshot in snapshots for (own,) in snapshot.catalogue.rows(select)}, key=listing_order)
        hint = f"The fields are {', '.join(known)}" if known else "`inkgrep index --metadata FILE.csv` adds fields"
        raise QueryError(f"no page has a field named {name}. {hint}")
    return listed


@dataclass(frozen=True)
class _Wanted:
    """A value that a field is asked to have."""

    text: re.Pattern[str]
    years: tuple[int, int] | None

    @classmethod
    def of(cls, typed: str) -> "_Wanted":
        text = re.compile(wildcards(_normalised(typed)))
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
        if any(self.text.fullmatch(_normalised(part)) for part in {value, *value.split(";")}):
            return True
        return self.years is not None and any(a <= self.years[1] and self.years[0] <= b for a, b in years_of(value))


def _normalised(text: str) -> str:
    return caseless(" ".join(text.split()))
