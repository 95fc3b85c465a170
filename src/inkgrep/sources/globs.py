"""Matching a glob against the names of very many documents, in one pass of a regular expression."""

import fnmatch
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from inkgrep.numeric.arrays import Integers
from inkgrep.sources.access import as_path
from inkgrep.sources.locations import Locator
from inkgrep.sources.names import caseless

# Among locations that each end in a NUL, a run of those in one folder.
_ONE_FOLDER = re.compile(rb"((?:[^\0]*/)?)[^/\0]*\0(?:\1[^/\0]*+\0)*+")


def wildcards(pattern: str) -> str:
    """A regular expression for text in which * stands for anything."""
    return "(?s)" + ".*".join(map(re.escape, re.split(r"\*+", pattern)))


@dataclass(frozen=True)
class NameList:
    ids: Integers
    ends: Integers
    """Where each name ends in `text`."""
    text: str
    """For each id a caseless name between slashes, and then a NUL."""

    @classmethod
    def of(cls, ids: Integers, locations: bytes, locator: Locator) -> "NameList":
        """From NUL-separated locations in order. A file below a link is listed under both of its paths."""
        listed, texts, start = [ids[:0]], [], 0
        for run in _ONE_FOLDER.finditer(locations + b"\0" if len(ids) else b""):
            names = os.fsdecode((b"\0" + run[0][:-1]).replace(b"\0" + run[1], b"\0")[1:])
            inside, count = locator.path(run[1] + b"_"), names.count("\0") + 1
            for folder in {path.as_posix()[:-1] for path in (inside, locator.real(inside))}:
                texts.append(caseless(f"/{folder}" + names.replace("\0", f"/\0/{folder}") + "/\0"))
                listed.append(ids[start : start + count])
            start += count
        return cls._joined(np.concatenate(listed), "".join(texts))

    @classmethod
    def _joined(cls, ids: Integers, text: str) -> "NameList":
        return cls(ids, np.cumsum([len(name) + 1 for name in text.split("\0")[:-1]], dtype=np.int64), text)

    def with_names(self, names: Sequence[tuple[int, str]]) -> "NameList":
        """With further names for some ids. Slashes are merged, as they are in a glob."""
        text = re.sub("//+", "/", caseless("".join(f"/{name}/\0" for _, name in names)))
        return self._joined(np.append(self.ids, [id for id, _ in names]), self.text + text) if names else self

    def matching(self, glob: str) -> Integers:
        """The ids for which `glob` matches the end of the path, or of a folder above it, whatever the case."""
        if glob.startswith("."):
            glob = str(Path(glob).resolve())
        elif glob.startswith("~") and (path := as_path(glob)).is_absolute():
            glob = str(path.resolve())
        pattern = caseless(Path(glob).as_posix())
        # A name that holds [ or ] is found as it stands, too.
        expressions = {_expression(pattern), _expression(pattern.replace("[", "[[]"))}
        found = chain.from_iterable(re.finditer(f"{each}[^\0]*+", self.text) for each in expressions)
        is_matched = np.zeros(len(self.ids), bool)
        is_matched[self.ends.searchsorted(np.fromiter(map(re.Match.end, found), np.int64), "right")] = True
        return self.ids[is_matched]


def _expression(pattern: str) -> str:
    """As fnmatch's, with atomic groups against backtracking; but * crosses folders, and nothing crosses names."""
    pieces = [""]
    for token in re.findall(r"(?s)\[!?\]?[^\]]*\]|.", re.sub(r"^/\*+", "", f"/{pattern}/")):
        if token == "*":
            pieces.append("")
        elif token == "?" or len(token) > 1:
            pieces[-1] += f"(?!\0){fnmatch.translate(token)[:-2]}"  # Without its anchor.
        else:
            pieces[-1] += re.escape(token)
    return pieces[0] + "".join(f"(?>[^\0]*?{piece})" for piece in pieces[1:])
