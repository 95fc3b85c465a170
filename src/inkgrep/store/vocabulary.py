"""The collection's words with their expected counts, in a database of their own beside the catalogue.

It is derived from the readings, so it may be deleted, and any process may bring it up to date.
"""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from threading import RLock

from inkgrep.language.own_words import OwnWords
from inkgrep.store.catalogue import TIMEOUT, Database
from inkgrep.store.shard import Shard, Slot
from inkgrep.system.cache import FileCache
from inkgrep.system.threads import Progress, parallel_map

FILE = "words-1.sqlite"
"""A change to the tables or to the counting gets a new number."""
# Up to this many uncounted pages are counted when their words are first needed. More are counted by indexing.
ON_DEMAND = 200
PAGES_A_TRANSACTION = 256
# The decoder knows this many of the commonest words.
OWN_WORDS = 20_000
# Building the decoder's trie takes 3 ms for so many words. With more, it is kept in a file for the next command.
CACHED_FROM = 1000
CACHE = FileCache("words", 10)
# Counts are stored in hundredths, so that adding and subtracting pages is exact.
UNIT = 100
# A word that is less likely than this on its page is left out. Most of them are misreadings that never recur.
FAINTEST = UNIT // 10
# Most callers want only the first few words.
FIRST_BATCH, BATCH_GROWTH = 1000, 19

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS state (contents TEXT)",
    "CREATE TABLE IF NOT EXISTS counted (reading INTEGER PRIMARY KEY, entries INTEGER, words BLOB)",
    "CREATE TABLE IF NOT EXISTS words (word TEXT PRIMARY KEY, form TEXT, language TEXT, best INTEGER, count INTEGER,"
    " pages INTEGER, capitalised INTEGER, determined INTEGER) WITHOUT ROWID",
    # Most words occur once. Leaving them out keeps this small, and quick to update.
    f"CREATE INDEX IF NOT EXISTS recurring ON words (count) WHERE count > {UNIT}",
)
_ADD = """
INSERT INTO words VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET
    form = iif(?4 > best, ?2, form), language = iif(?4 > best, ?3, language), best = max(best, ?4),
    count = count + ?4, pages = pages + ?5, capitalised = capitalised + ?6, determined = determined + ?7
"""
_SELECT = f"""
SELECT word, form, language, count / {UNIT}.0, pages, capitalised / {UNIT}.0, determined / {UNIT}.0 FROM words WHERE
"""
_ORDER = "ORDER BY count DESC, word"


@dataclass(slots=True)
class Entry:
    word: str
    """Folded."""
    form: str
    language: str | None
    """Both as on the page that has it most."""
    count: float
    pages: int
    capitalised: float
    determined: float
    """How often it follows an article or the like."""


