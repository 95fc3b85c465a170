"""The one place that opens scans: a file becomes upright pages, as a viewer would show them."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from inkgrep.errors import ScanError
from inkgrep.numeric.arrays import Grey
from inkgrep.scans.images import NO_IMAGE, ImageScan, open_image, upright
from inkgrep.scans.remote import RemoteScan
from inkgrep.scans.scan import Scan, Size
from inkgrep.sources.access import Source, open_source
from inkgrep.sources.downloads import Download
from inkgrep.sources.folders import FOREIGN_SUFFIXES
from inkgrep.sources.remote import Remote

# Viewers accept a PDF whose signature comes within this many bytes of its start.
PDF_SIGNATURE, SIGNATURE_REACH = b"%PDF-", 1024


@contextmanager
def open_scan(path: Source, fetched: Download | None = None) -> Iterator[Scan]:
    """Whatever its decoder raises, then or later, becomes a `ScanError`. A remote page may be `fetched` already."""
    try:
        yield RemoteScan(path, fetched) if isinstance(path, Remote) else _by_content(path)
    except ScanError:
        raise
    except Exception as error:  # Decoders raise errors of every class on damaged files.
        raise ScanError(getattr(error, "strerror", None) or str(error) or type(error).__name__) from error


def _by_content(path: Path) -> Scan:
    with open_source(path) as file:
        start = file.read(SIGNATURE_REACH)
    if not start:
        raise ScanError("the file is empty")
    if path.suffix.lower() in FOREIGN_SUFFIXES:
        raise ScanError(f"inkgrep cannot read {path.suffix[1:].upper()} pictures: convert it to JPEG, PNG or TIFF")
    if start.startswith(PDF_SIGNATURE) or (path.suffix.lower() == ".pdf" and PDF_SIGNATURE in start):
        from inkgrep.scans.pdf import PdfScan

        return PdfScan(path)
    return ImageScan(path)


def decode_picture(data: bytes, most_pixels: int) -> Image.Image:
    """A small grey picture from the bytes of an image file."""
    try:
        with open_image(io.BytesIO(data)) as image:
            if image.width * image.height <= most_pixels:
                return upright(image, "L")
    except Exception as error:  # Decoders raise errors of every class on damaged files.
        raise ScanError(NO_IMAGE) from error
    raise ScanError(f"the picture has more than {most_pixels:,} pixels: crop it to a word or a few")


def read_picture(
    path: Source, number: int = 1, mode: str = "RGB", size: Size | None = None, halvings: int = 0
) -> Image.Image:
    """One page of a file, as `Scan.picture` gives it, with the file's name in any error."""
    try:
        with open_scan(path) as scan:
            if not 1 <= number <= len(scan):
                raise ScanError(f"there is no page {number}: it has {len(scan)}")
            return scan.picture(number, mode, size, halvings)
    except ScanError as error:
        raise type(error)(f"{path}: {error}") from error


def read_grey(path: Source, number: int = 1, size: Size | None = None) -> Grey:
    return np.asarray(read_picture(path, number, "L", size))
