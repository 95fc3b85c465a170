"""Finding the scans among a user's files, and telling when they change."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from natsort import natsorted, ns

SUFFIXES = frozenset(
    {
        ".jpg",
        ".jpeg",
        ".jpe",
        ".jfif",
        ".png",
        ".tif",
        ".tiff",
        ".webp",
        ".jp2",
        ".j2k",
        ".jpx",
        ".jpf",
        ".pdf",
    }
)
# Pictures that inkgrep has no decoder for. They are named as skipped, never passed over in silence.
FOREIGN_SUFFIXES = frozenset({".heic", ".heif", ".avif", ".bmp", ".gif", ".djvu", ".jxl"})


def find_scans(paths: Iterable[Path], on_error: Callable[[OSError], None]) -> list[Path]:
    """The files among `paths` and the scans below its folders, once each, sorted as people count."""
    found: dict[Path, None] = {}
    visited: set[Path] = set()
    for path in paths:
        found.update(dict.fromkeys(_walk(path, visited, on_error) if path.is_dir() else [path]))
    return natsorted(found, alg=ns.PATH | ns.IGNORECASE)


def _walk(root: Path, visited: set[Path], on_error: Callable[[OSError], None]) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root, onerror=on_error, followlinks=True):
        real = Path(folder).resolve()
        if real in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in names:
            if not name.startswith(".") and Path(name).suffix.lower() in SUFFIXES | FOREIGN_SUFFIXES:
                yield Path(folder, name)


def content_hash(path: Path) -> str:
    """With a page number, this is a page's identity."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
