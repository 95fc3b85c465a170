"""Finding the scans among a user's files."""

# ruff: noqa: PTH110, PTH112, PTH113, PTH118
# The walk uses strings, since pathlib would take most of its time.

import heapq
import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from inkgrep.errors import ScanError
from inkgrep.sources.names import counting_order
from inkgrep.system.saving import OwnFiles

# All that Pillow decodes, by its names, but for icons, films, its own scratch format, and PostScript, which is code.
IMAGE_FORMATS = {
    "JPEG": ".jpg .jpeg .jpe .jfif .mpo",
    "PNG": ".png .apng",
    "TIFF": ".tif .tiff",
    "WEBP": ".webp",
    "JPEG2000": ".jp2 .j2k .j2c .jpc .jpf .jpx",
    "AVIF": ".avif .avifs",
    "BMP": ".bmp",
    "GIF": ".gif",
    "PPM": ".pbm .pgm .ppm .pnm .pfm",
    "PCX": ".pcx",
    "DCX": ".dcx",
    "PSD": ".psd",
    "QOI": ".qoi",
    "SGI": ".sgi .bw .rgb .rgba",
    "SUN": ".ras",
    "DDS": ".dds",
    "FITS": ".fits .fit",
    "MSP": ".msp",
    "PIXAR": ".pxr",
    "XBM": ".xbm",
    "XPM": ".xpm",
    # These have no signature, so they are tried last.
    "DIB": ".dib",
    "PCD": ".pcd",
    "TGA": ".tga .icb .vda .vst",
}
SUFFIXES = frozenset({*" ".join(IMAGE_FORMATS.values()).split(), ".heic", ".heif", ".hif", ".pdf"})
FOREIGN_SUFFIXES = frozenset({".djvu", ".djv", ".jxl"})
"""The extensions of scans that inkgrep has no decoder for. Each is named as skipped."""
BOOK_SUFFIXES = frozenset({".pdf", ".tif", ".tiff", ".dcx"})
"""The extensions of files that may hold many pages."""
NONE_FOUND = "found no pictures or PDF files there"

# A transcription, metadata or a checksum that is named after a scan belongs to it.
SIDECAR_SUFFIXES = frozenset({".xml", ".txt", ".hocr", ".json", ".xmp", ".aae", ".md5", ".sha1", ".sha256"})
SYSTEM_FILES = frozenset({"thumbs.db", "desktop.ini"})
INDEX_SUFFIX = ".inkgrep"


@dataclass(frozen=True)
class Listing:
    scans: list[Path]
    """In natural order. Each file is there once, by the name with the fewest links in it."""
    unreadable: dict[Path, str]
    """The folders that could not be listed, each with the cause."""
    passed_over: Counter[str] = field(default_factory=Counter)
    """The number of other files by extension, such as ".docx" or "", without sidecars and inkgrep's own files."""
    exports: list[Path] = field(default_factory=list)
    """Pictures and PDFs that inkgrep wrote and nobody has changed. They are scans only if named one by one."""
    others: list[Path] = field(default_factory=list)
    """The files that are no scans."""


class _Found(NamedTuple):
    """A file or folder. Of those with the same `real` path, the one that sorts first is taken."""

    links: int
    """How many links lie on the way to it."""
    path: str
    real: str
    is_folder: bool


def find_scans(paths: Iterable[Path]) -> Listing:
    """The files among `paths`, and the scans below its folders."""
    roots = [_root(path) for path in paths]
    named = {root.real for root in roots}
    files, unreadable = _walk(roots)
    own, scans, exports = OwnFiles(), [], []
    others: list[Path] = []
    for file in sorted(files, key=lambda file: (counting_order(file.path.replace(os.sep, "/")), file.path)):
        path = Path(file.path)
        if file.real in named:
            scans.append(path)
        elif own.is_untouched(path):
            if is_scan(file.path):
                exports.append(path)
        else:
            (scans if is_scan(file.path) else others).append(path)
    return Listing(scans, unreadable, count_by_suffix(others, scans), exports, others)


def is_scan(name: str) -> bool:
    suffix = name[name.rfind(".") :].lower()
    return suffix in SUFFIXES or suffix in FOREIGN_SUFFIXES


def _root(path: Path) -> _Found:
    if not path.exists():
        raise ScanError(f"there is no such file or folder: {path}")
    real = os.path.realpath(path)
    links = path.is_symlink() + (Path(real) != Path(os.path.normpath(path.absolute())))
    return _Found(links, str(path), real, path.is_dir())


def _walk(roots: list[_Found]) -> tuple[list[_Found], dict[Path, str]]:
    """Best-first, so that a link is followed only after everything that can be reached without it."""
    queue, visited, files, unreadable = sorted(roots), set(), [], {}
    while queue:
        entry = heapq.heappop(queue)
        # A link with another extension, such as "latest", must not hide the scan that it leads to.
        key = (entry.real, entry.is_folder or is_scan(entry.path))
        if key in visited:
            continue
        visited.add(key)
        if not entry.is_folder:
            files.append(entry)
            continue
        try:
            for child in _children(entry):
                heapq.heappush(queue, child)
        except OSError as error:
            unreadable[Path(entry.path)] = str(error.strerror)
    return files, unreadable


def _children(folder: _Found) -> Iterable[_Found]:
    with os.scandir(folder.path) as listed:
        for child in listed:
            if child.name.startswith("."):
                continue
            real = direct = os.path.join(folder.real, child.name)
            is_folder = False
            # Windows's junctions are folders and no symlinks.
            if child.is_symlink() or not child.is_file():
                real = os.path.realpath(child.path)
                is_folder = os.path.isdir(real)
                if not is_folder and os.path.exists(real) and not os.path.isfile(real):
                    continue  # Reading a pipe or a device might never end.
            yield _Found(folder.links + (real != direct), child.path, real, is_folder)


def shared_stem(path: Path) -> str:
    """What a scan's name and those of its sidecars have in common."""
    return re.sub(r"-p\d{4,}$", "", path.name.partition(".")[0].lower())


def count_by_suffix(others: Iterable[Path], scans: Iterable[Path]) -> Counter[str]:
    stems = set(map(shared_stem, scans))
    return Counter(
        path.suffix.lower()
        for path in others
        if not (path.suffix.lower() in SIDECAR_SUFFIXES and shared_stem(path) in stems)
        and path.name.lower() not in SYSTEM_FILES
        and not any(part.endswith(INDEX_SUFFIX) for part in path.parts)
    )
