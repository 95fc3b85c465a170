"""Saved hits, ready to cite: a contact sheet, a spreadsheet and the crops in one archive."""

import io
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from inkgrep.errors import ScanError
from inkgrep.export.sheet import contact_sheet
from inkgrep.export.table import write_row
from inkgrep.hit import Hit
from inkgrep.store.notes import Note


def saved_as_zip(saved: Sequence[tuple[Note, Hit]], name: Callable[[Path], str] = str) -> bytes:
    """`name` says how a scan is cited."""
    rows = io.StringIO()
    write_row(rows, ("crop", "page", "page_number", "text", "context", "note", "query", "x", "y", "width", "height"))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for number, (note, hit) in enumerate(saved, 1):
            crop = ""
            with suppress(ScanError):  # The citation stands without its picture.
                hit.crop(context=True).save(picture := io.BytesIO(), "PNG")
                archive.writestr(crop := f"crops/{number:03}.png", picture.getvalue())
            write_row(
                rows, (crop, name(hit.page), hit.page_number, hit.text, hit.context, note.remark, hit.query, *hit.box)
            )
        archive.writestr("saved.csv", rows.getvalue().encode("utf-8-sig", "replace"))
        sheet = contact_sheet("Saved hits", [hit for _, hit in saved], [note.remark for note, _ in saved], name)
        archive.writestr("saved.html", sheet.encode(errors="replace"))
    return file.getvalue()
