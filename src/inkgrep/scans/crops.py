"""Pieces of scans, to show to people."""

import functools
from pathlib import Path

from PIL import Image, ImageChops

from inkgrep.errors import ScanError
from inkgrep.scans.pages import read_picture

HIGHLIGHTER = (255, 222, 110)


def recent_picture(path: Path, number: int, size: tuple[int, int]) -> Image.Image:
    """A page that was indexed at `size`. The last few stay decoded, since hits come in runs."""
    try:
        page = _picture(path, number, path.stat().st_mtime_ns)
    except OSError as error:
        raise ScanError(f"{path}: {error.strerror}. If the scan has moved, index its new folder") from error
    if page.size != size:
        raise ScanError(f"{path} has changed since it was indexed: index it again")
    return page


@functools.lru_cache(maxsize=2)
def _picture(path: Path, number: int, modified: int) -> Image.Image:
    return read_picture(path, number)


def cut(
    page: Image.Image, box: tuple[int, ...], turns: int = 0, highlight: tuple[int, ...] | None = None
) -> Image.Image:
    """`box` of `page`, turned left by quarters. Boxes are (x, y, width, height) on the page."""
    left, top, width, height = box
    piece = page.crop((left, top, left + width, top + height)).convert("RGB")
    if highlight:
        x, y = highlight[0] - left, highlight[1] - top
        marker = Image.new("RGB", piece.size, "white")
        marker.paste(HIGHLIGHTER, (x, y, x + highlight[2], y + highlight[3]))
        piece = ImageChops.multiply(piece, marker)
    return piece.rotate(90 * turns, expand=True)
