"""Choosing each page's image among those that a METS file lists, on disk or on the web."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from inkgrep.errors import ScanError
from inkgrep.sources.access import Source, is_there
from inkgrep.sources.contents import Contents
from inkgrep.sources.entries import Entry, file_name, page_file_name, scope_of
from inkgrep.sources.iiif import address_of
from inkgrep.sources.mets import USABLE_RANK, MetsPage
from inkgrep.sources.names import as_text
from inkgrep.sources.remote import Details, Reach, Remote, RemoteImage, web_address
from inkgrep.sources.roots import Root


class _Preference(NamedTuple):
    """A sort key. The least is the image to read."""

    is_missing: bool
    rank: int
    is_remote: bool


def add_named_mets(contents: Contents, mets: Source, pages: Sequence[MetsPage], base: str, reach: Reach) -> None:
    """Add the best image of each page, wherever it lies. `base` is the file's address, or empty for a local one."""
    if not pages:
        raise ScanError("it lists no images")
    root, lost = Root(mets, "mets", file_name(pages[0].fields.get("title", ""))), []
    scope = scope_of(str(mets) if base else (mets.name, root.title))
    for position, page in enumerate(pages, 1):
        name, candidates = page_file_name(position, page.fields["label"]), dict[Source, _Preference]()
        for rank, href in page.images:
            if isinstance(mets, Remote) or web_address(href):
                url = address_of(href, base)
                details = Details(name, (RemoteImage(url or href),), reach=reach)
                remote = Remote(url or f"{mets}#page-{position}", scope, details.as_json())
                candidates.setdefault(remote, _Preference(False, rank, True))
            else:
                for path in _local_paths(href, mets):
                    candidates.setdefault(path, _Preference(not is_there(path), rank, False))
        if not candidates:
            lost.append(f"{page.images[0].href} is neither a file nor an HTTP address")
            continue
        document = min(candidates, key=candidates.__getitem__)
        if isinstance(document, Path) and isinstance(mets, Path) and document.is_relative_to(normalised(mets).parent):
            name = as_text(document.relative_to(normalised(mets).parent).as_posix())
        contents.add(Entry(document, mets, position, page.fields), root, name)
    contents.report(mets, lost)


def add_found_mets(contents: Contents, mets: Path, pages: Sequence[MetsPage], scans: Mapping[Path, Path]) -> set[Path]:
    """Order and describe the `scans` that were found with a METS file, which are keyed by their `normalised` paths.

    It adds no document. Returns all those scans that are versions of its pages, the chosen ones included.
    """
    versions, lost, is_unfetched = set[Path](), [], False
    for position, page in enumerate(pages, 1):
        local = [
            (rank, scans[path]) for rank, href in page.images for path in _local_paths(href, mets) if path in scans
        ]
        versions.update(path for _, path in local)
        is_on_web = any(web_address(image.href) for image in page.images)
        if usable := [path for rank, path in local if rank <= USABLE_RANK or not is_on_web]:
            contents.entries.setdefault(usable[0], Entry(usable[0], mets, position, page.fields))
        elif is_on_web:
            is_unfetched = True
        else:
            lost.append(f"{page.images[0].href} is not among the files that were given")
    if is_unfetched:
        contents.unfetched.append(mets)
    contents.report(mets, lost)
    return versions


def normalised(path: Path) -> Path:
    """Absolute and without "..", but with its links unresolved."""
    return Path(os.path.normpath(path.absolute()))


def _local_paths(href: str, mets: Path) -> list[Path]:
    """The files that `href` may mean, percent-encoded or not. None is on a network share or has another scheme."""
    href = href.replace("\\", "/")
    if href.lower().startswith("file:"):
        # Many write file://./a.tif or file://a.tif for a relative path.
        href = href[len("file:") :].removeprefix("//").removeprefix("localhost")
        href = href.removeprefix("/") if _has_drive(href[1:]) else href
    has_scheme = ":" in href.partition("/")[0][len("C:") :]
    if href.startswith("//") or has_scheme:
        return []
    # An absolute path is often one on the machine that made the file, and the image then lies beside it.
    hrefs = [href, href.rpartition("/")[2]] if href.startswith("/") or _has_drive(href) else [href]
    names = dict.fromkeys((*hrefs, *map(unquote, hrefs)))
    # Decoding may bring out a NUL, or the two slashes of a share.
    return [normalised(mets.parent / name) for name in names if "\0" not in name and name[:2].strip("/\\")]


def _has_drive(path: str) -> bool:
    return path[1:2] == ":"
