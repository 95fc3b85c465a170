"""Volumes: the groups of pages that IIIF presents as one manifest."""

import re
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from cachetools import cached
from fastapi import HTTPException

from inkgrep.page import Page
from inkgrep.sources.remote import Remote
from inkgrep.web.page_list import PageList


@cached(WeakKeyDictionary(), key=lambda pages: pages)
def volumes(pages: PageList) -> dict[str, list[Page]]:
    """Each multi-page file, and each folder with its single pages, by its full name."""
    books = {page.path for page in pages.pages if page.number > 1}
    volumes: dict[str, list[Page]] = {}
    for page in pages.pages:
        name = pages.full_name(page.path)
        volumes.setdefault(name if page.path in books else name.rpartition("/")[0], []).append(page)
    return volumes


def volume_name(pages: PageList, path: str) -> str:
    """A volume's full name, from the end of an address, where "-" stands for the top folder."""
    top, _, below = path.partition("/")
    if top != "-" or (name := pages.resolve(below)) not in volumes(pages):
        raise HTTPException(404, "there is no such folder or multi-page file in the index")
    return name


def pages_of(pages: PageList, path: str) -> list[Page]:
    """The pages of one of our volumes, or of an archive's manifest, which is named by its own id."""
    if path.partition("/")[0] == "-":
        return volumes(pages)[volume_name(pages, path)]
    if (canvases := _remote_manifests(pages).get(_without_scheme(path))) is None:
        raise HTTPException(404, "no manifest with that id has been indexed")
    return list(canvases.values())


@cached(WeakKeyDictionary(), key=lambda pages: pages)
def _remote_manifests(pages: PageList) -> dict[str, dict[str, Page]]:
    """The pages that came from IIIF, by their manifest's id and then by their canvas's."""
    manifests: dict[str, dict[str, Page]] = {}
    for page in pages.pages:
        if isinstance(canvas := page.path, Remote) and canvas.manifest:
            manifests.setdefault(_without_scheme(canvas.manifest), {}).setdefault(str(canvas), page)
    return manifests


def _without_scheme(id: str) -> str:
    """An id is the same with either scheme or none, and escaped or not, since proxies rewrite a path that holds one."""
    return re.sub("/+", "/", unquote(id)).removeprefix("http:/").removeprefix("https:/")
