"""From what a user names to the documents to read: folders, ZIPs, METS files, and IIIF manifests and collections."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING
from urllib.parse import unquote

from inkgrep.errors import ScanError
from inkgrep.sources import iiif
from inkgrep.sources.access import Source, is_there, open_source
from inkgrep.sources.contents import LARGEST_LIST, Contents, as_scan_errors
from inkgrep.sources.entries import Entry, file_name, page_file_name, scope_of
from inkgrep.sources.folders import count_by_suffix, find_scans, is_scan, shared_stem
from inkgrep.sources.iiif_tree import JSON_TYPES, Fetched, IiifTree
from inkgrep.sources.json_values import parse_object
from inkgrep.sources.mets import USABLE_RANK, MetsPage, looks_like_mets, read_mets
from inkgrep.sources.names import as_text, counting_order
from inkgrep.sources.remote import Details, Reach, Remote, RemoteImage, web_address
from inkgrep.sources.roots import Root
from inkgrep.sources.zips import ZIP_SUFFIXES, is_zip, list_members, member_at

if TYPE_CHECKING:
    from inkgrep.sources.http import Client

# A file's kind is told from so many of its first bytes.
SNIFFED_BYTES = 4096


def list_sources(sources: Sequence[Source], stop: Event | None = None) -> Contents:
    """Only an address, a manifest or a METS file that is itself among `sources` leads to any request."""
    lister = _Lister(stop or Event())
    lists = dict.fromkeys(each for each in sources if isinstance(each, Remote) or _kind(each))
    lister.add_files([each for each in sources if isinstance(each, Path) and each not in lists])
    for source in lists:
        try:
            with as_scan_errors():
                lister.add_list(source)
        except ScanError as error:
            if len(sources) == 1 and not lister.stop.is_set():
                raise ScanError(f"{source}: {error}") from error
            lister.contents.unreadable[source] = str(error)
    return lister.contents


class _Lister:
    def __init__(self, stop: Event) -> None:
        self.contents, self.stop = Contents(), stop

    @cached_property
    def _client(self) -> "Client":
        from inkgrep.sources.http import Client

        return Client(self.stop)

    def add_files(self, paths: Sequence[Path]) -> None:
        """Folders, scans, ZIPs and parts of ZIPs."""
        contents, inner = self.contents, dict.fromkeys(path for path in paths if member_at(path, as_folder=True))
        listing = find_scans(path for path in paths if path not in inner)
        contents.roots += [Root(path, "folder") for path in paths if path.is_dir()]
        contents.roots += [Root(path, "zip") for path in inner if is_zip(path)]
        contents.unreadable |= listing.unreadable.items()
        contents.exports = listing.exports
        scans, others = listing.scans, [path for path in listing.others if not is_zip(path)]
        for path in [*inner, *filter(is_zip, listing.others)]:
            with contents.reporting(path):
                for member in _members(path):
                    if member.suffix.lower() in ZIP_SUFFIXES:
                        contents.unreadable[member] = "it is a ZIP in a ZIP: unpack the outer one, and index its folder"
                    else:
                        (scans if is_scan(member.name) else others).append(member)
        # Sidecars are many, so they are not opened. They are known by their names.
        stems = set(map(shared_stem, scans))
        unknown = (path for path in others if shared_stem(path) not in stems or "mets" in path.name.lower())
        lists = {path: kind for path in unknown if (kind := _found_kind(path))}
        found = {_normal(path): path for path in scans} if lists else {}
        spare: set[Path] = set()
        for path, kind in lists.items():
            with contents.reporting(path):
                if kind == "iiif":
                    contents.unfetched.append(path)
                else:
                    spare |= self._add_found_mets(path, found)
        contents.documents += [path for path in dict.fromkeys(scans) if path in contents.entries or path not in spare]
        contents.passed_over = count_by_suffix([path for path in others if path not in lists], scans)

    def _add_found_mets(self, mets: Path, found: dict[Path, Path]) -> set[Path]:
        """It can only order and describe scans that were `found` anyway. Returns all the versions of its pages."""
        versions, remote = set[Path](), 0
        for position, page in enumerate(read_mets(_read_list(mets)), 1):
            paths = [(image, path) for image in page.images for path in _local_paths(image.href, mets)]
            own = [(image.rank, found[path]) for image, path in paths if path in found]
            versions |= {path for _, path in own}
            is_remote = any(web_address(image.href) for image in page.images)
            if own and (own[0][0] <= USABLE_RANK or not is_remote):
                self.contents.entries.setdefault(own[0][1], Entry(own[0][1], mets, position, page.fields))
            elif is_remote:
                remote += 1
            else:
                self.contents.unreadable[mets] = f"{page.images[0].href} is not among the files that were given"
        self.contents.unfetched += [mets] * bool(remote)
        return versions

    def add_list(self, source: Source) -> None:
        """A file counts as being on this machine's own address."""
        if isinstance(source, Remote):
            content, base, reach = self._client.get(source, Reach.ANY, LARGEST_LIST, JSON_TYPES)
        else:
            content, base, reach = _read_list(source), "", Reach.LOOPBACK
        if looks_like_mets(content[:SNIFFED_BYTES]):
            self._add_mets(source, read_mets(content), base, reach)
        elif _starts_an_object(content) and iiif.kind_of(node := parse_object(content)) in ("Manifest", "Collection"):
            root = Root(source, "iiif", file_name(iiif.title_of(node)))
            IiifTree(root, self.contents, lambda: self._client, self.stop).add(Fetched(node, base, reach), source)
        else:
            raise ScanError("it is no IIIF manifest, IIIF collection or METS file")

    def _add_mets(self, mets: Source, pages: Sequence[MetsPage], base: str, reach: Reach) -> None:
        if not pages:
            raise ScanError("it lists no images")
        root = Root(mets, "mets", file_name(pages[0].fields.get("title", "")))
        for position, page in enumerate(pages, 1):
            name, candidates = page_file_name(position, page.fields["label"]), list[tuple[bool, int, bool, Source]]()
            for rank, href in page.images:
                if isinstance(mets, Remote) or web_address(href):
                    url = iiif.address_of(href, base)
                    details = Details(name, (RemoteImage(url or href),), reach=reach).as_json()
                    scope = scope_of(str(mets) if base else (mets.name, root.title))
                    candidates.append((False, rank, True, Remote(url or f"{mets}#page-{position}", scope, details)))
                else:
                    candidates += [(not is_there(path), rank, False, path) for path in _local_paths(href, mets)]
            if not candidates:
                self.contents.unreadable[mets] = f"{page.images[0].href} is neither a file nor an HTTP address"
                continue
            document = min(candidates, key=lambda each: each[:3])[3]
            if isinstance(document, Path) and isinstance(mets, Path):
                folder = _normal(mets).parent
                name = as_text(document.relative_to(folder).as_posix()) if folder in document.parents else name
            self.contents.add(Entry(document, mets, position, page.fields), root, name)


