"""What an index holds, and what in it deserves distrust."""

from dataclasses import dataclass
from pathlib import Path

from inkgrep.store.catalogue import FORMAT, Catalogue, Page
from inkgrep.store.snapshot import Snapshot

LOW_CONFIDENCE = 0.8
"""Held-out pages below this have more than a quarter of their letters read wrong, and searches miss words."""


@dataclass(frozen=True)
class Overview:
    format: int
    model: str
    files: int
    pages: int
    lines: int
    bytes: int
    doubtful: list[tuple[Page, float]]
    """The pages that were read with little confidence, with that confidence, worst first."""
    blank: list[Page]
    """The pages on which no writing was found."""
    skipped: dict[Path, str]
    """The files that could not be read, with the cause."""
    unfinished: list[Path]
    """The files of which an interrupted run read only some pages."""
    missing: list[Path]
    """The files that are no longer where they were indexed."""

    @classmethod
    def of(cls, catalogue: Catalogue, snapshot: Snapshot) -> "Overview":
        records = {id: snapshot.shard.arrays[segment].pages[page] for id, (segment, page) in snapshot.shard.slots()}
        pages = [(page, records[page.id]) for page in catalogue.pages() if page.id in records]
        files = [
            (catalogue.real_path(path), error, is_whole)
            for path, error, is_whole in catalogue.rows(
                "SELECT path, error,"
                " documents.pages = (SELECT count(*) FROM pages WHERE hash = files.hash AND model = ?)"
                " FROM files LEFT JOIN documents USING (hash)",
                snapshot.shard.model.path.name,
            )
        ]
        doubtful = [
            (page, float(r["confidence"])) for page, r in pages if r["lines"] and r["confidence"] < LOW_CONFIDENCE
        ]
        return cls(
            format=FORMAT,
            model=snapshot.shard.model.path.name,
            files=len({page.path for page, _ in pages}),
            pages=len(pages),
            lines=sum(int(record["lines"]) for _, record in pages),
            bytes=catalogue.rows("SELECT coalesce(sum(bytes), 0) FROM segments")[0][0],
            doubtful=sorted(doubtful, key=lambda pair: pair[1]),
            blank=[page for page, record in pages if not record["lines"]],
            skipped={path: error for path, error, _ in files if error},
            unfinished=[path for path, error, is_whole in files if not error and not is_whole],
            missing=[path for path, _, _ in files if not path.exists()],
        )
