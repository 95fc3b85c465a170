"""The server's own folders, for its owner to choose scans from."""

import os
import re
import string
from pathlib import Path
from typing import Any

from inkgrep.errors import ScanError
from inkgrep.sources.access import as_path
from inkgrep.sources.folders import INDEX_SUFFIX, SUFFIXES
from inkgrep.sources.names import as_text, counting_order

# Files that are a collection by themselves: books, archives, METS files and manifests. Then sheets of catalogue data.
COLLECTION_SUFFIXES = frozenset({".pdf", ".zip", ".xml", ".json", ".csv"})
MOST_ENTRIES = 2000
# Where macOS and Linux mount drives.
MOUNT_POINTS = ("/Volumes", "/media", "/run/media", "/mnt")


def typed_path(text: str) -> Path:
    """A path as people paste it: in quotes, with ~, or with a byte written out as `as_text` does."""
    path = as_path(text.strip().strip("\"'")).absolute()
    if "\0" in text:
        raise ScanError("a path cannot hold a null character")
    if path.exists():
        return path
    return Path(re.sub(r"\\x([89a-f][0-9a-f])", lambda byte: chr(0xDC00 + int(byte[1], 16)), str(path)))


def listing(folder: Path) -> dict[str, Any]:
    """Its subfolders, its files that can be added alone, and the number of its scans."""
    folder = Path(os.path.normpath(folder))
    try:
        with os.scandir(folder) as entries:
            paths = {Path(each.path): _is_folder(each) for each in entries if not each.name.startswith(".")}
    except OSError as error:
        raise ScanError(f"cannot open {folder}: {error.strerror}") from error
    folders = [path for path, is_folder in paths.items() if is_folder and path.suffix != INDEX_SUFFIX]
    files = [path for path, is_folder in paths.items() if not is_folder]
    scans = [path for path in files if path.suffix.lower() in SUFFIXES]
    # An XML file that is named after a scan is its transcription.
    sidecars = {scan.with_suffix(".xml") for scan in scans}
    files = [path for path in files if path.suffix.lower() in COLLECTION_SUFFIXES and path not in sidecars]
    return {
        "path": as_text(str(folder)),
        "above": [_entry(path) for path in (*reversed(folder.parents), folder)],
        "folders": _entries(folders),
        "files": _entries(files),
        "more": max(len(folders), len(files)) > MOST_ENTRIES,
        "scans": len(scans),
        "places": [_entry(path) for path in _places()],
    }


def _is_folder(entry: os.DirEntry[str]) -> bool:
    """Unlike the entry's own method, this says no to a link that cannot be followed."""
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112


def _places() -> list[Path]:
    drives = [f"{letter}:\\" for letter in string.ascii_uppercase] if os.name == "nt" else MOUNT_POINTS
    return list(dict.fromkeys([Path.home(), Path.cwd(), *map(Path, filter(os.path.isdir, drives))]))


def _entries(paths: list[Path]) -> list[dict[str, str]]:
    return [_entry(path) for path in sorted(paths, key=lambda path: counting_order(path.name))[:MOST_ENTRIES]]


def _entry(path: Path) -> dict[str, str]:
    return {"name": as_text(path.name or path.anchor), "path": as_text(str(path))}
