"""A folder of exports, in which nothing is overwritten that inkgrep did not write for the same scan."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from inkgrep.sources.access import Source
from inkgrep.sources.names import caseless
from inkgrep.system.saving import OwnFiles

_KIND = "inkgrep's export of this scan"


def distinct_names(scans: Sequence[Path]) -> dict[Path, Path]:
    """A relative path for each scan whose stem can name its exports. Namesakes keep their folders apart."""
    names = {scan: Path(scan.name) for scan in scans}
    for group in _namesakes(names):
        root = os.path.commonpath([scan.parent for scan in group])
        names |= {scan: scan.relative_to(root) for scan in group}
    for group in _namesakes(names):  # Such as 1.jpg and 1.tif in one folder.
        names |= {scan: names[scan].with_name(scan.name + scan.suffix) for scan in group}
    return names


def _namesakes(names: dict[Path, Path]) -> list[list[Path]]:
    groups = defaultdict(list)
    for scan, name in names.items():
        # Windows and macOS take names that differ only in case or in the coding of accents for one.
        groups[caseless(str(name.with_suffix("")))].append(scan)
    return [group for group in groups.values() if len(group) > 1]


class ExportFolder:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._own = folder, OwnFiles()

    def write(self, files: Mapping[Path, Path], scan: Source) -> list[Path]:
        """Copy each file to its name in the folder. They refer to one another, so if one is refused, all are."""
        copies = {self._folder / name: file for name, file in files.items()}
        for path in copies:
            self._own.check(path, _KIND, scan)
        for path, file in copies.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._own.write(path, file.read_bytes(), _KIND, scan)
        return list(copies)
