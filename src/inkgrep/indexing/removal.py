"""Taking files out of an index."""

from collections.abc import Sequence
from pathlib import Path

from inkgrep.errors import StoreError
from inkgrep.indexing.anchoring import LandmarkSource, preserve_landmarks
from inkgrep.scans.previews import discard_previews
from inkgrep.sources import downloads
from inkgrep.sources.access import Source
from inkgrep.sources.locations import Locator
from inkgrep.sources.remote import Remote
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.collections import Collection
from inkgrep.store.documents import Document, all_documents, documents_of
from inkgrep.store.writer import writing


def remove(catalogue: Catalogue, sources: Sequence[Source | Collection]) -> list[Source]:
    """The documents of collections, and those that paths or addresses name, hold or list. Each must have some."""
    with writing(catalogue) as writer:
        locator = catalogue.locator()
        names = {each: _names(each, locator) for each in sources if not isinstance(each, Collection)}
        wanted, met, documents = set[Source]().union(*names.values()), set[Source](), []
        named = [each for each in catalogue.collections() if each.source in wanted]
        for document in all_documents(catalogue) if wanted else ():
            if own := wanted & _holders(document, locator):
                documents.append(document)
                met |= own
        for collection in [*named, *(each for each in sources if isinstance(each, Collection))]:
            documents += documents_of(catalogue, collection.name)
            met.add(collection.source)
        for source, own in names.items():
            if not own & met:
                raise StoreError(f"{source} is not in the index")
        writer.remove(documents)
        preserve_landmarks(catalogue, LandmarkSource(catalogue))
        writer.collect_garbage()
        writer.settle_collections({})
    discard_pictures(documents)
    return list(dict.fromkeys(document.path for document in documents))


def discard_pictures(documents: Sequence[Document]) -> None:
    """From the caches, so that nothing is left of what was removed."""
    discard_previews(document.hash for document in documents if document.hash)
    downloads.CACHE.discard(document.hash for document in documents if document.hash)


def _names(source: Source, locator: Locator) -> set[Source]:
    """As it was named, and through links."""
    if isinstance(source, Remote):
        return {source}
    return {locator.named(source), source.resolve() if source.is_dir() else locator.real(locator.named(source))}


def _holders(document: Document, locator: Locator) -> set[Source]:
    """Itself and the file that lists it, with the folders above both."""
    holders = {document.path, *([locator.source(document.listed.source)] if document.listed else [])}
    files = [path for each in holders if isinstance(each, Path) for path in (each, locator.real(each))]
    return holders.union(files, *(file.parents for file in files))
