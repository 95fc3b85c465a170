"""What filters read of each page, as arrays: Lucene's doc values. A large index keeps them in the user's cache."""

import io
import json
import zipfile
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from inkgrep.numeric.arrays import Integers
from inkgrep.numeric.records import PARSING_HEADERS
from inkgrep.sources.globs import NameList
from inkgrep.sources.locations import is_remote
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.collections import SHOWN_NAME
from inkgrep.store.metadata import FIELDS, IS_SHOWN
from inkgrep.system.cache import FileCache

CACHE = FileCache("filters", 200)
# The catalogue gives the columns of fewer pages in a few milliseconds.
CACHED_FROM = 5000
# Part of each key, so that other versions of inkgrep that share the cache never misread a file.
FORMAT = 1


@dataclass(frozen=True, eq=False)
class Columns:
    pages: Integers
    """The ids of those that have a reading."""
    documents: Integers
    readings: Integers
    """Of each of those pages."""
    described: Integers
    values: Integers
    """Pairs of a page's id and the id of a value that it has."""
    names: NameList
    """By document."""

    @classmethod
    def of(cls, catalogue: Catalogue, model: str, contents: object) -> "Columns":
        """`contents` changes whenever the pages or their fields do."""
        key = ascii((FORMAT, catalogue.folder, contents))
        with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            if path := CACHE.get(key):
                with PARSING_HEADERS, np.load(path) as file:
                    *arrays, ids, ends, text = (file[f"arr_{number}"] for number in range(len(file)))
                return cls(*arrays, NameList(ids, ends, text.tobytes().decode(errors="surrogatepass")))  # type: ignore[call-arg]
        read = "pages JOIN readings USING (hash, number) WHERE model = ? AND document NOT NULL AND segment NOT NULL"
        pages, documents, readings = catalogue.integers("pages.id, document, readings.id", read, model)
        described, values = catalogue.integers("page, id", f"{FIELDS} WHERE {IS_SHOWN}")
        names = _names(catalogue)
        if len(pages) >= CACHED_FROM:
            text = np.frombuffer(names.text.encode(errors="surrogatepass"), np.uint8)
            np.savez(
                content := io.BytesIO(), pages, documents, readings, described, values, names.ids, names.ends, text
            )
            with suppress(OSError):
                CACHE.put(key, content.getvalue())
        return cls(pages, documents, readings, described, values, names)


def _names(catalogue: Catalogue) -> NameList:
    ((ids, locations),) = catalogue.rows(
        "SELECT json_group_array(id), CAST(group_concat(location, x'00') AS BLOB)"
        " FROM (SELECT id, location FROM documents WHERE instr(location, CAST('://' AS BLOB)) = 0 ORDER BY location)"
    )
    locator = catalogue.locator()
    # Most collections are named as their folders are, so their shown names are the ends of their paths.
    renamed = "SELECT id FROM collections WHERE substr(CAST(location AS TEXT), -length(name) - 1) != '/' || name"
    select = f"SELECT id, {SHOWN_NAME}, iif(details IS NULL, NULL, location), source FROM documents"
    others = [
        (id, name)
        for id, shown, *own in catalogue.rows(f"{select} WHERE collection IN ({renamed})")
        for name in (shown, *(str(locator.source(each)) for each in own if each and is_remote(each)))
    ]
    return NameList.of(np.array(json.loads(ids), np.int64), locations or b"", locator).with_names(others)
