"""The collection's words with their expected counts. Any process may bring them up to date."""

import hashlib
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import NamedTuple, TypeAlias

from inkgrep.language.own_words import OwnWords
from inkgrep.store.catalogue import Database
from inkgrep.store.shard import Shard, Slot
from inkgrep.store.word_database import UNIT, WordDatabase
from inkgrep.system.cache import FileCache
from inkgrep.system.threads import Progress, parallel_map

# Up to this many uncounted pages are counted when their words are first needed. More are counted by indexing.
ON_DEMAND = 200
PAGES_A_TRANSACTION = 256
# The decoder knows this many of the commonest words.
OWN_WORDS = 20_000
# Building the decoder's trie takes a few milliseconds for so many words. With more, it is kept for the next command.
CACHED_FROM = 1000
CACHE = FileCache("words", 10)
# A word that is less likely than this on its page is left out. Most of them are misreadings that never recur.
FAINTEST = UNIT // 10
# Most callers want only the first few words.
FIRST_BATCH, BATCH_GROWTH = 1000, 19

_PageWord: TypeAlias = tuple[str, str, str | None, int, int, int, int]
"""A word's share from one page: the fields of `VocabularyEntry`, with its counts in UNITs."""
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
class VocabularyEntry:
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

    @property
    def is_capitalised(self) -> bool:
        """Whether it mostly is."""
        return 2 * self.capitalised > self.count


class _Counted(NamedTuple):
    size: int
    """The number of the reading's posterior entries, which tells it from an earlier one on other lines."""
    words: list[_PageWord]


class Vocabulary:
    def __init__(self, folder: Path, shard: Shard, contents: object) -> None:
        self._file, self._shard = WordDatabase(folder), shard
        self._contents = hashlib.sha256(ascii(contents).encode()).hexdigest()

    def update(self, most: float = float("inf"), least: int = 0, on_progress: Progress | None = None) -> bool:
        """Count the pages that have come, and take off those that have gone, if their number is within bounds.

        Returns whether all pages are counted now.
        """
        with self._file.transaction() as database:
            if database.execute("SELECT * FROM state").fetchall() == [(self._contents,)]:
                return True
            if abs(len(self._shard) - database.execute("SELECT count(*) FROM counted").fetchone()[0]) > most:
                return False
            sizes = dict(database.execute("SELECT reading, entries FROM counted"))
        slots = dict(self._shard.slots())
        new = [reading for reading, slot in slots.items() if sizes.get(reading) != self._size(slot)]
        gone = sizes.keys() - slots.keys()
        if not least <= len(new) + len(gone) <= most:
            return False
        self._store(dict.fromkeys(gone), is_last=not new)
        for start in range(0, len(new), PAGES_A_TRANSACTION):
            readings = new[start : start + PAGES_A_TRANSACTION]
            pages = parallel_map(self._count, [slots[reading] for reading in readings])
            self._store(dict(zip(readings, pages, strict=True)), is_last=start + len(readings) == len(new))
            if on_progress:
                on_progress(start + len(readings), len(new))
        return True

    def own_words(self) -> OwnWords:
        """For the decoder. It never waits for many pages to be counted."""
        key, is_complete = ascii((self._file.path, self._contents)), self.update(most=ON_DEMAND)
        with suppress(OSError, zlib.error):
            if is_complete and (path := CACHE.get(key)):
                return OwnWords.from_bytes(path.read_bytes())
        entries = self._select(f"count > {UNIT} {_ORDER} LIMIT {OWN_WORDS}")
        own_words = OwnWords.of((each.word, each.count, each.capitalised) for each in entries)
        if is_complete and len(entries) >= CACHED_FROM:
            with suppress(OSError):
                CACHE.put(key, own_words.to_bytes())
        return own_words

    def commonest(
        self, prefix: str = "", capitalised_only: bool = False, least: float = 0
    ) -> Iterator[VocabularyEntry]:
        """From the commonest down to a count of `least`. `capitalised_only` leaves those that mostly have a capital."""
        condition = f"+count >= {round(least * UNIT)}"  # The plus keeps SQLite from choosing an index by this term.
        if capitalised_only:
            condition += " AND 2 * capitalised > count"
        if prefix:
            yield from self._select(f"{condition} AND word >= ?1 AND word < ?1 || char(0x10FFFF) {_ORDER}", prefix)
            return
        start, size = 0, FIRST_BATCH
        while entries := self._select(f"{condition} AND count > {UNIT} {_ORDER} LIMIT ? OFFSET ?", size, start):
            yield from entries
            start, size = start + size, size * BATCH_GROWTH
        yield from self._select(f"{condition} AND count <= {UNIT} {_ORDER}")

    def _select(self, condition: str, *values: object) -> list[VocabularyEntry]:
        with self._file.transaction() as database:
            return list(starmap(VocabularyEntry, database.execute(f"{_SELECT} {condition}", values)))

    def _size(self, slot: Slot) -> int:
        arrays, lines = self._shard.arrays[slot.segment], self._shard.lines(slot)
        return int(arrays.first_entries[lines.stop] - arrays.first_entries[lines.start])

    def _count(self, slot: Slot) -> _Counted:
        from inkgrep.recognition.page_decoder import PageDecoder, language_of  # Both load numba.
        from inkgrep.recognition.word_counts import count_words

        page, alphabet, words = self._shard.page(slot), self._shard.alphabet, list[_PageWord]()
        language = language_of(page, alphabet)
        for word, each in count_words(PageDecoder(page, alphabet, language)).items():
            if (count := round(each.count * UNIT)) >= FAINTEST:
                capitalised, determined = round(each.capitalised * UNIT), round(each.determined * UNIT)
                is_probable = 2 * count >= UNIT
                words.append((word, each.form, language, count, int(is_probable), capitalised, determined))
        return _Counted(self._size(slot), words)

    def _store(self, changes: Mapping[int, _Counted | None], is_last: bool) -> None:
        """Replace the words of some readings. Another process may have done the same meanwhile."""
        with self._file.transaction(write=True) as database:
            for reading, counted in changes.items():
                _take_off(database, reading)
                if counted:
                    packed = zlib.compress(json.dumps(counted.words, separators=(",", ":")).encode(), 1)
                    database.execute("INSERT INTO counted VALUES (?, ?, ?)", (reading, counted.size, packed))
                    database.executemany(_ADD, counted.words)
            database.execute("DELETE FROM state")
            database.execute("INSERT INTO state VALUES (?)", (self._contents if is_last else "",))


def _take_off(database: Database, reading: int) -> None:
    """Undo the counting of a reading, if it was counted."""
    for (packed,) in database.execute("DELETE FROM counted WHERE reading = ? RETURNING words", (reading,)).fetchall():
        words = json.loads(zlib.decompress(packed))
        database.executemany(_ADD, ([*word[:3], *(-count for count in word[3:])] for word in words))
        database.executemany("DELETE FROM words WHERE word = ? AND count <= 0", (word[:1] for word in words))
