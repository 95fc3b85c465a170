"""Roots: the folders and other sources that a user names, each of which can become a collection."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal, TypeAlias

from inkgrep.sources.access import Source
from inkgrep.sources.names import as_text, common_folder

Kind: TypeAlias = Literal["folder", "files", "zip", "mets", "iiif"]
"""The kind "files" is a folder of which only some files were named."""

# The parts of a path such as /mnt or C:\Users, whose subfolders have nothing to do with one another.
TOP_LEVEL_PARTS = 2


@dataclass(frozen=True)
class Root:
    path: Source
    kind: Kind
    title: str = ""

    def names(self) -> Iterator[str]:
        """Endless candidates for its collection's name, the best first."""
        name = self.title or as_text(self.path.name) or "scans"
        yield name
        if isinstance(self.path, Path) and self.path.parent.name:
            yield f"{name} ({as_text(self.path.parent.name)})"
        yield from (f"{name} ({number})" for number in count(2))


def is_general(folder: Path, index: Path) -> bool:
    """Whether a folder is likely to hold unrelated things: it is top-level, the user's home, or holds the index."""
    return len(folder.parts) <= TOP_LEVEL_PARTS or index.is_relative_to(folder) or folder == Path("~").expanduser()


def grouped(files: Iterable[Path], index: Path) -> dict[Path, list[Path]]:
    """Absolute paths grouped under as few common folders as possible. A general folder gets only its own files."""
    if not (files := list(files)):
        return {}
    folder = common_folder(files)
    if not is_general(folder, index):
        return {folder: files}
    groups: dict[Path, list[Path]] = defaultdict(list)
    branches: dict[str, list[Path]] = defaultdict(list)
    for file in files:
        if file.parent == folder:
            groups[folder].append(file)
        else:
            branches[file.parts[len(folder.parts)]].append(file)
    return groups | {key: group for branch in branches.values() for key, group in grouped(branch, index).items()}
