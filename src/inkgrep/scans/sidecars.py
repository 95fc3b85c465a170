"""The files that describe a scan and are named after it: PAGE or ALTO for a page, and text for one line."""

import hashlib
import re
from collections import defaultdict
from pathlib import Path

from cachetools.func import ttl_cache

from inkgrep.sources.access import Source, is_there, read_source, stored
from inkgrep.sources.fingerprints import Fingerprint
from inkgrep.sources.names import caseless
from inkgrep.system.saving import OwnFiles

XML, LINE_TEXT = ".xml", ".gt.txt"
SUBFOLDERS = ("page", "alto")
# A folder is listed again when it changes, and after this long, since some file systems do not show that.
LISTING_SECONDS = 10

_PAGE_ENDING = re.compile(r"(.*)(-p(\d{4,})\.xml)", re.IGNORECASE | re.DOTALL)
_CHECKSUM_COMMENT = b"<!-- Not ground truth until it is corrected. SHA-256 of the above, as inkgrep wrote it: %s -->\n"


def page_stem(scan: Source, number: int, is_only_page: bool) -> str:
    """The name, without its ending, of a file that describes one page of `scan`."""
    return scan.stem if is_only_page else f"{scan.stem}-p{number:04}"


def truth_files(scan: Source, number: int) -> list[Path]:
    """The XML files that may describe a page, beside the scan or in page/ or alto/; inkgrep's own come last."""
    stems = [page_stem(scan, number, False), *([scan.stem, scan.name] if number == 1 else [])]
    files = [path for stem in stems for folder in _folders(scan) for path in _named(folder, stem, XML)]
    return sorted(files, key=lambda path: _has_own_checksum(read_source(path))) if len(files) > 1 else files


def described_pages(scan: Source) -> dict[int, list[Path]]:
    """The `truth_files` of each page that has any, in order, found without opening the scan."""
    endings = (ending for folder in _folders(scan) for ending in _endings(folder).get(caseless(scan.stem), ()))
    numbers = {1, *(int(parts[3]) for ending in endings if (parts := _PAGE_ENDING.fullmatch(ending)))}
    return {number: files for number in sorted(numbers) if (files := truth_files(scan, number))}


def line_texts(scan: Path) -> list[Path]:
    """The .gt.txt files for the picture of a line, which OCRopus names x.png, x.bin.png or x.nrm.png."""
    stems = dict.fromkeys((scan.stem, scan.stem.removesuffix(".bin").removesuffix(".nrm")))
    return [path for stem in stems for path in _named(scan.parent, stem, LINE_TEXT)]


def with_checksum(xml: bytes) -> bytes:
    """`xml` with its checksum in a closing comment, so that it is known as uncorrected wherever it is copied."""
    return xml + _CHECKSUM_COMMENT % hashlib.sha256(xml).hexdigest().encode()


def is_uncorrected_export(path: Path, own: OwnFiles) -> bool:
    try:
        return own.is_untouched(path) or _has_own_checksum(read_source(path))
    except OSError:
        return False  # Whoever reads it names the cause.


def _has_own_checksum(xml: bytes) -> bool:
    xml = xml.replace(b"\r\n", b"\n")
    return xml == with_checksum(xml[: xml.rfind(b"<!--")])


def _folders(scan: Source) -> list[Path]:
    return [scan.parent, *(scan.parent / name for name in SUBFOLDERS)] if isinstance(scan, Path) else []


def _named(folder: Path, stem: str, ending: str) -> list[Path]:
    """The files with this stem and ending. The ending may be in any case, and the stem if the file system allows."""
    paths = (folder / f"{stem}{own}" for own in _endings(folder).get(caseless(stem), ()) if own.lower() == ending)
    return [path for path in paths if is_there(path) and not path.is_dir()]


def _endings(folder: Path) -> dict[str, list[str]]:
    """For each stem in `folder`, what follows it in the names of sidecars."""
    try:
        return _listed_endings(folder, Fingerprint.of(folder))
    except (FileNotFoundError, NotADirectoryError):
        return {}


@ttl_cache(maxsize=16, ttl=LISTING_SECONDS)
def _listed_endings(folder: Path, fingerprint: Fingerprint) -> dict[str, list[str]]:
    endings = defaultdict(list)
    for name in sorted(stored(folder, as_folder=True).names(), reverse=True):  # Small letters first.
        for ending in (XML, LINE_TEXT):
            if name.lower().endswith(ending):
                endings[caseless(name[: -len(ending)])].append(name[-len(ending) :])
        if parts := _PAGE_ENDING.fullmatch(name):
            endings[caseless(parts[1])].append(parts[2])
    return dict(endings)
