"""A folder of exports, in which nothing is overwritten that inkgrep did not write for the same scan."""

import hashlib
import json
import os
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from inkgrep.errors import InkgrepError
from inkgrep.sources.fingerprints import content_hash
from inkgrep.system.saving import write_safely

LEDGER = ".inkgrep-exports"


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
        groups[unicodedata.normalize("NFC", str(name.with_suffix(""))).casefold()].append(scan)
    return [group for group in groups.values() if len(group) > 1]


class ExportFolder:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._written: set[tuple[str, ...]] = set()
        if (folder / LEDGER).exists():
            for line in (folder / LEDGER).read_text("ascii").splitlines():
                with suppress(ValueError):  # A crash may have cut the last line short.
                    self._written.add(tuple(json.loads(line)))

    def write(self, name: Path, scan: Path, content: bytes) -> Path:
        """An export that someone has edited since counts as theirs, like ground truth."""
        path, source = self._folder / name, hashlib.sha256(os.fsencode(scan)).hexdigest()[:16]
        if path.exists() and (name.as_posix(), source, content_hash(path)) not in self._written:
            raise InkgrepError(
                f"{path} is there already and is not inkgrep's export of this scan: choose another --out"
            )
        entry = (name.as_posix(), source, hashlib.sha256(content).hexdigest())
        with (self._folder / LEDGER).open("a", encoding="ascii") as ledger:
            ledger.write(f"\n{json.dumps(entry)}")
        self._written.add(entry)
        path.parent.mkdir(parents=True, exist_ok=True)
        with write_safely(path) as file:
            file.write(content)
        return path
