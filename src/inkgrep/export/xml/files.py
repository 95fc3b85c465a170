"""XML files, together with the copies of pages that they refer to."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from inkgrep.export.description import PageLines
from inkgrep.export.jobs import Group, XmlFormat
from inkgrep.export.xml.alto import alto_xml
from inkgrep.export.xml.images import page_image
from inkgrep.export.xml.page import page_xml
from inkgrep.export.xml.tei import tei_xml
from inkgrep.scans.scan import Scan
from inkgrep.scans.sidecars import page_stem

WRITERS = {"page": page_xml, "alto": alto_xml}


def page_files(scan: Scan, page: PageLines, format: XmlFormat, out: Path, name: Path, copy: bool = False) -> Group:
    """Those of one page. The last three arguments are as for `page_image`."""
    image, stem = page_image(scan, page, out, name, copy), page_stem(name, page.number, len(scan) == 1)
    return [*image.files, (name.with_name(f"{stem}.xml"), WRITERS[format](page, image.reference))]


def tei_files(
    scan: Scan, title: str, pages: Iterable[PageLines], metadata: Mapping[str, str], out: Path, name: Path, copy: bool
) -> Group:
    """Those of a whole scan. Each image is made only when it is asked for, since a book's may not fit in memory."""
    described = []
    for page in pages:
        image = page_image(scan, page, out, name, copy)
        yield from image.files
        described.append((page, image.reference))
    # STEM.xml would be taken for the scan's PAGE or ALTO file.
    yield name.with_suffix(".tei.xml"), tei_xml(title, described, metadata)
