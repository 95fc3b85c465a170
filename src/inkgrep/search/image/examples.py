"""From an example to its selection: out of the index if its page is there, and otherwise by reading it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from inkgrep.errors import QueryError
from inkgrep.model import Model
from inkgrep.numeric.arrays import Grey
from inkgrep.numeric.boxes import Box
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.selection import Selection, select
from inkgrep.search.query.terms import Example
from inkgrep.sources.access import as_source, is_there
from inkgrep.sources.fingerprints import recent_hash
from inkgrep.sources.remote import Remote
from inkgrep.store.pages import PageRecord, Version
from inkgrep.store.shard import Shard, Slot
from inkgrep.store.snapshot import Snapshot

if TYPE_CHECKING:
    from PIL.Image import Image


def holder_of(example: Example, snapshots: Sequence[Snapshot]) -> Snapshot:
    """The first snapshot that has the example's page, or else the first of all."""
    if len(snapshots) == 1 or not isinstance(name := example.image, str | Path):
        return snapshots[0]
    return next((each for each in snapshots if each.page_named(name, example.page_number)), snapshots[0])


def select_among(example: Example, snapshot: Snapshot, others: Sequence[Snapshot]) -> Selection:
    """The example as `snapshot`'s model reads it, even if its page is in another index."""
    holder = holder_of(example, [snapshot, *(other for other in others if other is not snapshot)])
    if holder.model_name == snapshot.model_name:
        return select_example(example, holder)
    if page := _page_without_path(example, holder):
        page.file.verify()
        example = Example(page.path, example.box, page.number)
    return select_example(example, snapshot)


def select_example(example: Example, snapshot: Snapshot) -> Selection:
    """The frames under its box on a stored page, or else on the page read now, or else the picture read as one line."""
    shard = snapshot.shard
    if known := _page_without_path(example, snapshot):
        example = Example(known.path, example.box, known.number)
    if example.box is not None:
        stored = known or _stored(example, snapshot)
        if slot := stored and shard.find(stored.reading):
            selection = select_stored(snapshot, slot, example.box)
        else:
            page = _read_page(example, shard.model)
            selection = select(page, _on_page(example.box, *page.size(0)), shard.alphabet)
        if selection:
            return selection
    # The picture is all there is, or shows a sign that the line detector did not take for writing.
    if known:
        known.file.verify()
    grey = _grey(example.image, example.page_number)
    if example.box is not None:
        x, y, width, height = _on_page(example.box, *grey.shape[::-1])
        grey = grey[y : y + height, x : x + width]
    return _select_crop(grey, shard)


def select_stored(snapshot: Snapshot, slot: Slot, box: Box) -> Selection | None:
    """With the page's decoded and corrected text, whose letters are right more often than the greedy ones."""
    page, lines, annotations = snapshot.shard.page(slot), snapshot.shard.lines(slot), snapshot.annotations
    box = _on_page(box, *page.size(0))
    return select(page, box, snapshot.shard.alphabet, lambda line: annotations.transcript(slot.segment, lines[line]))


def _page_without_path(example: Example, snapshot: Snapshot) -> PageRecord | None:
    """The page that `example` names by its key or as a IIIF canvas. Only the index knows where its picture is."""
    if page := snapshot.page_by_key(str(example.image)):
        return page
    page = snapshot.page_named(example.image, example.page_number) if isinstance(example.image, str | Path) else None
    return page if page and isinstance(page.path, Remote) else None


def _on_page(box: Box, width: int, height: int) -> Box:
    """The part of `box` that lies on a page of this size."""
    left, top = max(box[0], 0), max(box[1], 0)
    right, bottom = min(box[0] + box[2], width), min(box[1] + box[3], height)
    if right <= left or bottom <= top:
        raise QueryError(f"the box {','.join(map(str, box))} covers nothing of the page, which is {width} × {height}")
    return left, top, right - left, bottom - top


def _stored(example: Example, snapshot: Snapshot) -> PageRecord | None:
    """The page as the index holds it, be it under this path or as an equal file elsewhere."""
    if not isinstance(example.image, str | Path):
        return None
    path = as_source(example.image)
    page = snapshot.page_by_path(path, example.page_number)
    if is_there(path) and not (page and page.file.state() == "present"):
        page = next(iter(snapshot.pages_by_version(Version(recent_hash(path), example.page_number))), None)
    return page


def _grey(image: "Path | str | Image", number: int) -> Grey:
    from PIL.ImageOps import exif_transpose

    from inkgrep.scans.pages import read_grey
    from inkgrep.scans.scan import flatten

    if isinstance(image, str | Path):
        return read_grey(as_source(image), number)
    return np.asarray(flatten(exif_transpose(image), "L"))


def _read_page(example: Example, model: Model) -> PageArrays:
    from inkgrep.lines.pyramid import Pyramid
    from inkgrep.recognition.recogniser import recogniser_of

    page, recogniser = Pyramid.of_scan(_grey(example.image, example.page_number)), recogniser_of(model)
    return recogniser.read(page, recogniser.detector.find(page))


def _select_crop(grey: Grey, shard: Shard) -> Selection:
    from inkgrep.lines.pyramid import Pyramid
    from inkgrep.lines.strips import LARGEST_CROP, crop_fault
    from inkgrep.recognition.recogniser import recogniser_of

    height, width = grey.shape
    if fault := crop_fault(grey):
        raise QueryError(f"{fault}: give a box, as in like:PATH@x,y,w,h" if grey.size > LARGEST_CROP else fault)
    crop, recogniser = Pyramid.of_scan(grey), recogniser_of(shard.model)
    page = recogniser.read(crop, [recogniser.detector.find_one(crop)])
    selection = select(page, (0, 0, width, height), shard.alphabet)
    assert selection  # The line runs through the whole picture.
    return replace(selection, is_on_page=False)
