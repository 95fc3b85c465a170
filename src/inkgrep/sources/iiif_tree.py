"""Walking a IIIF collection depth first, down to its manifests' canvases."""

from collections.abc import Callable, Iterator
from itertools import chain, count
from threading import Event
from typing import TYPE_CHECKING, NamedTuple

from inkgrep.errors import ScanError
from inkgrep.sources import iiif
from inkgrep.sources.access import Source
from inkgrep.sources.contents import Contents
from inkgrep.sources.entries import file_name
from inkgrep.sources.json_values import parse_object
from inkgrep.sources.remote import Reach, Remote
from inkgrep.sources.roots import Root
from inkgrep.sources.sniffing import LARGEST_MANIFEST

if TYPE_CHECKING:
    from inkgrep.sources.http import Client

DEEPEST_NESTING, MOST_MANIFESTS = 8, 10_000
"""How deep collections may be nested, and how many addresses are fetched to list one."""
JSON_TYPES = "application/ld+json, application/json, */*;q=0.5"


class Fetched(NamedTuple):
    node: iiif.Node
    base: str
    """The address that it came from; empty for a file."""
    reach: Reach


class IiifTree:
    """Adds to `contents` the pages below one root. Each address is fetched once, so a cycle ends."""

    def __init__(self, root: Root, contents: Contents, client: Callable[[], "Client"], stop: Event) -> None:
        self._root, self._contents, self._client, self._stop = root, contents, client, stop
        self._visited, self._folders = {str(root.path)}, set[str]()

    def add(self, fetched: Fetched, source: Source, folder: str = "") -> None:
        """`folder` has the titles on the way from the root to this manifest or collection, each before a slash."""
        if iiif.kind_of(fetched.node) != "Collection":
            if not (entries := iiif.canvases_of(fetched.node, source, fetched.base, fetched.reach)):
                raise ScanError("it lists no images")
            for entry in entries:
                self._contents.add(entry, self._root, folder + entry.document.name)
        elif folder.count("/") >= DEEPEST_NESTING:
            raise ScanError(f"its collections are nested more than {DEEPEST_NESTING} deep")
        else:
            lost = []
            for member in self._members(fetched):
                address = iiif.address_of(member.node, member.base)
                if not address and not iiif.is_embedded(member.node):
                    lost.append(f"its member {iiif.title_of(member.node) or 'without a label'} has no HTTP address")
                elif not address or self._may_fetch(address):
                    self._add_member(member, address, source, folder)
            self._contents.report(source, lost)

    def _members(self, collection: Fetched) -> Iterator[Fetched]:
        """The members of all a collection's parts. Most are only references."""
        parts = [collection]
        for node, base, reach in parts:
            yield from (Fetched(member, base, reach) for member in iiif.members_of(node))
            parts += [self._fetch(each, reach) for each in iiif.further_parts(node, base) if self._may_fetch(each)]

    def _add_member(self, member: Fetched, address: str | None, holder: Source, folder: str) -> None:
        with self._contents.reporting(source := Remote(address) if address else holder):
            whole = self._fetch(address, member.reach) if address else member
            title = file_name(iiif.title_of(whole.node) or iiif.title_of(member.node)) or "untitled"
            self.add(whole, source, self._free_folder(folder + title))

    def _may_fetch(self, address: str) -> bool:
        if address in self._visited or self._stop.is_set():
            return False
        if is_full := len(self._visited) > MOST_MANIFESTS:
            cause = f"only its first {MOST_MANIFESTS:,} manifests were read: name its parts one by one"
            self._contents.unreadable[self._root.path] = cause
        return not is_full

    def _fetch(self, address: str, reach: Reach) -> Fetched:
        self._visited.add(address)
        content, base, reach = self._client().get(address, reach, LARGEST_MANIFEST, JSON_TYPES)
        return Fetched(parse_object(content), base, reach)

    def _free_folder(self, wanted: str) -> str:
        names = chain([wanted], (f"{wanted} ({number})" for number in count(2)))
        name = next(name for name in names if name.casefold() not in self._folders)
        self._folders.add(name.casefold())
        return f"{name}/"
