"""Verdicts as they lie on a page's frames, and a cache of them. Without it, each command would decode their lines."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from inkgrep.recognition.transcript import Correction
from inkgrep.store.notes import Note
from inkgrep.system.cache import FileCache

CACHE = FileCache("verdicts", 50)


class Resolved(NamedTuple):
    """Frames and lines are counted within the page, so it holds in any shard."""

    verdicts: list[tuple[int, int, int, bool]]
    """The number of each one's note among the page's, its first and last frame, and whether it is overruled."""
    corrections: dict[int, list[Correction]]


def key_of(notes: Sequence[Note]) -> str:
    """All about a page's notes on which their resolution depends."""
    return repr((notes[0].page.reading, [(note.kind, note.boxes, note.query, note.text) for note in notes]))


def load_resolved(contents: object) -> dict[str, Resolved]:
    """By `key_of`. A damaged file counts as none."""
    if path := CACHE.get(_name(contents)):
        with suppress(OSError, ValueError, TypeError):
            return {
                key: Resolved(verdicts, {line: [Correction(**each) for each in own] for line, own in corrections})
                for key, verdicts, corrections in json.loads(path.read_bytes())
            }
    return {}


def save_resolved(contents: object, pages: Mapping[str, Resolved]) -> None:
    """If the cache cannot be written to, the next process does the work again."""
    listed = [(key, page.verdicts, list(page.corrections.items())) for key, page in pages.items()]
    with suppress(OSError):
        CACHE.put(_name(contents), json.dumps(listed, default=vars).encode())


def _name(contents: object) -> str:
    """Another release may decode or resolve differently."""
    from importlib.metadata import version  # It is slow to load, and most indexes never need it.

    return repr((version("inkgrep"), contents))