class Vocabulary:
    def __init__(self, folder: Path, shard: Shard, contents: object) -> None:
        self._path, self._shard = folder / FILE, shard
        self._contents = hashlib.sha256(ascii(contents).encode()).hexdigest()
        self._copy: Database | None = None
        self._lock = RLock()

    def update(self, most: float = float("inf"), least: int = 0, on_progress: Progress | None = None) -> None:
        """Count the pages that have come, and take off those that have gone; if their number is within bounds."""
        with self._database() as database:
            if database.execute("SELECT * FROM state").fetchall() == [(self._contents,)]:
                return
            counted = dict(database.execute("SELECT reading, entries FROM counted"))
        entries = {reading: (slot, self._entries(slot)) for reading, slot in self._shard.slots()}
        new = [reading for reading, (_, count) in entries.items() if counted.get(reading) != count]
        gone = counted.keys() - entries.keys()
        if not least <= len(new) + len(gone) <= most:
            return
        self._store(dict.fromkeys(gone), is_last=not new)
        for start in range(0, len(new), PAGES_A_TRANSACTION):
            readings = new[start : start + PAGES_A_TRANSACTION]
            pages = parallel_map(self._count, [entries[reading][0] for reading in readings])
            changes = {reading: (entries[reading][1], rows) for reading, rows in zip(readings, pages, strict=True)}
            self._store(changes, is_last=start + len(readings) == len(new))
            if on_progress:
                on_progress(start + len(readings), len(new))

    def own_words(self) -> OwnWords:
        """For the decoder. It never waits for many pages to be counted."""
        self.update(most=ON_DEMAND)
        with self._database() as database:
            is_complete = database.execute("SELECT * FROM state").fetchall() == [(self._contents,)]
        key = ascii((self._path, self._contents))
        with suppress(OSError, zlib.error):
            if is_complete and (path := CACHE.get(key)):
                return OwnWords.from_bytes(path.read_bytes())
        entries = self._select(f"count > {UNIT} {_ORDER} LIMIT {OWN_WORDS}")
        own_words = OwnWords.of((each.word, each.count, each.capitalised) for each in entries)
        if is_complete and len(entries) >= CACHED_FROM:
            with suppress(OSError):
                CACHE.put(key, own_words.to_bytes())
        return own_words

    def commonest(self, prefix: str = "", capitalised_only: bool = False) -> Iterator[Entry]:
        """From the commonest down. `capitalised_only` leaves those that mostly have a capital."""
        condition = "2 * capitalised > count" if capitalised_only else "1"
        if prefix:
            yield from self._select(f"{condition} AND word >= ?1 AND word < ?1 || char(1114111) {_ORDER}", prefix)
            return
        start, size = 0, FIRST_BATCH
        while entries := self._select(f"{condition} AND count > {UNIT} {_ORDER} LIMIT ? OFFSET ?", size, start):
            yield from entries
            start, size = start + size, size * BATCH_GROWTH
        yield from self._select(f"{condition} AND count <= {UNIT} {_ORDER}")

    def _select(self, condition: str, *values: object) -> list[Entry]:
        with self._database() as database:
            return list(starmap(Entry, database.execute(f"{_SELECT} {condition}", values)))

    def _entries(self, slot: Slot) -> int:
        """It tells a page's reading from an earlier one on other lines."""
        arrays, lines = self._shard.arrays[slot.segment], self._shard.lines(slot)
        return int(arrays.first_entries[lines.stop] - arrays.first_entries[lines.start])

    def _count(self, slot: Slot) -> list[list[object]]:
        # These load numba.
        from inkgrep.recognition.page_decoder import PageDecoder, language_of
        from inkgrep.recognition.word_counts import count_words

        page, alphabet = self._shard.page(slot), self._shard.alphabet
        decoder = PageDecoder(page, alphabet, language_of(page, alphabet))
        return [
            [
                word,
                each.form,
                decoder.language,
                n,
                int(2 * n >= UNIT),
                round(each.capitalised * UNIT),
                round(each.determined * UNIT),
            ]
            for word, each in count_words(decoder).items()
            if (n := round(each.count * UNIT)) >= FAINTEST
        ]

    def _store(self, changes: Mapping[int, tuple[int, Sequence[Sequence[object]]] | None], is_last: bool) -> None:
        """Replace the words of some readings. Another process may have done the same meanwhile."""
        with self._database(write=True) as database:
            for reading, change in changes.items():
                for (old,) in database.execute(
                    "DELETE FROM counted WHERE reading = ? RETURNING words", (reading,)
                ).fetchall():
                    rows = [[*row[:3], *(-n for n in row[3:])] for row in json.loads(zlib.decompress(old))]
                    database.executemany(_ADD, rows)
                    database.executemany("DELETE FROM words WHERE word = ? AND count <= 0", [row[:1] for row in rows])
                if change:
                    packed = zlib.compress(json.dumps(change[1], separators=(",", ":")).encode(), 1)
                    database.execute("INSERT INTO counted VALUES (?, ?, ?)", (reading, change[0], packed))
                    database.executemany(_ADD, change[1])
            database.execute("DELETE FROM state")
            database.execute("INSERT INTO state VALUES (?)", (self._contents if is_last else "",))

    @contextmanager
    def _database(self, write: bool = False) -> Iterator[Database]:
        """A transaction. Where the file cannot be written to, on a copy in memory."""
        with self._lock, ExitStack() as stack:
            if self._copy is None:
                try:
                    database = _begin(stack.enter_context(closing(_connect(self._path))), write)
                except sqlite3.DatabaseError as error:
                    stack.close()
                    self._copy = _copy_of(self._path, is_damaged=not isinstance(error, sqlite3.OperationalError))
            if self._copy is not None:
                database = _begin(self._copy, write)
            with database:
                yield database


def _connect(path: Path | str) -> Database:
    return sqlite3.connect(path, timeout=TIMEOUT, isolation_level=None, check_same_thread=False)


def _begin(database: Database, write: bool) -> Database:
    if write or not database.execute("PRAGMA user_version").fetchone()[0]:
        database.execute("BEGIN IMMEDIATE")
        database.execute("PRAGMA user_version = 1")
        for statement in _SCHEMA:
            database.execute(statement)
    return database


def _copy_of(path: Path, is_damaged: bool) -> Database:
    """A damaged file is deleted, to be made again."""
    copy = _connect(":memory:")
    with suppress(OSError, sqlite3.DatabaseError):
        if is_damaged:
            path.unlink()
        elif path.exists():
            with closing(_connect(path)) as database:
                database.backup(copy)
    return copy
