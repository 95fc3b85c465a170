"""Finding a user's transcribed pages: scans with PAGE or ALTO files, and line images with .gt.txt files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from inkgrep.errors import ScanError
from inkgrep.numeric.arrays import Grey
from inkgrep.scans.pages import open_scan, read_grey
from inkgrep.scans.sidecars import LINE_TEXT, SUBFOLDERS, XML, described_pages, is_uncorrected_export, line_texts
from inkgrep.scans.truth import TrueLine, read_truth
from inkgrep.sources.folders import SUFFIXES, find_scans
from inkgrep.system.saving import OwnFiles

NONE_FOUND = (
    "found no transcribed lines there: each scan needs a PAGE or ALTO file of the same name,"
    f" and each picture of a line a {LINE_TEXT} file"
)

Complain: TypeAlias = Callable[[str], None]


@dataclass(frozen=True)
class Transcribed:
    """A page, or the picture of one line."""

    scan: Path
    number: int
    truth: Path

    @property
    def is_line(self) -> bool:
        return self.truth.name.lower().endswith(LINE_TEXT)

    def read(self, complain: Complain) -> tuple[Grey, list[TrueLine]] | None:
        """Its picture and its lines, with or without text. What cannot be read goes to `complain`, and is left out."""
        try:
            grey = read_grey(self.scan, self.number)
            size = (grey.shape[1], grey.shape[0])
            return grey, [_whole_line(self.truth, size)] if self.is_line else read_truth(self.truth, size, complain)
        except ScanError as error:
            complain(str(error))
            return None


def _whole_line(path: Path, size: tuple[int, int]) -> TrueLine:
    try:
        rows = [(number, row) for number, row in enumerate(path.read_text("utf-8-sig").split("\n"), 1) if row.strip()]
    except UnicodeDecodeError as error:
        row = error.object[: error.start].count(b"\n") + 1
        raise ScanError(f"{path}, line {row}: it is not UTF-8: save it in that encoding") from error
    except OSError as error:
        raise ScanError(f"{path}: {error.strerror}") from error
    if len(rows) != 1:
        raise ScanError(f"{path}, line {rows[1][0] if rows else 1}: it must hold just one line of text")
    outline = np.array([(0, 0), (size[0], 0), size, (0, size[1])], np.float32)
    return TrueLine(outline, outline[[3, 2]], " ".join(rows[0][1].split()), rows[0][0])


def find_transcribed(paths: Sequence[Path], complain: Complain) -> list[Transcribed]:
    """`paths` are folders, scans, or the transcriptions themselves."""
    named = {path.resolve(): path for path in paths if _is_transcription(path)}
    listing, own = find_scans(path for path in paths if path.resolve() not in named), OwnFiles()
    for folder, cause in listing.unreadable.items():
        complain(f"{folder}: {cause}")
    found: dict[Path, Transcribed] = {}
    with_scan: set[Path] = set()
    exports: set[Path] = set()

    def add(scan: Path, number: int, truths: list[Path], wanted: list[Path]) -> None:
        with_scan.update(truth.resolve() for truth in truths)
        if chosen := next((truth for truth in wanted if not is_uncorrected_export(truth, own)), None):
            found.setdefault(chosen.resolve(), Transcribed(scan, number, chosen))
        else:
            exports.add(wanted[0])

    for scan, number, truths in _with_truth(listing.scans, complain):
        add(scan, number, truths, truths)
    for scan, number, truths in _with_truth(_scans_beside(named.values(), own), lambda problem: None):
        if wanted := [truth for truth in truths if truth.resolve() in named]:
            add(scan, number, truths, wanted)
    if exports:
        more = f" and {len(exports) - 1:,} more" if len(exports) > 1 else ""
        complain(f"{min(exports)}{more}: inkgrep's own export is no transcription until someone has corrected it")
    for path in (*named.values(), *filter(_is_transcription, listing.others)):
        if path.resolve() not in with_scan and _holds_lines(path):
            complain(f"{path}: there is no scan of the same name")
    return list(found.values())


def _scans_beside(transcriptions: Iterable[Path], own: OwnFiles) -> list[Path]:
    folders = {path.parent.parent if path.parent.name in SUBFOLDERS else path.parent for path in transcriptions}
    pictures = (path for folder in folders for path in folder.iterdir() if path.suffix.lower() in SUFFIXES)
    return sorted(path for path in pictures if not own.is_untouched(path))


def _with_truth(scans: Iterable[Path], complain: Complain) -> Iterator[tuple[Path, int, list[Path]]]:
    """Each transcribed page: its scan, its number, and the files that describe it."""
    for scan in scans:
        if texts := line_texts(scan):
            yield scan, 1, texts
            continue
        try:
            with open_scan(scan) as opened:
                count = len(opened)
        except ScanError as error:
            complain(f"{scan}: {error}")
            continue
        yield from ((scan, number, files) for number, files in described_pages(scan).items() if number <= count)


def _is_transcription(path: Path) -> bool:
    return path.name.lower().endswith((XML, LINE_TEXT)) and not path.name.startswith(".") and path.is_file()


def _holds_lines(path: Path) -> bool:
    """Whether it may hold lines. Other tools also save XML that only lists their pages."""
    try:
        return path.name.lower().endswith(LINE_TEXT) or b"TextLine" in path.read_bytes().replace(b"\0", b"")
    except OSError:
        return True