def _members(path: Path) -> Iterable[Path]:
    """Of a ZIP, or those at or below a path within one."""
    member = member_at(path, as_folder=True)
    assert member
    members = [each for each in list_members(member.archive) if not member.parts or each.is_relative_to(path)]
    if member.parts and not members:
        raise ScanError(f"{member.archive.name} holds no such file or folder")
    return sorted(members, key=lambda each: counting_order(each.as_posix()))


def _start(path: Path) -> bytes:
    with suppress(OSError), open_source(path) as file:
        return file.read(SNIFFED_BYTES)
    return b""


def _starts_an_object(content: bytes) -> bool:
    """In UTF-8 or UTF-16."""
    return content[:SNIFFED_BYTES].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")


def _kind(path: Path) -> str | None:
    """Of a file that was named: "mets" or "iiif" by its content, and otherwise None."""
    if is_scan(path.name) or is_zip(path) or not (path.is_file() or member_at(path)):
        return None
    return "mets" if looks_like_mets(start := _start(path)) else "iiif" if _starts_an_object(start) else None


def _found_kind(path: Path) -> str | None:
    if path.suffix.lower() not in (".xml", ".mets", ".json"):
        return None
    kind = _kind(path)
    return None if kind == "iiif" and b"api/presentation" not in _start(path).replace(b"\\", b"") else kind


def _read_list(path: Path) -> bytes:
    with open_source(path) as file:
        if len(content := file.read(LARGEST_LIST + 1)) > LARGEST_LIST:
            raise ScanError(f"it is over the limit of {LARGEST_LIST // 10**6} MB")
    return content


def _normal(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _local_paths(href: str, mets: Path) -> list[Path]:
    """What a METS file may mean by `href`, which some escape and some do not. Never a share on another machine."""
    href = href.replace("\\", "/")
    if href.lower().startswith("file:"):
        # Many write file://./a.tif or file://a.tif for a relative path.
        href = href[len("file:") :].removeprefix("//").removeprefix("localhost")
        href = href.removeprefix("/") if href[2:3] == ":" else href
    if href.startswith("//") or ":" in href.partition("/")[0][2:]:
        return []
    # An absolute path is often one on the machine that made the file, and the image then lies beside it.
    hrefs = [href, href.rpartition("/")[2]] if href[:1] == "/" or href[1:2] == ":" else [href]
    names = (
        name for name in dict.fromkeys((*hrefs, *map(unquote, hrefs))) if "\0" not in name and name[:2].strip("/\\")
    )
    return [_normal(mets.parent / name) for name in names]
