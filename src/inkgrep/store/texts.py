"""The decoded text and the tables of a shard's pages, made on demand."""

from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

from cachetools import LRUCache, cachedmethod

from inkgrep.language.own_words import OwnWords
from inkgrep.recognition.transcript import Transcript
from inkgrep.store.shard import Shard, Slot

if TYPE_CHECKING:
    from inkgrep.recognition.page_tables import PageTables
    from inkgrep.recognition.page_text import PageText

# Hits crowd on the same pages and lines, so recent ones are kept.
CACHED_PAGES, CACHED_LINES = 128, 4096
# Each NEAR query visits many pages, and their tables take a few kilobytes.
CACHED_TABLES = 20_000


class Texts:
    """Without readers' corrections, which `Annotations` adds."""

    def __init__(self, shard: Shard, own_words: Callable[[], OwnWords]) -> None:
        self.shard, self._own_words, self._lock = shard, cache(own_words), Lock()
        self._pages: LRUCache[object, PageText] = LRUCache(CACHED_PAGES)
        self._lines: LRUCache[object, Transcript] = LRUCache(CACHED_LINES)
        self._tables: LRUCache[object, PageTables] = LRUCache(CACHED_TABLES)
        self._languages: dict[Slot, str | None] = {}

    @cachedmethod(lambda self: self._pages, lock=lambda self: self._lock)
    def page(self, slot: Slot) -> "PageText":
        from inkgrep.recognition.page_decoder import PageDecoder, language_of  # Both load numba.
        from inkgrep.recognition.page_text import PageText

        page, alphabet = self.shard.page(slot), self.shard.alphabet
        if slot not in self._languages:
            self._languages[slot] = language_of(page, alphabet)
        return PageText(PageDecoder(page, alphabet, self._languages[slot], self._own_words()))

    @cachedmethod(lambda self: self._tables, lock=lambda self: self._lock)
    def tables(self, slot: Slot) -> "PageTables":
        from inkgrep.recognition.page_tables import PageTables  # It loads numba.

        return PageTables.of(self.shard.page(slot), self.shard.alphabet)

    def page_of_line(self, segment: int, line: int) -> tuple["PageText", int]:
        """The page of a segment's line, and the line's number within it."""
        arrays = self.shard.arrays[segment]
        page = int(arrays.pages_of(line))
        return self.page(Slot(segment, page)), line - int(arrays.first_lines[page])

    @cachedmethod(lambda self: self._lines, lock=lambda self: self._lock)
    def transcript(self, segment: int, line: int) -> Transcript:
        page, own = self.page_of_line(segment, line)
        return page.transcript(own)
