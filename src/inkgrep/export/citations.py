"""Saved hits, ready to cite: a contact sheet, a spreadsheet and the crops in one archive."""

import io
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress

from inkgrep.errors import ScanError
from inkgrep.export.sheet import contact_sheet
from inkgrep.export.table import CsvRecord, lines_of
from inkgrep.hit import Hit
from inkgrep.search.query.quoting import with_paths_shown
from inkgrep.sources.access import Source
from inkgrep.store.notes import Note

HEADER = "crop page page_number text context note query x y width height score continued detached citation"


def saved_as_zip(saved: Sequence[tuple[Note, Hit | None]], name: Callable[[Source], str]) -> bytes:
    """`name` says how a scan is cited. A detached note has no hit, and is only in the spreadsheet."""
    records = []
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for number, (note, hit) in enumerate(saved, 1):
            crop = ""
            with suppress(ScanError):  # The citation stands without its picture.
                if hit:
                    hit.crop(context=True).save(picture := io.BytesIO(), "PNG")
                    archive.writestr(crop := f"crops/{number:03}.png", picture.getvalue())
            records.append(_record(note, hit, crop, name))
        archive.writestr("saved.csv", "".join(lines_of(HEADER.split(), records)).encode("utf-8-sig"))
        hits, remarks = [hit for _, hit in saved if hit], [note.remark for note, hit in saved if hit]
        archive.writestr("saved.html", contact_sheet("Saved hits", hits, remarks, name))
    return file.getvalue()


def _record(note: Note, hit: Hit | None, crop: str, name: Callable[[Source], str]) -> CsvRecord:
    """With the columns of HEADER."""
    read, continued = hit or note, " ".join(",".join(map(str, box)) for box in note.boxes[1:])
    values = (
        *(crop, name(note.page.path), note.version.number, read.text, read.context, note.remark),
        *(with_paths_shown(note.query, name), *note.box, read.score, continued),
    )
    if hit is None:
        return CsvRecord((*values, "yes", ""), note.context, (), {})
    return CsvRecord((*values, "", hit.citation), "".join(hit.row_parts()), hit.cells, hit.metadata)
