"""Pieces of scans, to show to people."""

from collections import OrderedDict
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

from PIL import Image, ImageChops

from inkgrep.errors import ScanError
from inkgrep.scans.pages import read_picture

HIGHLIGHTER = (255, 222, 110)
KEPT_BYTES = 400_000_000
"""Of decoded pages that stay in memory, since hits and tiles come in runs. The latest always stays."""


@dataclass
class _Decoded:
    """A page, then the same at halving sizes as they are needed."""

    levels: list[Image.Image] = field(default_factory=list)
    lock: Lock = field(default_factory=Lock)

    @property
    def bytes(self) -> int:
        return sum(level.width * level.height * (1 if level.mode == "L" else 4) for level in self.levels)


_recent: OrderedDict[tuple[Path, int, int], _Decoded] = OrderedDict()
_recent_lock = Lock()


def recent_picture(path: Path, number: int, size: tuple[int, int], halvings: int = 0) -> Image.Image:
    """A page that was indexed at `size`. It is shared, so it must not be changed."""
    try:
        key = (path, number, path.stat().st_mtime_ns)
    except OSError as error:
        raise ScanError(f"the scan {path.name} is missing: if it has moved, index its new folder") from error
    with _recent_lock:
        page = _recent.setdefault(key, _Decoded())
        _recent.move_to_end(key)
        while len(_recent) > 1 and sum(kept.bytes for kept in _recent.values()) > KEPT_BYTES:
            _recent.popitem(last=False)
    with page.lock:
        if not page.levels:
            page.levels.append(read_picture(path, number))
        if page.levels[0].size != size:
            raise ScanError(f"the scan {path.name} has changed since it was indexed: index it again")
        while len(page.levels) <= halvings:
            page.levels.append(page.levels[-1].reduce(2))
        return page.levels[halvings]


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
