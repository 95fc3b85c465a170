"""From what a user names to the documents to read: folders, ZIPs, METS files, and IIIF manifests and collections."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from inkgrep.errors import ScanError
from inkgrep.sources import iiif
from inkgrep.sources.access import Source
from inkgrep.sources.contents import Contents, as_scan_errors
from inkgrep.sources.entries import file_name
from inkgrep.sources.folders import count_by_suffix, find_scans, is_scan, shared_stem
from inkgrep.sources.iiif_tree import JSON_TYPES, Fetched, IiifTree
from inkgrep.sources.json_values import parse_object
from inkgrep.sources.mets import read_mets
from inkgrep.sources.mets_images import add_found_mets, add_named_mets, normalised
from inkgrep.sources.names import counting_order
from inkgrep.sources.remote import Reach, Remote
from inkgrep.sources.roots import Root
from inkgrep.sources.sniffing import LARGEST_MANIFEST, is_named_manifest, kind_of_content, kind_of_found, read_manifest
from inkgrep.sources.zips import ZIP_SUFFIXES, is_zip, list_members, member_at

if TYPE_CHECKING:
    from inkgrep.sources.http import Client


def list_sources(sources: Sequence[Source], stop: Event | None = None) -> Contents:
    """Only an address, a manifest or a METS file that is itself among `sources` leads to any request."""
    contents, stop = Contents(), stop or Event()
    client = functools.cache(lambda: _new_client(stop))
    manifests = dict.fromkeys(each for each in sources if isinstance(each, Remote) or is_named_manifest(each))
    _add_files(contents, [each for each in sources if isinstance(each, Path) and each not in manifests])
    for source in manifests:
        try:
            with as_scan_errors():
                _add_named_manifest(contents, source, client, stop)
        except ScanError as error:
            if len(sources) == 1 and not stop.is_set():
                raise ScanError(f"{source}: {error}") from error
            contents.unreadable[source] = str(error)
    named = {normalised(each) for each in manifests if isinstance(each, Path)}
    contents.unfetched = [path for path in contents.unfetched if normalised(path) not in named]
    return contents


def _new_client(stop: Event) -> "Client":
    from inkgrep.sources.http import Client

    return Client(stop)


def _add_files(contents: Contents, paths: Sequence[Path]) -> None:
    """Add folders, scans, ZIPs and parts of ZIPs."""
    zipped = dict.fromkeys(path for path in paths if member_at(path, as_folder=True))
    listing = find_scans(path for path in paths if path not in zipped)
    contents.roots += [Root(path, "folder") for path in paths if path.is_dir()]
    contents.roots += [Root(path, "zip") for path in zipped if is_zip(path)]
    contents.unreadable |= listing.unreadable.items()
    contents.exports = listing.exports
    scans, others = listing.scans, [path for path in listing.others if not is_zip(path)]
    for path in [*zipped, *filter(is_zip, listing.others)]:
        with contents.reporting(path):
            for member in _members(path):
                if member.suffix.lower() in ZIP_SUFFIXES:
                    contents.unreadable[member] = "it is a ZIP in a ZIP: unpack the outer one, and index its folder"
                else:
                    (scans if is_scan(member.name) else others).append(member)
    manifests, versions = _add_found_manifests(contents, others, scans)
    contents.documents += [path for path in dict.fromkeys(scans) if path in contents.entries or path not in versions]
    contents.passed_over = count_by_suffix([path for path in others if path not in manifests], scans)


def _members(path: Path) -> list[Path]:
    """The files in a ZIP, or those at or below a path within one."""
    member = member_at(path, as_folder=True)
    assert member
    members = [each for each in list_members(member.archive) if not member.parts or each.is_relative_to(path)]
    if member.parts and not members:
        raise ScanError(f"{member.archive.name} holds no such file or folder")
    return sorted(members, key=lambda each: counting_order(each.as_posix()))


def _add_found_manifests(contents: Contents, files: list[Path], scans: list[Path]) -> tuple[set[Path], set[Path]]:
    """Returns the manifests and METS files among `files`, and the scans that those list as versions of their pages."""
    # Sidecars are many, so they are not opened. They are known by their names.
    stems = set(map(shared_stem, scans))
    unknown = (path for path in files if shared_stem(path) not in stems or "mets" in path.name.lower())
    kinds = {path: kind for path in unknown if (kind := kind_of_found(path))}
    by_normalised = {normalised(path): path for path in scans} if kinds else {}
    versions: set[Path] = set()
    for path, kind in kinds.items():
        if kind == "iiif":
            contents.unfetched.append(path)
        else:
            with contents.reporting(path):
                versions |= add_found_mets(contents, path, read_mets(read_manifest(path)), by_normalised)
    return set(kinds), versions


def _add_named_manifest(contents: Contents, source: Source, client: Callable[[], "Client"], stop: Event) -> None:
    if isinstance(source, Remote):
        content, base, reach = client().get(source, Reach.ANY, LARGEST_MANIFEST, JSON_TYPES)
    else:
        content, base, reach = read_manifest(source), "", Reach.LOOPBACK
    kind = kind_of_content(content)
    if kind == "mets":
        add_named_mets(contents, source, read_mets(content), base, reach)
    elif kind == "iiif" and iiif.kind_of(node := parse_object(content)) in ("Manifest", "Collection"):
        root = Root(source, "iiif", file_name(iiif.title_of(node)))
        IiifTree(root, contents, client, stop).add(Fetched(node, base, reach), source)
    else:
        raise ScanError("it is no IIIF manifest, IIIF collection or METS file")
